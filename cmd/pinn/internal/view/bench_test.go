package view

import (
	"io"
	"testing"

	"pinn/cmd/pinn/internal/export"
	"pinn/problem"
	"pinn/train"
)

// benchmarkGrid measures points a second for a 3×16 network of x, y and t.
func benchmarkGrid(b *testing.B, unit string, use func(export.Data) error) {
	p, err := problem.Parse(base, "domain.y=[-1,1]", "problem.initial=cos(pi*x/2)*cos(pi*y/2)", "boundary.all=u = 0",
		"network.width=16", "network.depth=3", "network.time=input", "train.optimizer=adam", "train.iterations=10")
	check(b, err)
	settings, err := train.ReadSettings(p)
	check(b, err)
	result, err := train.Solve(b.Context(), p, settings, train.Options{})
	check(b, err)
	v, err := New(result.Solution, Options{})
	check(b, err)
	const side = 300
	places, err := v.Grid([]int{side})
	check(b, err)
	for b.Loop() {
		check(b, v.Compute(b.Context(), places.Data, []string{"u"}, use))
	}
	b.ReportMetric(float64(b.N)*side*side*tableTimes/b.Elapsed().Seconds(), unit)
}

func BenchmarkValues(b *testing.B) {
	benchmarkGrid(b, "values/s", func(d export.Data) error {
		return d.Each(func(_, _ [][]float64) error { return nil })
	})
}

func BenchmarkCSV(b *testing.B) {
	benchmarkGrid(b, "rows/s", func(d export.Data) error { return export.CSV(io.Discard, d) })
}

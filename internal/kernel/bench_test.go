package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"pinn/internal/team"
)

// measure reports the rate of the fastest call, which other load disturbs least.
func measure(b *testing.B, name, unit string, work int, call func()) {
	b.Run(name, func(b *testing.B) {
		best := time.Hour
		for b.Loop() {
			start := time.Now()
			call()
			best = min(best, time.Since(start))
		}
		b.ReportMetric(float64(work)/float64(best), unit)
		b.ReportMetric(float64(best), "ns/op")
	})
}

func filled(rows, cols int) Matrix {
	return clone(randomMatrix(rand.New(rand.NewPCG(1, 2)), rows, cols))
}

func BenchmarkProducts(b *testing.B) {
	for _, s := range [][3]int{{20, 20, 384}, {32, 32, 384}, {64, 64, 384}, {64, 64, 1200}, {128, 128, 768}, {1, 64, 384}, {10, 64, 384}, {64, 2, 384}} {
		w, in, out := filled(s[0], s[1]), filled(s[1], s[2]), filled(s[0], s[2])
		result, gradient, flops := clone(in), clone(w), 2*s[0]*s[1]*s[2]
		measure(b, fmt.Sprint("Mul", s), "GFLOP/s", flops, func() { Mul(out, w, in, false) })
		measure(b, fmt.Sprint("MulTA", s), "GFLOP/s", flops, func() { MulTA(result, w, out, false) })
		measure(b, fmt.Sprint("MulTB", s), "GFLOP/s", flops, func() { MulTB(gradient, out, in, false) })
	}
}

func BenchmarkOuter(b *testing.B) {
	for _, s := range [][3]int{{20, 8, 4}, {20, 64, 1}, {32, 32, 12}, {32, 128, 40}} {
		a, dst := filled(s[0], s[1]*s[2]), NewMatrix(s[0]*s[0], s[1])
		other := clone(a)
		measure(b, fmt.Sprint(s), "GFLOP/s", 2*dst.Rows*a.Cols, func() { Outer(dst, a, other) })
	}
}

func BenchmarkNormalEquations(b *testing.B) {
	for _, threads := range []int{1, 2} {
		t := team.New(threads)
		for _, n := range []int{100, 250, 500, 1000, 2500} {
			a, c, l, shift := filled(n, 1000), NewMatrix(n, n), NewMatrix(n, n), make([]float64, n)
			Fill(shift, 1)
			Gram(t, c, a, false)
			name := fmt.Sprintf("/%d/threads=%d", n, threads)
			measure(b, "Gram"+name, "GFLOP/s", n*n*a.Cols, func() { Gram(t, c, a, false) })
			measure(b, "Cholesky"+name, "GFLOP/s", n*n*n/3, func() { Cholesky(t, l, c, shift) })
		}
		t.Close()
	}
}

func BenchmarkActivator(b *testing.B) {
	for _, s := range [][3]int{{32, 24, 1}, {64, 96, 2}, {64, 128, 10}} {
		jet := laplacian(rand.New(rand.NewPCG(1, 2)), s[1], s[1], s[2])
		z, a := filled(s[0], jet.Cols()), NewActivator(0, jet)
		h, dh, dz := clone(z), clone(z), clone(z)
		measure(b, fmt.Sprint("Forward", s), "elements/ns", z.Rows*z.Cols, func() { a.Forward(h, z, nil) })
		measure(b, fmt.Sprint("Backward", s), "elements/ns", z.Rows*z.Cols, func() { a.Backward(dz, dh, z, h) })
	}
}

func BenchmarkElementary(b *testing.B) {
	m := filled(2, 1024)
	for name, f := range map[string]func(dst, a []float64){"Tanh": Tanh, "Exp": Exp, "Sin": Sin} {
		measure(b, name, "elements/ns", m.Cols, func() { f(m.Row(0), m.Row(1)) })
	}
}

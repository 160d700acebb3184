package train_test

import (
	"fmt"
	"testing"

	"pinn/train"
)

const forcedHeat = `
[problem]
equation = "u_t = lap(u) - g"
initial = "g"
[constants]
g = "cos(sum(x)/1000)*exp(-t)"
[domain]
dimension = 2
x = [-1, 1]
t = [0, 1]
[boundary]
all = "u = g"
[method]
boundary = "penalty"
`

// steps times iterations alone, without the start-up before them or the estimate after them.
func steps(b *testing.B, text string, sets ...string) {
	p, s := load(b, text, sets...)
	s.Train.Iterations = b.N + 1
	_, err := train.Solve(b.Context(), p, s, train.Options{Progress: func(now train.Progress) {
		switch now.Iteration {
		case 1:
			b.ResetTimer()
		case s.Train.Iterations:
			b.StopTimer()
		}
	}})
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkAdamStep(b *testing.B) {
	for _, w := range []struct {
		name, tableau                          string
		dimension, slabs, points, width, depth int
	}{
		{"2-D", "radau3", 2, 4, 256, 64, 4},
		{"1-D-large", "radau2", 1, 20, 256, 128, 4},
		{"1-D-small", "gauss3", 1, 4, 64, 32, 3},
		{"10-D", "radau3", 10, 4, 256, 64, 4},
	} {
		b.Run(w.name, func(b *testing.B) {
			steps(b, plate, "train.optimizer=adam", "method.sampler=uniform", "method.tableau="+w.tableau,
				fmt.Sprint("domain.dimension=", w.dimension), fmt.Sprint("method.slabs=", w.slabs), fmt.Sprint("method.points=", w.points),
				fmt.Sprint("network.width=", w.width), fmt.Sprint("network.depth=", w.depth))
		})
	}
}

func BenchmarkStepByDimension(b *testing.B) {
	for _, optimizer := range []string{train.Adam, train.LM} {
		for _, d := range []int{10, 100, 1000} {
			b.Run(fmt.Sprint(optimizer, "/", d), func(b *testing.B) {
				steps(b, forcedHeat, "train.optimizer="+optimizer, fmt.Sprint("domain.dimension=", d), "network.time=stages",
					"method.tableau=radau3", "method.slabs=1", "method.points=64", "network.width=16", "network.depth=2")
			})
		}
	}
}

func BenchmarkSolveHeat2D(b *testing.B) {
	p, s := load(b, plate, "train.tolerance=1e-6")
	for b.Loop() {
		s.Train.Seed++
		if _, err := train.Solve(b.Context(), p, s, train.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkSlab is the cost of one small slab: building its graphs, a step, and its estimate.
func BenchmarkSlab(b *testing.B) {
	p, s := load(b, rod, "train.tolerance=1e-6", fmt.Sprint("method.slabs=", b.N+1))
	solve(b, p, s, train.Options{})
}

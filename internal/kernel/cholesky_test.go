package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"pinn/internal/team"
)

// lower reads want in the lower triangle and accepts what got has in the upper.
func lower(got Matrix, want func(i, j int) float64) func(i, j int) float64 {
	return func(i, j int) float64 {
		if j > i {
			return got.Row(i)[j]
		}
		return want(i, j)
	}
}

func TestGramMatchesNaiveLoopsOnAnyTeam(t *testing.T) {
	three := team.New(3)
	defer three.Close()
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range [][2]int{{0, 5}, {4, 0}, {1, 1}, {7, 3}, {17, 193}, {65, 40}, {203, 411}} {
			n := shape[0]
			a, c, serial := randomMatrix(rng, n, shape[1]), randomMatrix(rng, n, n), NewMatrix(n, n)
			for _, add := range []bool{false, true} {
				Gram(three, c, a, add)
				Gram(nil, serial, clone(a), add)
			}
			checkMatrix(t, "Gram", c, 1e-11, lower(c, func(i, j int) float64 { return 2 * naiveDot(a.Row(i), a.Row(j)) }))
			checkMatrix(t, "serial Gram", c, 0, lower(c, func(i, j int) float64 { return serial.Row(i)[j] }))
		}
	})
}

// nearlySingular has a unit diagonal and about half of full rank. Its upper triangle is NaN.
func nearlySingular(rng *rand.Rand, n int) Matrix {
	j, a := randomMatrix(rng, n, n/2+1), randomMatrix(rng, n, n)
	for i := range n {
		Scale(j.Row(i), j.Row(i), 1/math.Sqrt(Dot(j.Row(i), j.Row(i))))
	}
	Gram(nil, a, j, false)
	for i := range n {
		Fill(a.Row(i)[i+1:], math.NaN())
	}
	return a
}

func TestCholeskyAndSolveAreBackwardStable(t *testing.T) {
	three := team.New(3)
	defer three.Close()
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		for _, n := range []int{0, 1, 2, 9, 63, 64, 65, 128, 131, 301} {
			a, l, serial := nearlySingular(rng, n), randomMatrix(rng, n, n), NewMatrix(n, n)
			shift := make([]float64, n)
			Fill(shift, 2e-14)
			if !Cholesky(three, l, a, shift) || !Cholesky(nil, serial, clone(a), shift) {
				t.Fatalf("size %d: not positive definite", n)
			}
			checkMatrix(t, "serial factor", l, 0, lower(l, func(i, j int) float64 { return serial.Row(i)[j] }))
			b := randomVector(rng, n)
			x := append([]float64(nil), b...)
			Solve(l, x)
			for i := range n {
				a.Row(i)[i] += shift[i]
				residual := b[i]
				for j := range n {
					residual -= a.Row(max(i, j))[min(i, j)] * x[j]
					if j <= i && !(math.Abs(naiveDot(l.Row(j)[:j+1], l.Row(i))-a.Row(i)[j]) < 3e-15) {
						t.Fatalf("size %d: l·lᵀ differs from a at (%d, %d)", n, i, j)
					}
				}
				if !(math.Abs(residual) < 3e-15*math.Sqrt(Dot(x, x))) {
					t.Fatalf("size %d: residual %d is %g", n, i, residual)
				}
			}
		}
	})
}

func TestCholeskyRefusesWhatIsNotPositiveDefinite(t *testing.T) {
	const n = 100
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		a, l, shift := nearlySingular(rng, n), NewMatrix(n, n), make([]float64, n)
		for _, bad := range []float64{-2, math.NaN(), math.Inf(1)} {
			for _, at := range []int{0, 60, n - 1} {
				Fill(shift, 1)
				shift[at] = bad
				if Cholesky(nil, l, a, shift) {
					t.Errorf("accepted a shift of %v at %d", bad, at)
				}
			}
		}
		if Fill(shift, 1); !Cholesky(nil, l, a, shift) {
			t.Error("a failure spoiled the next factorisation")
		}
	})
}

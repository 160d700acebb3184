package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestArithmeticAtEveryLength(t *testing.T) {
	const v = 0.7
	cases := []struct {
		name string
		do   func(dst, a, b []float64)
		want func(dst, a, b float64) float64
	}{
		{"Fill", func(d, _, _ []float64) { Fill(d, v) }, func(_, _, _ float64) float64 { return v }},
		{"Shift", func(d, a, _ []float64) { Shift(d, a, v) }, func(_, a, _ float64) float64 { return a + v }},
		{"Scale", func(d, a, _ []float64) { Scale(d, a, v) }, func(_, a, _ float64) float64 { return a * v }},
		{"AddScaled", func(d, a, _ []float64) { AddScaled(d, a, v) }, func(d, a, _ float64) float64 { return d + a*v }},
		{"Add", Add, func(_, a, b float64) float64 { return a + b }},
		{"Sub", Sub, func(_, a, b float64) float64 { return a - b }},
		{"Product", Product, func(_, a, b float64) float64 { return a * b }},
		{"Quotient", Quotient, func(_, a, b float64) float64 { return a / b }},
		{"AddProduct", AddProduct, func(d, a, b float64) float64 { return d + a*b }},
		{"Sub in place", func(d, a, _ []float64) { Sub(d, a, d) }, func(d, a, _ float64) float64 { return a - d }},
	}
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 140 {
			a, b := randomMatrix(rng, 1, n).Row(0), randomMatrix(rng, 1, n).Row(0)
			for _, c := range cases {
				dst := randomMatrix(rng, 1, n)
				old := slices.Clone(dst.Row(0))
				c.do(dst.Row(0), a, b)
				checkMatrix(t, c.name, dst, 5e-16, func(_, i int) float64 { return c.want(old[i], a[i], b[i]) })
			}
			if !(math.Abs(Dot(a, b)-naiveDot(a, b))+math.Abs(Sum(a)-sumGo(a)) < 1e-13) {
				t.Fatalf("length %d: Dot = %v, Sum = %v", n, Dot(a, b), Sum(a))
			}
		}
	})
}

func TestAdamStep(t *testing.T) {
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 20 {
			state, grad := randomMatrix(rng, 3, n), randomVector(rng, n)
			Product(state.Row(2), state.Row(2), state.Row(2))
			old := clone(state)
			Adam(state.Row(0), state.Row(1), state.Row(2), grad, 0.9, 0.99, 0.1, 1e-3)
			checkMatrix(t, "Adam", state, 1e-14, func(row, i int) float64 {
				m, v := 0.9*old.Row(1)[i]+0.1*grad[i], 0.99*old.Row(2)[i]+0.01*grad[i]*grad[i]
				return []float64{old.Row(0)[i] - 0.1*m/(math.Sqrt(v)+1e-3), m, v}[row]
			})
		}
	})
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func TestElementaryFunctions(t *testing.T) {
	const ulp = 0x1p-52
	cases := []struct {
		name string
		do   func(dst, a []float64)
		want func(float64) float64
		// floor allows for the reference, whose error near a root is absolute.
		floor float64
	}{
		{"Tanh", Tanh, math.Tanh, 0}, {"Exp", Exp, expGo, 0}, {"Sin", Sin, math.Sin, 1e-22}, {"Cos", Cos, math.Cos, 1e-22},
	}
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		args := []float64{0, 5e-324, 1e-300, 19, 20, 709.7, 709.8, 720, 745, 746, 1e9, 1e300, math.Inf(1), math.NaN()}
		for range 50000 {
			args = append(args, 4*rng.Float64(), math.Exp(40*rng.Float64()-25))
		}
		for _, x := range args {
			args = append(args, -x)
		}
		for _, c := range cases {
			got := slices.Clone(args)
			for rest := got; len(rest) > 0; {
				n := min(len(rest), rng.IntN(100))
				c.do(rest[:n], rest[:n])
				rest = rest[n:]
			}
			alone := make([]float64, 1)
			for i, x := range args {
				want := c.want(x)
				slack := 3*ulp*min(math.Abs(want), math.MaxFloat64) + c.floor*min(math.Abs(x), trigLimit) + 5e-324
				if !same(got[i], want) && !(math.Abs(got[i]-want) <= slack) {
					t.Fatalf("%s(%v) = %v, want %v", c.name, x, got[i], want)
				}
				if c.do(alone, args[i:]); !same(alone[0], got[i]) {
					t.Fatalf("%s(%v) depends on its position", c.name, x)
				}
			}
			if got[0] != c.want(0) {
				t.Errorf("%s(0) = %v", c.name, got[0])
			}
		}
	})
}

package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

var definitions = map[string]func(float64) float64{
	"tanh":     math.Tanh,
	"sin":      math.Sin,
	"sigmoid":  func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	"swish":    func(x float64) float64 { return x / (1 + math.Exp(-x)) },
	"softplus": func(x float64) float64 { return math.Log1p(math.Exp(x)) },
	"gelu":     func(x float64) float64 { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 },
	"gaussian": func(x float64) float64 { return math.Exp(-x * x) },
}

func laplacian(rng *rand.Rand, values, slopes, directions int) *Jet {
	var pairs []Pair
	for k := range directions {
		pairs = append(pairs, Pair{k, k, randomVector(rng, slopes)})
	}
	return &Jet{values, slopes, directions, [][]Pair{pairs}}
}

// eachJet runs a test on every activation and on layouts that reach every loop.
func eachJet(t *testing.T, test func(t *testing.T, rng *rand.Rand, a Activation, j *Jet)) {
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		pair := func(i, j int) Pair { return Pair{i, j, randomVector(rng, 24)} }
		jets := []*Jet{
			{Values: 8},
			{Values: 16, Directions: 1, Sums: [][]Pair{{{0, 0, nil}}}},
			{Values: 16, Slopes: 8, Directions: 2},
			{Values: 8, Slopes: 8, Sums: [][]Pair{nil}},
			laplacian(rng, 56, 24, 3),
			{24, 24, 3, [][]Pair{{pair(1, 1), pair(0, 2), pair(1, 1)}, nil, {pair(2, 2), pair(1, 0)}}},
		}
		for _, name := range ActivationNames() {
			a, _ := ParseActivation(name)
			for _, j := range jets {
				test(t, rng, a, j)
			}
		}
	})
}

func TestForwardIsTheChainRule(t *testing.T) {
	eachJet(t, func(t *testing.T, rng *rand.Rand, a Activation, j *Jet) {
		z, h, bias := randomMatrix(rng, 3, j.Cols()), randomMatrix(rng, 3, j.Cols()), randomVector(rng, 3)
		biased := clone(z)
		for i, b := range bias {
			Shift(biased.Row(i)[:j.Values], biased.Row(i), b)
		}
		NewActivator(a, j).Forward(h, z, bias)
		checkMatrix(t, "z", z, 0, func(i, col int) float64 { return biased.Row(i)[col] })
		checkMatrix(t, a.String(), h, 1e-6, func(i, col int) float64 {
			const step = 2e-4
			f, row := definitions[a.String()], z.Row(i)
			if col < j.Values {
				return f(row[col])
			}
			channel, p := (col-j.Values)/j.Slopes, (col-j.Values)%j.Slopes
			x, slope := row[p], func(k int) float64 { return row[j.Values+k*j.Slopes+p] }
			want := (f(x+step) - f(x-step)) / (2 * step) * row[col]
			if channel >= j.Directions {
				for _, pair := range j.Sums[channel-j.Directions] {
					want += (f(x+step) - 2*f(x) + f(x-step)) / (step * step) * pair.Weight[p] * slope(pair.I) * slope(pair.J)
				}
			}
			return want
		})
	})
}

func TestBackwardMatchesFiniteDifferences(t *testing.T) {
	eachJet(t, func(t *testing.T, rng *rand.Rand, a Activation, j *Jet) {
		matrix := func() Matrix { return randomMatrix(rng, 2, j.Cols()) }
		z, h, dh, dz, activator := matrix(), matrix(), matrix(), matrix(), NewActivator(a, j)
		activator.Forward(h, z, nil)
		activator.Backward(dz, dh, z, h)
		inPlace := clone(dh)
		activator.Backward(inPlace, inPlace, z, h)
		checkMatrix(t, a.String()+" in place", dz, 0, func(i, col int) float64 { return inPlace.Row(i)[col] })
		checkMatrix(t, a.String(), dz, 1e-8, func(i, col int) float64 {
			const step = 1e-5
			loss := func(change float64) float64 {
				moved := clone(z)
				moved.Row(i)[col] += change
				activator.Forward(h, moved, nil)
				return naiveDot(h.Row(i), dh.Row(i))
			}
			return (loss(step) - loss(-step)) / (2 * step)
		})
	})
}

func TestActivationNames(t *testing.T) {
	if a, ok := ParseActivation("silu"); !ok || a.String() != "swish" {
		t.Errorf("silu is %v, %v", a, ok)
	}
	if _, ok := ParseActivation("relu"); ok || Activation(0).String() != "tanh" {
		t.Error("relu must be unknown, and the zero value tanh")
	}
}

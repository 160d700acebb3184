package sampler

import (
	"math"
	"math/bits"
	"reflect"
	"testing"
)

func TestEveryAxisIsStratified(t *testing.T) {
	const n = 64
	for j, column := range (Source{Seed: 3}).Unit(4000, n) {
		var seen uint64
		for _, v := range column {
			seen |= 1 << int(v*n)
		}
		if seen != math.MaxUint64 {
			t.Fatalf("axis %d leaves intervals empty: %b", j, seen)
		}
	}
}

// There are φ(2ⁿ − 1)/n primitive polynomials of degree n.
func TestPrimitivePolynomialCounts(t *testing.T) {
	counts := make([]int, 13)
	for p := uint64(3); p < 1<<13; p = nextPrimitive(p) {
		counts[bits.Len64(p)-1]++
	}
	if want := []int{0, 1, 1, 2, 2, 6, 6, 18, 16, 48, 60, 176, 144}; !reflect.DeepEqual(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
}

// On a smooth integrand, scrambled nets converge almost as n^(−3/2) and random points as n^(−1/2).
func TestConvergenceRates(t *testing.T) {
	const seeds, dims = 64, 3
	rms := func(kind Kind, n int) float64 {
		total := 0.0
		for seed := range uint64(seeds) {
			u, sum := Source{seed, kind}.Unit(dims, n), 0.0
			for i := range n {
				sum += math.Exp(u[0][i] + u[1][i] + u[2][i])
			}
			total += math.Pow(sum/float64(n)-math.Pow(math.E-1, dims), 2)
		}
		return math.Sqrt(total / seeds)
	}
	for kind, want := range map[Kind]float64{Sobol: 1.4, Uniform: 0.5} {
		near(t, "rate", math.Log2(rms(kind, 1<<6)/rms(kind, 1<<13))/7, want, 0.15)
	}
}

func TestSequencesResumeAndSplit(t *testing.T) {
	for _, kind := range []Kind{Sobol, Uniform} {
		s, tail := Source{7, kind}, newCloud(5, 63)
		s.fill(tail, 37)
		if !reflect.DeepEqual(tail, cloud(s.Unit(5, 100)).pick(cycle(37, 63, 100))) {
			t.Error("a resumed sequence differs")
		}
		if s.Split(1, 2) == s.Split(2, 1) || s.Split(0) == s || s.Split(0).Kind != kind {
			t.Error("split sources coincide or change kind")
		}
	}
}

// unevenPairs counts the pairs of axes that leave a quadrant empty.
func unevenPairs(u [][]float64) (pairs int) {
	for j := range u {
		for i := range j {
			var seen uint
			for k := range u[i] {
				seen |= 1 << (2*int(2*u[i][k]) + int(2*u[j][k]))
			}
			if seen != 0b1111 {
				pairs++
			}
		}
	}
	return pairs
}

// n points can keep at most n/2 axes apart, so these are the fewest points that could pass.
func TestPairsOfAxesFillTheirQuadrants(t *testing.T) {
	for dims, n := range map[int]int{50: 128, 100: 256, 200: 512, 400: 1024} {
		if pairs := unevenPairs(Source{Seed: 3}.Unit(dims, n)); pairs > 0 {
			t.Errorf("%d axes at %d points: %d pairs leave quadrants empty", dims, n, pairs)
		}
	}
}

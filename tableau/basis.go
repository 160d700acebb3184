package tableau

import (
	"math"
	"slices"
)

// Basis holds the Lagrange polynomials ℓⱼ of a set of nodes, in the first barycentric
// form, which stays stable outside the nodes. It is safe for concurrent use.
type Basis struct {
	nodes   []float64
	weights []float64 // 1 / ∏ scale·(xⱼ − xₘ) over m ≠ j
	scale   float64   // 4 / the span of the nodes, which keeps long products near 1
}

// NewBasis returns the basis on one or more distinct nodes, in any order.
func NewBasis(nodes []float64) *Basis {
	b := &Basis{
		nodes:   slices.Clone(nodes),
		weights: make([]float64, len(nodes)),
		scale:   4 / (slices.Max(nodes) - slices.Min(nodes)),
	}
	for j, x := range nodes {
		product := 1.0
		for m, other := range nodes {
			if m != j {
				product *= b.scale * (x - other)
			}
		}
		b.weights[j] = 1 / product
	}
	return b
}

// At stores every ℓⱼ(s) in value and, unless slope is nil, every ℓ′ⱼ(s) in slope.
func (b *Basis) At(s float64, value, slope []float64) {
	// The nearest node's factor is kept apart, so that nothing is divided by a small gap.
	near, gap := 0, s-b.nodes[0]
	for j, x := range b.nodes {
		if math.Abs(s-x) < math.Abs(gap) {
			near, gap = j, s-x
		}
	}
	value = value[:len(b.nodes)]
	product, sum := 1.0, 0.0
	for j, x := range b.nodes {
		if j != near {
			product *= b.scale * (s - x)
			value[j] = 1 / (s - x)
			sum += value[j]
		}
	}
	for j, inverse := range value {
		ratio := b.weights[j] * product * inverse // ℓⱼ / gap
		value[j] = ratio * gap
		if slope != nil {
			slope[j] = ratio * (1 + gap*(sum-inverse))
		}
	}
	value[near] = 1
	if gap != 0 {
		value[near] = b.weights[near] * product
	}
	if slope != nil {
		slope[near] = value[near] * sum
	}
}

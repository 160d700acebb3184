package kernel

import (
	"math"
	"slices"
)

// Activation is a function σ applied to each unit. The zero value is tanh.
type Activation int

const tanhActivation Activation = 0

// evaluator sets h = σ(z) and d1, d2, d3 to its first three derivatives.
type evaluator func(h, d1, d2, d3, z []float64)

var activations = []struct {
	name     string
	evaluate evaluator
}{
	tanhActivation: {name: "tanh"}, // has kernels of its own
	{"sin", sine},
	{"sigmoid", sigmoid},
	{"swish", swish},
	{"softplus", softplus},
	{"gelu", gelu},
	{"gaussian", gaussian},
}

// ParseActivation finds an activation by name; "silu" is another name for swish.
func ParseActivation(name string) (Activation, bool) {
	if name == "silu" {
		name = "swish"
	}
	i := slices.Index(ActivationNames(), name)
	return Activation(max(i, 0)), i >= 0
}

// ActivationNames lists the activations in the order of their values.
func ActivationNames() []string {
	names := make([]string, len(activations))
	for i, a := range activations {
		names[i] = a.name
	}
	return names
}

func (a Activation) String() string { return activations[a].name }

func sine(h, d1, d2, d3, z []float64) {
	Sin(h, z)
	Cos(d1, z)
	Scale(d2, h, -1)
	Scale(d3, d1, -1)
}

// sigmoid is s = 1/(1 + exp(−z)).
func sigmoid(h, d1, d2, d3, z []float64) {
	Scale(h, z, -1)
	Exp(h, h)
	for p, e := range h {
		s := 1 / (1 + e)
		slope := s * (1 - s)
		h[p], d1[p], d2[p], d3[p] = s, slope, slope*(1-2*s), slope*(1-6*slope)
	}
}

// swish is z·sigmoid(z).
func swish(h, d1, d2, d3, z []float64) {
	sigmoid(h, d1, d2, d3, z)
	for p, x := range z {
		h[p], d1[p], d2[p], d3[p] = x*h[p], h[p]+x*d1[p], 2*d1[p]+x*d2[p], 3*d2[p]+x*d3[p]
	}
}

// softplus is log(1 + exp z), whose derivative is the sigmoid.
func softplus(h, d1, d2, d3, z []float64) {
	sigmoid(d1, d2, d3, h, z)
	for p, x := range z {
		h[p] = max(x, 0) - math.Log1p(-min(d1[p], 1-d1[p]))
	}
}

// gelu is z·Φ(z), with Φ the normal distribution function.
func gelu(h, d1, d2, d3, z []float64) {
	Product(h, z, z)
	Scale(h, h, -0.5)
	Exp(h, h)
	for p, x := range z {
		density, phi := h[p]/(math.Sqrt2*math.SqrtPi), math.Erfc(-x/math.Sqrt2)/2
		h[p], d1[p], d2[p], d3[p] = x*phi, phi+x*density, (2-x*x)*density, x*(x*x-4)*density
	}
}

// gaussian is exp(−z²).
func gaussian(h, d1, d2, d3, z []float64) {
	Product(h, z, z)
	Scale(h, h, -1)
	Exp(h, h)
	for p, x := range z {
		d1[p], d2[p], d3[p] = -2*x*h[p], (4*x*x-2)*h[p], x*(12-8*x*x)*h[p]
	}
}

package tableau

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// Gauss returns the Gauss-Legendre method of q ≥ 1 stages and order 2q.
// It keeps energy, and so does not damp stiff modes.
func Gauss(q int) *Tableau {
	return collocation("gauss", jacobiRoots(q, 0, 0), 2*q)
}

// Radau returns the Radau IIA method of q ≥ 1 stages and order 2q − 1.
// Its last stage ends the step, and it damps stiff modes fully.
func Radau(q int) *Tableau {
	return collocation("radau", append(jacobiRoots(q-1, 1, 0), 1), 2*q-1)
}

// Lobatto returns the Lobatto IIIA method of q ≥ 2 stages and order 2q − 2.
// Its first and last stages are the ends of the step.
func Lobatto(q int) *Tableau {
	c := append([]float64{0}, jacobiRoots(q-2, 1, 1)...)
	return collocation("lobatto", append(c, 1), 2*q-2)
}

// collocation sets aᵢⱼ = ∫ ℓⱼ over [0, cᵢ] and bⱼ = ∫ ℓⱼ over [0, 1].
func collocation(family string, c []float64, order int) *Tableau {
	q := len(c)
	basis, value := NewBasis(c), make([]float64, q)
	nodes, weights := make([]float64, q/2+1), make([]float64, q/2+1)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	integrals := func(end float64) []float64 {
		row := make([]float64, q)
		for k, s := range nodes {
			basis.At(end*s, value, nil)
			floats.AddScaled(row, end*weights[k], value)
		}
		return row
	}
	t := &Tableau{Name: family + strconv.Itoa(q), B: integrals(1), C: c, Order: order, StageOrder: q}
	for _, end := range c {
		t.A = append(t.A, integrals(end))
	}
	return t
}

// jacobiRoots returns the roots of the Jacobi polynomial Pₙ^(α,β), mapped to (0, 1), ascending.
func jacobiRoots(n int, alpha, beta float64) []float64 {
	const newtonSteps = 6 // the asymptotic guess has two digits, and each step doubles them
	roots := make([]float64, n)
	for k := range roots {
		x := math.Cos(math.Pi * (float64(n-k) + alpha/2 - 0.25) / (float64(n) + (alpha+beta+1)/2))
		for range newtonSteps {
			slope := (float64(n) + alpha + beta + 1) / 2 * jacobi(n-1, alpha+1, beta+1, x)
			x -= jacobi(n, alpha, beta, x) / slope
		}
		roots[k] = (1 + x) / 2
	}
	return roots
}

// jacobi evaluates Pₙ^(a,b)(x) by its three-term recurrence.
func jacobi(n int, a, b, x float64) float64 {
	if n == 0 {
		return 1
	}
	before, p := 1.0, (a-b+(a+b+2)*x)/2
	for k := 2.0; k <= float64(n); k++ {
		s := 2*k + a + b
		next := (s-1)*(s*(s-2)*x+a*a-b*b)*p - 2*(k+a-1)*(k+b-1)*s*before
		before, p = p, next/(2*k*(k+a+b)*(s-2))
	}
	return p
}

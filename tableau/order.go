package tableau

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// orderSlack passes coefficients typed to six digits; a condition that fails misses by far more.
	orderSlack = 2e-4
	// treeLimit is the highest order whose rooted trees (1205 in all) are tested one by one.
	treeLimit = 10
)

// orders returns the classical order and the stage order. Butcher's simplifying conditions
// B, C and D are tested on Legendre polynomials, because on powers of c a failure of high
// degree is smaller than rounding.
func (t *Tableau) orders() (order, stageOrder int) {
	b, c, d := t.degree(t.holdsB), t.degree(t.holdsC), t.degree(t.holdsD)
	sufficient := min(b, 2*c+2, c+d+1)
	return max(sufficient, t.treeOrder(min(b, treeLimit))), min(b, c)
}

// degree counts the Legendre polynomials on [0, 1], from the constant up, that satisfy a
// condition. The condition gets the polynomial at each node, and its integrals from 0 to each node and to 1.
func (t *Tableau) degree(holds func(p, partial []float64, whole float64) bool) int {
	q := t.Stages()
	p, partial := make([]float64, q), make([]float64, q)
	for k := range 2 * q {
		whole := 0.0
		for i, c := range t.C {
			x := 2*c - 1
			p[i] = jacobi(k, 0, 0, x)
			if k == 0 {
				partial[i], whole = c, 1
			} else {
				partial[i] = (jacobi(k+1, 0, 0, x) - jacobi(k-1, 0, 0, x)) / float64(4*k+2)
			}
		}
		if !holds(p, partial, whole) {
			return k
		}
	}
	return 2 * q
}

// holdsB tests Σᵢ bᵢ p(cᵢ) = ∫ p over [0, 1].
func (t *Tableau) holdsB(p, _ []float64, whole float64) bool {
	return math.Abs(floats.Dot(t.B, p)-whole) <= orderSlack
}

// holdsC tests Σⱼ aᵢⱼ p(cⱼ) = ∫ p over [0, cᵢ], summing the misses over the stages.
func (t *Tableau) holdsC(p, partial []float64, _ float64) bool {
	return floats.Distance(t.timesA(p), partial, 1) <= orderSlack
}

// holdsD tests Σᵢ bᵢ p(cᵢ) aᵢⱼ = bⱼ ∫ p over [cⱼ, 1], summing the misses over the stages.
func (t *Tableau) holdsD(p, partial []float64, whole float64) bool {
	miss := make([]float64, t.Stages())
	for i, row := range t.A {
		floats.AddScaled(miss, t.B[i]*p[i], row)
		miss[i] -= t.B[i] * (whole - partial[i])
	}
	return floats.Norm(miss, 1) <= orderSlack
}

func (t *Tableau) timesA(v []float64) []float64 {
	out := make([]float64, len(v))
	for i, row := range t.A {
		out[i] = floats.Dot(row, v)
	}
	return out
}

// A tree is a rooted tree, with the order condition density · b·weight = 1.
type tree struct {
	size    int
	density float64
	weight  []float64 // the elementary weight at each stage
	branch  []float64 // A·weight, its factor in the weight of a parent
	last    int       // index of the last subtree joined to the root
}

// treeOrder returns the highest order, up to limit, whose conditions all hold. Each tree is
// built once, by joining subtrees to the root in order of their index.
func (t *Tableau) treeOrder(limit int) int {
	ones := slices.Repeat([]float64{1}, t.Stages())
	trees := []tree{{size: 1, density: 1, weight: ones, branch: t.C}}
	for size := 2; size <= limit; size++ {
		smaller := trees
		for _, root := range smaller {
			for k := root.last; k < len(smaller); k++ {
				child := smaller[k]
				if root.size+child.size != size {
					continue
				}
				weight := floats.MulTo(make([]float64, len(ones)), root.weight, child.branch)
				density := root.density / float64(root.size) * child.density * float64(size)
				if !(math.Abs(density*floats.Dot(t.B, weight)-1) <= orderSlack) {
					return size - 1
				}
				trees = append(trees, tree{size, density, weight, t.timesA(weight), k})
			}
		}
	}
	return limit
}

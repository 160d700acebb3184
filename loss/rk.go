package loss

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/tableau"
)

// RungeKutta returns the stage and update equations of a tableau, at the given number of points in
// each slab:
//
//	stage   rᵢ = (Uᵢ − uₙ)/k − Σⱼ aᵢⱼ Fⱼ,  weighted k·bᵢ
//	update  r  = (uₙ₊₁ − uₙ)/k − Σᵢ bᵢ Fᵢ, weighted k
//
// It takes no time derivative of the network. For a staged trial function uₙ is data.
func (b Builder) RungeKutta(t *tableau.Tableau, points int) Term {
	term, _ := b.rungeKutta(t, points)
	return term
}

// rungeKutta also returns the weight of each row, apart from k.
func (b Builder) rungeKutta(t *tableau.Tableau, points int) (term Term, weights []float64) {
	staged := b.Trial.Staged()
	s, value := newSlabRows(t.C, 1, 0), b.problem().U
	if staged {
		s, value = newSlabRows(t.C, 1), formula.Sub(value, b.start())
	}
	var start []float64
	equation := func(part Part, level float64, a []float64, weight float64) {
		root, row := math.Sqrt(weight), s.add(part)
		weights = append(weights, weight)
		row[s.u(level)] += root
		if staged {
			start = append(start, -root)
		} else {
			row[s.u(0)] -= root
		}
		for j, c := range t.C {
			row[s.f(c)] -= root * a[j]
		}
	}
	update := 1.0
	for i, c := range t.C {
		explicit := c == 0 && !slices.ContainsFunc(t.A[i], func(a float64) bool { return a != 0 })
		switch {
		case explicit && (!staged || b.Trial.FromStart): // Uᵢ is uₙ itself
		case c == 1 && slices.Equal(t.A[i], t.B): // this stage is the update
			update += stageWeight(t, i)
		default:
			equation(Stage, c, t.A[i], stageWeight(t, i))
		}
	}
	equation(Update, 1, t.B, update)
	term = b.slabTerm("stage and update", s, value, points)
	term.Start = start
	return term, weights
}

// Nodes returns the times, in order, at which a staged network needs an output under a tableau.
func Nodes(t *tableau.Tableau, fromStart bool) []float64 {
	nodes := distinct(append(slices.Clone(t.C), 1))
	slices.Sort(nodes)
	if fromStart && nodes[0] == 0 {
		return nodes[1:]
	}
	return nodes
}

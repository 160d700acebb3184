package loss

import (
	"math"

	"pinn/tableau"
)

// Interpolant returns u_t − F at the stage times, weighted k·bᵢ, where u_t is the slope of the
// polynomial through the stage values and, with extend, through the slab's start too.
func (b Builder) Interpolant(t *tableau.Tableau, extend bool, points int) Term {
	s := newSlabRows(t.C)
	if extend {
		s = newSlabRows(t.C, 0)
	}
	basis := tableau.NewBasis(s.levels)
	value, slope := make([]float64, len(s.levels)), make([]float64, len(s.levels))
	for i, c := range t.C {
		root, row := math.Sqrt(stageWeight(t, i)), s.add(Stage)
		basis.At(c, value, slope)
		for level, d := range slope {
			row[level] = root * d
		}
		row[s.f(c)] = -root
	}
	return b.slabTerm("interpolant", s, b.problem().U, points)
}

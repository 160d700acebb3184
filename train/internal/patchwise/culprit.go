package patchwise

import (
	"slices"

	"pinn/internal/kernel"
	"pinn/problem"
	"pinn/train/internal/adapt"
)

// Least squares spreads the error of a poor patch over its neighbours, where refining would not help. A patch hands on its
// error, but for the share keeps, if a neighbour has culpable times its loss. It hands on all of it if it is resolved: if
// its rows show resolved times more than its highest modes could explain.
const culpable, keeps, resolved = 5.0, 0.3, 30.0

// culprits returns the patches with each one's error put where it comes from.
func (s *Solver) culprits(a *attempt) []adapt.Patch {
	t, patches := s.primal, slices.Clone(a.patches)
	source, innocent := make([]int, len(patches)), make([]bool, len(patches))
	for p := range source {
		source[p], innocent[p] = p, a.squares[p] > resolved*resolved*t.unresolved(a.inspection, p)
	}
	for changed := true; changed; {
		changed = false
		for _, site := range t.mesh.Faces.Sites {
			for _, pair := range [][2]int{{site.Patch, site.Other}, {site.Other, site.Patch}} {
				p, q := pair[0], pair[1]
				if innocent[p] && innocent[q] {
					q = source[q]
				}
				if innocent[p] && t.unresolved(a.inspection, q) > t.unresolved(a.inspection, source[p]) ||
					!innocent[p] && a.losses[q] > max(a.losses[source[p]], culpable*a.losses[p]) {
					source[p], changed = q, true
				}
			}
		}
	}
	for p, q := range source {
		own, kept := a.patches[p], keeps
		if q == p || own.Hidden {
			continue
		} else if innocent[p] && !innocent[q] {
			kept = 0
		}
		patches[q].Square, patches[q].Largest = patches[q].Square+own.Square, max(patches[q].Largest, own.Largest)
		patches[p].Square, patches[p].Largest = patches[p].Square-own.Square*(1-kept), patches[p].Largest*kept
	}
	return patches
}

// smeared returns the error of a steady answer from rows on patches that have nothing left to resolve. Least squares has
// spread out a conflict there, and more patches would only divide it, so their largest errors add up. If they hold almost
// all the rows, those may stand for an error `hides` times their size.
func (s *Solver) smeared(in *inspection) float64 {
	const unexplained, most, rounding, hides = 1e6, 0.8, 1e-7, 1e4
	var squares, sum float64
	for patch, square := range in.squares {
		if s.Problem.Steady && square > unexplained*unexplained*s.primal.unresolved(in, patch) {
			squares, sum = squares+square, sum+in.largest[patch]
		}
	}
	if s.floats() || in.rms() <= rounding {
		return 0
	} else if squares > most*kernel.Sum(in.squares) {
		sum = max(sum, hides*in.rms())
	}
	return min(1, sum)
}

// floats reports an unknown whose level nothing fixes.
func (s *Solver) floats() bool {
	return slices.ContainsFunc(s.Problem.Unknowns, func(u problem.Unknown) bool { return u.Floats })
}

package patchwise

import (
	"slices"

	"pinn/internal/geometry"
	"pinn/model"
	"pinn/train/internal/pass"
)

// A problem with mirrors is solved on its folded part. What leaves the solver is unfolded: it has the images of the patches
// too, and so is like any other answer.

// unfolding is a layout of the folded part, and its images.
type unfolding struct {
	folded, whole *geometry.Layout
	// By patch of the whole: the folded patch that it shows, and in which of the mirrors, a bit each.
	sources, mirrors []int
}

// unfolding returns that of a layout. Slabs that share a layout share that too.
func (s *Solver) unfolding(l *geometry.Layout) *unfolding {
	if i := slices.IndexFunc(s.unfoldings[:], func(u *unfolding) bool { return u != nil && u.folded == l }); i >= 0 {
		return s.unfoldings[i]
	}
	u := &unfolding{folded: l, whole: l, mirrors: make([]int, len(l.Patches))}
	for patch := range l.Patches {
		u.sources = append(u.sources, patch)
	}
	for bit, m := range s.mirrors {
		axis, before := s.Problem.Space[m.Axis], *u
		u.whole, u.sources = u.whole.Mirror(m.Axis, axis.Var, axis.Low)
		u.mirrors = make([]int, len(u.sources))
		for patch, source := range u.sources {
			if u.sources[patch], u.mirrors[patch] = before.sources[source], before.mirrors[source]; patch < len(before.sources) {
				u.mirrors[patch] |= 1 << bit
			}
		}
	}
	s.unfoldings = [2]*unfolding{u, s.unfoldings[0]}
	return u
}

// unfold returns a function on the whole domain. In a mirror, a unit of odd degree across it turns its sign.
func (s *Solver) unfold(t *model.Trial) *model.Trial {
	if t.Problem == s.Frame.Problem {
		return t
	}
	u, whole := s.unfolding(t.Patches.Layout), *t
	whole.Problem, whole.Patches = s.Frame.Problem, model.NewPatches(u.whole, s.Frame.Faces(), s.Width, t.Patches.Outputs)
	s.Team.Each(len(u.sources), func(_, patch int) {
		layer, units := whole.Patches.Layer(patch), model.UnitList(s.axes(), u.whole.Patches[patch].Degree)
		copy(layer.Data, t.Patches.Layer(u.sources[patch]).Data)
		for bit, m := range s.mirrors {
			for output := 0; u.mirrors[patch]>>bit&1 == 1 && output < layer.Rows; output++ {
				row, sign := layer.Row(output), m.Signs[output%len(m.Signs)]
				for unit := range row {
					row[unit] *= sign * float64(1-2*(units[unit][m.Axis]&1))
				}
			}
		}
	})
	return &whole
}

// unfoldPiece returns a piece on the whole domain.
func (s *Solver) unfoldPiece(piece pass.Piece) pass.Piece {
	whole, unknowns := piece, len(s.lift)
	whole.Factors, whole.Floors = nil, nil
	for _, source := range s.unfolding(piece.Patches.Layout).sources {
		whole.Factors, whole.Floors = append(whole.Factors, piece.Factors[source]), append(whole.Floors, piece.Floors[source*unknowns:][:unknowns]...)
	}
	whole.Trial, whole.Companion = s.unfold(piece.Trial), s.unfold(piece.Companion)
	return whole
}

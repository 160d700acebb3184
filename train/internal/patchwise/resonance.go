package patchwise

import (
	"context"
	"math"
	"slices"

	"pinn/internal/geometry"
	"pinn/train/internal/pass"
)

// Under a source that drives every mode, a family is solved ever closer, from the accuracy roughest on and by the factor
// step, until no point is off by the share heard of its range.
const roughest, step, heard = 3e-3, 30, 0.02

// sound finds the patches that follow every resonance of a steady family: see [problem.Problem.Excited]. Each pass then
// starts from those.
func (s *Solver) sound(ctx context.Context, goal pass.Goal) error {
	if !s.Problem.MayResonate || s.sounded != nil || s.Patches > 0 {
		return nil
	}
	own, deaf := s.Problem, true
	defer func() { s.Problem, s.unsounded = own, deaf }()
	s.Problem = own.Excited()
	goal = pass.Goal{Scales: goal.Scales, Ranges: goal.Ranges, Guessed: true}
	for goal.RMS = roughest; deaf && goal.RMS > pass.RoundingLevel; goal.RMS /= step {
		goal.Largest = 10 * goal.RMS
		s.begin(goal, nil)
		if err := s.march(ctx, false); err != nil {
			return err
		}
		s.sounded, goal.Scales = s.tree, s.Scales
		deaf = slices.ContainsFunc(s.done[0].Figures, func(f pass.Figures) bool { return !(f.Largest <= heard*(f.High-f.Low)) })
		if s.done[0].Limit != "" {
			break
		}
	}
	return nil
}

// doubtUnsounded marks the answer of a family whose resonances could not be followed.
func (s *Solver) doubtUnsounded(piece *pass.Piece) {
	for of := 0; s.unsounded && of < len(piece.Figures); of++ {
		piece.Figures[of].Largest, piece.Limit = math.Inf(1), pass.Sensitive
	}
}

// startingTree returns the coarsest patches for a pass.
func (s *Solver) startingTree() *geometry.Tree {
	if s.sounded != nil {
		return s.sounded.Edit(func(leaf *geometry.Tree) *geometry.Tree { return leaf.WithDegree(max(leaf.Degree, s.degree)) })
	}
	return s.root.Edit(func(leaf *geometry.Tree) *geometry.Tree { return leaf.WithDegree(s.degree) })
}

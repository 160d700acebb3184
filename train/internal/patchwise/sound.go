package patchwise

import (
	"context"
	"math"

	"pinn/internal/geometry"
	"pinn/train/internal/pass"
)

// Under a source that drives every mode, a problem is solved ever closer, from the accuracy roughest on and by the factor step.
const roughest, step = 3e-3, 30

// sound finds the patches that follow every mode in which a steady problem is nearly singular: see [problem.Problem.Excited]. Each pass then
// starts from those.
func (s *Solver) sound(ctx context.Context, goal pass.Goal) error {
	if !s.Problem.MayBeSingular || s.sounded != nil {
		return nil
	}
	own, heard := s.Problem, false
	defer func() { s.Problem, s.unsounded = own, !heard }()
	// Where a drift traps a source, what cannot be balanced shows only in a layer. It is as many times smaller as that is thin,
	// and smaller again by the factor shortWaves, since the indicators take it for the patches' shortest waves.
	const shortWaves = 30
	thin := max(1, shortWaves*own.Trapping)
	s.Problem = own.Excited()
	goal = pass.Goal{Scales: goal.Scales, Ranges: goal.Ranges, Guessed: true}
	for goal.RMS = roughest; goal.RMS > pass.RoundingLevel; goal.RMS /= step {
		goal.Largest = 10 * goal.RMS
		s.begin(goal, nil)
		if err := s.march(ctx, false); err != nil {
			heard = false
			return err
		}
		s.sounded, goal.Scales = s.tree, s.Scales
		largest, limited := 0.0, s.done[0].Limit != ""
		for _, f := range s.done[0].Figures {
			largest = max(largest, f.Largest/max(f.High-f.Low, math.SmallestNonzeroFloat64))
		}
		if heard = largest <= pass.Heard && !(limited && own.Trapping > 0); limited || largest*thin <= pass.Heard {
			break
		}
	}
	return nil
}

// doubtUnsounded marks the answer of a problem whose modes could not be followed.
func (s *Solver) doubtUnsounded(piece *pass.Piece) {
	if !s.unsounded {
		return
	}
	for of := range piece.Figures {
		piece.Figures[of].Largest = math.Inf(1)
	}
	if piece.Limit = pass.Sensitive; s.Problem.Trapping > 0 {
		piece.Limit = pass.Trapped
	}
}

// startingTree returns the coarsest patches for a pass.
func (s *Solver) startingTree() *geometry.Tree {
	if s.sounded != nil {
		return s.raised(s.sounded)
	}
	return s.root.Edit(func(leaf *geometry.Tree) *geometry.Tree { return leaf.WithDegree(s.degree) })
}

// raised returns earlier patches, with at least the degree that this pass starts with.
func (s *Solver) raised(tree *geometry.Tree) *geometry.Tree {
	return tree.Edit(func(leaf *geometry.Tree) *geometry.Tree { return leaf.WithDegree(max(leaf.Degree, s.degree)) })
}

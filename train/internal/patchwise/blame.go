package patchwise

import (
	"fmt"

	"pinn/loss"
	"pinn/train/internal/pass"
)

var tooLarge = pass.Limit(fmt.Sprintf("more patches would pass the limit of %d patches or of %d GB; loosen train.tolerance", MostPatches, MostBytes>>30))

// blame names what has kept a slab from its goal, if anything has.
func (s *Solver) blame(a *attempt) pass.Limit {
	p := s.Problem
	rms, _ := s.allowed(a.begin, a.end)
	worst := 0
	for patch, own := range a.patches {
		if max(own.Square, own.Largest) > max(a.patches[worst].Square, a.patches[worst].Largest) {
			worst = patch
		}
	}
	var gap loss.Gap
	for _, g := range a.gaps {
		if g.Harm > gap.Harm && (a.hidden > 1 || g.Patch == worst && a.patches[worst].Hidden) {
			gap = g
		}
	}
	switch {
	case a.leak > rms && a.leak > a.rms() && s.floats():
		return "there is no solution: nothing fixes a level, so the sources and the flows through the boundaries must add up to zero, and they do not; " +
			"balance them, or give a value on some boundary"
	case p.Steady && p.Linear && (!a.converged || !p.Damps && a.space > 1 && gap.Harm == 0 && s.goal.RMS >= pass.RoundingLevel && a.squares[worst] > resolved*resolved*s.primal.unresolved(a.inspection, worst)):
		return "the equations are so nearly singular that rounding decides the answer; check that the conditions fix it, and that it is not at a resonance"
	case !a.converged && p.Steady:
		return "Newton's method does not converge; give a nearer problem.guess, and check that a solution exists"
	case s.Edges != nil && (!a.converged || a.time > 1 && a.time > a.space/2 || a.hidden > 1):
		return pass.Slabs
	case !a.converged:
		return pass.Limit(fmt.Sprintf("no solution was found beyond t = %.6g; check that it does not blow up, or leave the range where the equation is defined", p.Clock(a.begin)))
	case max(a.space, a.hidden) <= 1:
		return ""
	case s.Patches > 0:
		return pass.Patches
	case gap.Harm > 0:
		return pass.Limit(fmt.Sprintf("%s changes too sharply to follow near %s; smooth it, or loosen train.tolerance", s.source(gap), s.place(gap.Patch, a)))
	case s.goal.RMS < pass.RoundingLevel:
		return pass.Rounding
	case p.MayShock:
		return pass.Limit(fmt.Sprintf("the solution steepens to a shock near %s; add a little viscosity, such as a small multiple of lap(%s)", s.place(worst, a), p.Unknowns[0].Name))
	}
	return pass.Limit(fmt.Sprintf("the solution is not smooth enough near %s; check the data there, or loosen train.tolerance", s.place(worst, a)))
}

// source returns the key of the formula that has a gap.
func (s *Solver) source(g loss.Gap) string {
	switch {
	case g.Term == startTerm && s.Problem.Backward:
		return "problem.final"
	case g.Term == startTerm:
		return "problem.initial"
	case g.Term == 0:
		return "problem.equation"
	}
	return "the condition on " + s.Problem.Boundaries[g.Term-2].Name
}

// place describes the middle of a patch and of a slab.
func (s *Solver) place(patch int, a *attempt) string {
	layout := a.whole.Patches.Layout
	var middle []float64
	for _, r := range layout.Ranges(layout.Patches[patch].Box) {
		middle = append(middle, (r.Low+r.High)/2)
	}
	return pass.Place(s.Problem, middle, (a.begin+a.end)/2)
}

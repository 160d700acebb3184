package patchwise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"pinn/model"
)

const (
	// A scale changes only by more than the factor rescaling, as that takes a new factor.
	rescaling = 3
	// leastScale keeps the squares of the rows' weights finite.
	leastScale = 1e-120
)

// rescale makes the scales follow a slab, and reports whether they have changed. Without an earlier answer they are
// guesses, which a narrow source may pass a thousandfold. Under a relative goal they also fall as an unknown decays.
func (s *Solver) rescale(whole *model.Trial, converged bool) (changed bool, err error) {
	if t := s.primal; converged && (s.goal.Guessed || s.goal.Relative) {
		if t.last, err = t.ends.Run(whole, t.last, t.interior(whole)); err != nil {
			return false, err
		}
		for of, u := range s.Problem.Unknowns {
			mean, deviation := stat.PopMeanStdDev(t.last[of], t.mesh.Interior.Weight)
			size := math.Hypot(mean, deviation)
			if !(size < math.Inf(1)) {
				continue
			}
			if s.goal.Guessed {
				s.Highest[of] = max(s.Highest[of], math.Hypot(mean-u.Offset, deviation)/2)
				s.Spreads[of] = max(s.Spreads[of], (slices.Max(t.last[of])-slices.Min(t.last[of]))/s.Highest[of]/2)
			}
			scale := s.Highest[of]
			if s.Peaks[of] = max(s.Peaks[of], size); s.goal.Relative && s.Peaks[of] > 0 {
				// One slab may take a scale down only so far, or a solution that passes through zero would leave none.
				scale = max(scale*max(size/s.Peaks[of], leastScale), s.startSize(of)/s.Peaks[of]*scale/rescaling/rescaling)
			}
			if scale > rescaling*s.Scales[of] || scale < s.Scales[of]/rescaling {
				s.Scales[of], changed, t.factored, s.companion.factored = scale, true, 0, 0
			}
		}
	}
	return changed, nil
}

// startSize returns the RMS of an unknown at the start of the slab.
func (s *Solver) startSize(of int) float64 {
	return math.Hypot(stat.PopMeanStdDev(s.primal.starts[of], s.primal.mesh.Interior.Weight))
}

// centre gives each unknown whose level nothing fixes a mean of zero.
func (t *track) centre() error {
	if !t.floats() {
		return nil
	}
	values, err := t.sample(t.trial, t.interior(t.trial))
	for i, level := range values {
		if of, node := i/len(t.trial.Nodes), i%len(t.trial.Nodes); t.Problem.Unknowns[of].Floats {
			t.raise(of, node, -stat.Mean(level, t.mesh.Interior.Weight))
		}
	}
	return err
}

// displace moves a steady first guess. A level that rounding hides from the equations, such as that of a conductor within an
// insulator, stays where it starts, so the companion must start elsewhere. Newton's method needs it to stay near.
func (t *track) displace() {
	const goals, near = 30, 0.01
	by := 1.0
	if !t.Problem.Linear {
		by = min(near, goals*t.goal.RMS)
	}
	for of, scale := range t.Scales {
		t.raise(of, 0, by*scale)
	}
}

// raise adds a number to an unknown at a node. Its first unit on every patch is the constant 1.
func (t *track) raise(of, node int, by float64) {
	for patch := range t.mesh.Leaves {
		t.trial.Patches.Layer(patch).Row(node*len(t.lift) + of)[0] += by
	}
}

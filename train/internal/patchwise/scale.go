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

// centre gives each unknown whose level nothing fixes a mean of zero. Its first unit on every patch is the constant 1.
func (t *track) centre() error {
	if !t.floats() {
		return nil
	}
	values, err := t.sample(t.trial, t.interior(t.trial))
	for i, level := range values {
		of, node := i/len(t.trial.Nodes), i%len(t.trial.Nodes)
		for patch, mean := 0, stat.Mean(level, t.mesh.Interior.Weight); t.Problem.Unknowns[of].Floats && patch < len(t.mesh.Leaves); patch++ {
			t.trial.Patches.Layer(patch).Row(node*len(t.lift) + of)[0] -= mean
		}
	}
	return err
}

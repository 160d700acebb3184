package train

import (
	"math"
	"slices"

	"pinn/solution"
	"pinn/train/internal/pass"
)

const (
	// The largest error may be largestShare times the tolerance, times the solution's range.
	largestShare = 10
	// A pass aims at most longStep times closer than the one before, or shortStep times if that took costly flops.
	longStep, shortStep, costly = 1e5, 30, 6e10
	// A pass that misses aims the next at the share again of the tolerance, and at least leastStep times closer.
	again, leastStep = 0.5, 2
	// Passes end once mostStalls in a row have not brought the estimate down to the share progress of the best.
	mostStalls, progress = 3, 0.7
	// finest is the accuracy beyond which rounding leaves nothing to aim at.
	finest = 1e-14
	// The first pass aims at rough, if the tolerance is tighter, and one that only completes the span at hurried.
	// A rough pass may end roughSlack times above its goal for no reason but its roughness.
	rough, hurried, roughSlack = 3e-2, 0.1, 8
)

// tolerance returns the accuracy at which the run has converged. It is zero for a fixed budget.
func (r *run) tolerance() float64 { return min(r.settings.Train.Tolerance, solution.Trusted) }

// lastGoal returns the goal of a pass that should meet the tolerance, from the problem's own scales.
func (r *run) lastGoal() pass.Goal {
	g := pass.Goal{RMS: r.tolerance(), Largest: largestShare * r.tolerance(), Guessed: true}
	for _, u := range r.problem.Unknowns {
		g.Scales, g.Ranges = append(g.Scales, u.Amplitude/2), append(g.Ranges, 2*u.Amplitude)
	}
	return g
}

// aim sets the goal of the next pass, and reports whether there is to be one.
func (r *run) aim() bool {
	left, _ := r.Left()
	switch judged := r.best != nil && !r.Hurried; {
	case r.Underway && r.Goal.Effort > 0:
		return true
	case r.best != nil && r.tolerance() > 0 && r.measure(r.best).excess(r.tolerance()) <= r.margin():
		if !r.aimCheck() {
			return false
		}
	case r.Underway:
		return true
	case r.Stalls >= mostStalls || r.Passes > 0 && r.tolerance() > 0 && r.Goal.RMS <= finest:
		return false
	case r.tolerance() == 0 && judged && (r.Stalls > 0 || left <= 0):
		return false
	case r.Passes == 0 || r.tolerance() == 0 || r.Goal.RMS == 0:
		if r.Goal = r.lastGoal(); r.solver.Quick() {
			r.Goal.RMS, r.Goal.Largest = max(r.Goal.RMS, rough), max(r.Goal.Largest, largestShare*rough)
		}
	case r.Lost > 0 || !judged:
		// The equations amplify errors, so nothing is known but that they must be much smaller.
		last := r.lastGoal()
		r.Goal.RMS, r.Goal.Largest, r.Goal.Relative = max(finest, min(last.RMS, r.Goal.RMS/shortStep)), max(finest, min(last.Largest, r.Goal.Largest/shortStep)), r.Stalls > 0 || r.Goal.RMS <= last.RMS
		r.Event("errors grow as large as the solution by t = %.4g: solving again, more closely", r.problem.Clock(r.problem.Time.Low+r.Lost))
	default:
		r.Goal = r.closer(r.measure(r.best))
	}
	if audible := r.audible(); r.best != nil && r.Goal.Effort == 0 {
		r.Goal.RMS, r.Goal.Largest = min(r.Goal.RMS, audible), min(r.Goal.Largest, largestShare*audible)
	}
	r.Underway, r.Passes, r.state.Reached = true, r.Passes+1, counts{r.Iteration, len(r.History)}
	return true
}

// margin returns the share of the tolerance within which the best answer ends the passes. The first, rough pass has not been
// refined to its estimate, which may then be half the error.
func (r *run) margin() float64 {
	if r.Passes == 1 && r.solver.Quick() && r.Goal.RMS > roughSlack*r.tolerance() {
		return 0.5
	}
	return 1
}

// audible returns the roughest accuracy, in the goal's scales, at which a pass follows every oscillation in the data.
func (r *run) audible() float64 {
	const below = 0.2
	accuracy := math.Inf(1)
	for of, u := range r.problem.Named() {
		if r.problem.Faintest < 1 && r.suspect() {
			accuracy = min(accuracy, max(closestCheck, below*r.problem.Faintest*u.Amplitude/r.Goal.Scales[of]))
		}
	}
	return accuracy
}

// rescaled returns a goal with the scales that an answer has found, and no accuracy yet.
func (r *run) rescaled(m measure) pass.Goal {
	next := pass.Goal{Relative: r.Goal.Relative || r.Stalls > 0, Contrast: r.suspect()}
	for of, f := range m.figures {
		// An answer that is all error says that the solution is about as large as that error.
		scale := m.scales[of]
		if f.Error < math.Inf(1) {
			scale = max(scale, min(f.Error, r.Goal.Scales[of]))
		}
		if !(scale > 0 && scale < math.Inf(1)) {
			scale = r.Goal.Scales[of]
		}
		next.Scales, next.Ranges = append(next.Scales, scale), append(next.Ranges, max(scale, min(m.ranges[of], math.MaxFloat64)))
	}
	return next
}

// closer returns the goal that should take an answer within the tolerance, or a step toward it.
func (r *run) closer(m measure) pass.Goal {
	tolerance, last, next := r.tolerance(), r.lastGoal(), r.rescaled(m)
	// What the last pass allowed, in the new scales, and what that gave.
	rescale := 1.0
	for of := range r.problem.Named() {
		rescale = max(rescale, r.Goal.Scales[of]/next.Scales[of])
	}
	step := func(had, wanted, excess, other float64) float64 {
		longest := had / longStep
		if work(r.best) > costly {
			longest = had / shortStep
		}
		if had > leastStep*wanted && r.Stalls == 0 && r.problem.Damps && r.solver.Quick() && m.byOutputs <= m.rms {
			return max(longest, wanted)
		} else if had > leastStep*wanted && r.Stalls == 0 {
			// A rough pass that went far past its goal tells how much the equations add to the errors.
			return max(longest, wanted/min(shortStep, max(1, excess*wanted/had/roughSlack)))
		}
		return max(had/shortStep, had*min(1, again/max(excess, math.Sqrt(other)), 1/float64(1+r.Stalls*r.Stalls)))
	}
	byRMS, byLargest := max(m.rms, m.byOutputs)/tolerance, max(m.largest/largestShare, m.byOutputs)/tolerance
	rms, largest, forOutputs := r.Goal.RMS*rescale, r.Goal.Largest*rescale, m.byOutputs > max(m.rms, m.largest/largestShare)
	if forOutputs && m.rms > 0 { // a goal that the field has far outdone would change nothing
		outdone := min(1, roughSlack*m.rms/rms)
		rms, largest = outdone*rms, outdone*largest
	}
	next.RMS, next.Largest = max(finest, step(rms, last.RMS, byRMS, byLargest)), max(finest, step(largest, last.Largest, byLargest, byRMS))
	if forOutputs && r.Stalls < mostStalls-1 && r.problem.Diffuses() && r.problem.Faintest == 1 && !r.Checks.Refuted {
		next.Spare = again * tolerance / next.RMS
	}
	r.Event("the error estimate is %.1e: solving again, more closely", m.rms)
	return next
}

// consider keeps a pass's answer if it is whole and the best.
func (r *run) consider(pieces []pass.Piece) {
	p := r.problem
	reach, whole := pass.Reach(p, pieces)-p.Time.Low, pieces[len(pieces)-1].End >= p.Time.High
	if whole || reach >= r.Lost { // the pass that got furthest knows best what is in the way
		r.Limit = pieces[max(0, slices.IndexFunc(pieces, func(p pass.Piece) bool { return p.Limit != "" }))].Limit
	}
	if !whole {
		// A pass that was lost has made progress if it got further.
		const further = 1.02
		if r.Stalls++; reach > further*r.Lost && r.tolerance() > 0 {
			r.Stalls = 0
		}
		r.Lost = max(r.Lost, reach)
		return
	}
	r.Failed = r.unsolved(pieces) || r.Failed && r.problem.Steady
	now, best := r.measureNew(pieces, r.Goal), math.Inf(1)
	if r.Lost = 0; r.best != nil {
		best = r.measure(r.best).excess(1)
	}
	// Above the trusted level an estimate says only that the answer is poor, so the closer pass is the better one.
	if r.Stalls++; now.excess(1) < progress*best || best > solution.Trusted && r.Goal.RMS > r.tolerance() {
		r.Stalls = 0
	}
	// Once estimates have been refuted a pass is charged with the error of the best, and would never seem better than that.
	// A second pass that meets the tolerance is surer than the first: see [run.margin].
	closer := best > solution.Trusted || r.Passes == 2 && now.excess(r.tolerance()) <= 1 || r.Checks.Refuted && !r.unsolved(pieces) && now.excess(1) < leastStep*best
	if now.excess(1) < best || r.best == nil || r.Hurried || closer && now.excess(1) < math.Inf(1) {
		r.keep(pieces)
		r.Hurried, r.Checks = false, checks{Refuted: r.Checks.Refuted}
	}
	// A limit that holds at the tolerance itself holds for every closer pass.
	if r.Limit != "" && r.Goal.RMS <= r.tolerance() && now.excess(r.tolerance()) > leastStep {
		if r.Stalls = max(r.Stalls+1, mostStalls-1); !r.solver.Quick() {
			r.Stalls = mostStalls
		}
	}
}

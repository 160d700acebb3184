package train

import (
	"math"
	"slices"

	"pinn/problem"
	"pinn/solution"
	"pinn/train/internal/pass"
)

// A solution and its companion can share an error: both may drop a faint mode that goes on to grow, or that resonates, or
// that is never damped. So unless the equation is known to damp errors, an answer that meets its tolerance is checked by
// passes that aim far closer, for as long as those are cheap. If one disagrees, the estimates have failed on this problem,
// and from then on an answer's difference from the one before counts as its error too.

const (
	// No check aims closer than closestCheck.
	closestCheck = 1e-10
	// An estimate is refuted by a difference of checkSlack times its size.
	checkSlack = 2
	// The largest difference may be unsampled times that at the points.
	unsampled = 1.5
	// A check of the whole span aims confirming times closer, for at most that many times the answer's work. That
	// may be up to mostConfirmed flops.
	confirming, mostConfirmed = 10, 1.5e11
)

// checks is how far those on the best answer have got.
type checks struct {
	// Closest is the goal of the last, or zero, and Flops what they have taken.
	Closest, Flops float64
	// Agreed reports that one has covered the whole span, and Refuted that one has ever disagreed.
	Agreed, Refuted bool
}

func work(pieces []pass.Piece) (flops float64) {
	for _, piece := range pieces {
		flops += piece.Work
	}
	return flops
}

// growth returns the logarithm of the most by which the equations may have amplified an error.
func growth(pieces []pass.Piece) (exponent float64) {
	for _, piece := range pieces {
		exponent += max(0, piece.Growth) * piece.Length()
	}
	return exponent
}

// readsSlopes reports an output that may depend on a layer too faint to matter to the field.
func readsSlopes(p *problem.Problem) bool {
	return slices.ContainsFunc(p.Outputs, func(o problem.Output) bool {
		return slices.ContainsFunc(o.Formula.Vars(), func(v problem.Expr) bool {
			d, _ := p.DerivativeOf(v)
			return len(d.Along) > 0
		})
	})
}

// suspect reports that passes are set against each other.
func (r *run) suspect() bool {
	return r.solver.Quick() && r.tolerance() > 0 && (!r.problem.Damps || readsSlopes(r.problem))
}

// aimCheck sets the goal of the next check on an answer that meets the tolerance, and reports whether there is to be one.
func (r *run) aimCheck() bool {
	c, e := r.Checks, r.effort()
	if c.Closest == 0 {
		if c.Closest = min(r.Goal.RMS, r.tolerance()); r.amplified() {
			e = effort{confirming, confirming * work(r.best)}
		}
	}
	if !r.suspect() || r.fieldOnly || c.Closest <= checkSlack*closestCheck || max(c.Flops, 2*work(r.best)) >= e.flops {
		return false
	}
	r.Goal = r.rescaled(r.measure(r.best))
	r.Goal.RMS = max(closestCheck, c.Closest/e.step)
	r.Goal.Largest, r.Goal.Effort = largestShare*r.Goal.RMS, e.flops-c.Flops
	r.Event("checking the answer against a closer one")
	return true
}

// amplified reports an answer that had to aim far closer than it got. Its errors lie in a few growing modes, which its
// companion may share by chance. They are largest at the end, so its first check must cover the whole span.
func (r *run) amplified() bool {
	return math.Exp(growth(r.best)) > roughSlack && roughSlack*r.Goal.RMS <= r.tolerance() && r.measure(r.best).rms > r.Goal.RMS && work(r.best) < mostConfirmed
}

// weigh sets the best answer against what a later pass has reached, and returns that with the errors that it must own to.
func (r *run) weigh(pieces []pass.Piece) []pass.Piece {
	if !r.Goal.Contrast || len(pieces) == 0 || r.best == nil || r.Hurried {
		return pieces
	}
	if r.refutes(pieces) {
		// Nothing is known of the answer's error any more.
		r.keep(withErrors(r.best, func(pass.Figures) (rms, largest float64) { return math.Inf(1), math.Inf(1) }))
		r.Checks, r.Stalls, r.Goal.Effort = checks{Refuted: true}, 0, 0
		r.Event("a closer answer disagrees with the last: solving again")
	}
	if r.Checks.Refuted && r.Goal.Effort == 0 {
		return withErrors(pieces, func(f pass.Figures) (rms, largest float64) { return f.Moved, f.MovedMost })
	}
	return pieces
}

// withErrors returns copies of some pieces whose errors are at least the given ones.
func withErrors(pieces []pass.Piece, least func(pass.Figures) (rms, largest float64)) []pass.Piece {
	pieces = slices.Clone(pieces)
	for i, old := range pieces {
		p := &pieces[i]
		p.Trial, p.Figures, p.Floors = p.Clone(), slices.Clone(p.Figures), slices.Clone(p.Floors)
		for k := range p.Floors {
			f := &p.Figures[k%len(p.Figures)]
			rms, largest := least(old.Figures[k%len(p.Figures)])
			f.Error, f.Largest, p.Floors[k] = max(f.Error, rms), max(f.Largest, largest), max(p.Floors[k], rms)
		}
	}
	return pieces
}

// refutes reports that some pieces differ from the best answer by more than both its estimates and the tolerance allow.
// So does a check that cannot itself come near the tolerance.
func (r *run) refutes(pieces []pass.Piece) bool {
	p, m := r.problem, r.measure(r.best)
	covered := (pass.Reach(p, pieces) - p.Time.Low) / p.Span()
	if m.rms > solution.Trusted {
		return false
	}
	// Rounding may defeat a check. Unless it is close even so, it says nothing against an answer that an earlier one has borne out.
	defeated := r.Goal.Effort > 0 && r.Checks.Agreed && slices.ContainsFunc(pieces, func(p pass.Piece) bool { return p.Unsolved })
	for of := range p.Named() {
		f, best := pass.Whole(pieces, of), m.figures[of]
		if r.Goal.Effort > 0 { // a check is so much closer that the whole difference is the answer's error
			best = pass.Figures{}
		}
		scale, span := m.scales[of], m.ranges[of]
		if scale > math.Sqrt(m.figures[of].Variance) { // it was taken for a constant, and may turn out only to be small
			closer, closerSpan := pass.Scales(p, of, f, r.tolerance())
			scale, span = min(scale, closer), min(span, closerSpan)
		}
		moved, allowed := f.Moved*math.Sqrt(covered), max(r.tolerance()*scale, checkSlack*best.Error)
		if !p.Diffuses() { // the difference will stay
			moved = math.Hypot(moved, pieces[len(pieces)-1].Figures[of].Moved*math.Sqrt(1-covered))
		}
		if defeated && !(checkSlack*f.Error <= allowed) {
			return false
		}
		if moved > allowed || unsampled*f.MovedMost > max(largestShare*r.tolerance()*span, checkSlack*best.Largest) ||
			(r.Goal.Effort > 0 || r.unsolved(pieces)) && !(f.Error*math.Sqrt(covered) <= checkSlack*allowed) {
			return true
		}
	}
	if covered < 1 || defeated {
		return false
	}
	for i, o := range r.measure(pieces).outputs {
		old := m.outputs[i]
		if r.Goal.Effort > 0 {
			old.worst = o.worst
		}
		if math.Abs(float64(o.Value-old.Value)) > max(old.allowed, checkSlack*old.worst) {
			return true
		}
	}
	return false
}

// endCheck notes a check that has not refuted the answer. If it is whole, the answer's error is at least their difference,
// and it replaces an answer whose error bar on some output it shows to be short.
func (r *run) endCheck(pieces []pass.Piece) {
	r.Checks.Closest, r.Checks.Flops = r.Goal.RMS, r.Checks.Flops+work(pieces)
	if pass.Reach(r.problem, pieces) < r.problem.Time.High || pieces[0].Limit == pass.Effort {
		r.Checks.Flops = r.effort().flops
		return
	}
	m, closer, factor := r.measure(r.best), r.measure(pieces), 1.0
	r.Checks.Agreed = true
	for i, o := range closer.outputs {
		if math.Abs(float64(o.Value-m.outputs[i].Value)) > max(m.outputs[i].worst, checkSlack*o.worst) && closer.excess(r.tolerance()) <= 1 {
			r.keep(pieces)
			return
		}
	}
	for of := range r.problem.Named() {
		if f := pass.Whole(pieces, of); f.Moved > max(m.figures[of].Error, checkSlack*f.Error) {
			factor = max(factor, f.Moved/m.figures[of].Error)
		}
	}
	if factor > 1 && factor < math.Inf(1) {
		r.keep(withErrors(r.best, func(f pass.Figures) (rms, largest float64) { return factor * f.Error, factor * f.Largest }))
	}
}

// unsolved reports that Newton's method has failed on some piece, for some other cause than rounding.
func (r *run) unsolved(pieces []pass.Piece) bool {
	return r.Goal.RMS > pass.RoundingLevel && slices.ContainsFunc(pieces, func(p pass.Piece) bool { return p.Unsolved })
}

// effort says by what step each check aims closer than the last, and how many flops those on an answer may take in all.
// There are none on an answer that took over half as much itself, as they would not get far.
type effort struct{ step, flops float64 }

// effort goes deep where a mode may grow from very little. One that is only never damped matters from the tolerance on.
func (r *run) effort() effort {
	if r.problem.Diffuses() {
		return effort{1e4, 2.9e10}
	}
	return effort{30, 1.2e10}
}

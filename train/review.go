package train

import "math"

const (
	// A glance is taken whenever the loss has fallen by glanceFall.
	glanceFall = 100
	// timeShare of a piece's target may go to truncation in time.
	timeShare = 0.6
	// margin keeps a failed estimate from being repeated at the next iteration.
	margin = 1.15
	// A run is slow if it would need more than patience rounds to reach its target at its present pace.
	patience = 16
	// newtonSteps is the most steps on a last layer that has not converged.
	newtonSteps = 20
)

// review looks at the piece in training, whose loss on fresh points is given, and decides whether it is
// finished, must change its shape, or goes on.
func (r *run) review(loss float64) error {
	k, w := r.Work, &r.Work.Piece
	w.Loss = loss
	if k.Allowance >= 0 && k.Spent >= k.Allowance {
		return r.settle(limitIterations)
	}
	if r.settings.Train.Tolerance == 0 || r.hurry != nil || k.Spent == k.Reviewed {
		return nil
	}
	k.Reviewed = k.Spent
	if r.starved() {
		return r.settle(limitPoints)
	}
	size := math.Sqrt(loss) * r.problem.Scales.Amplitude
	expected := w.Gain * size
	slow := r.slow(expected)
	if slow || loss < k.Glanced/glanceFall || expected <= r.goal() && k.Linear {
		if retimed, err := r.glance(size, expected); retimed || err != nil {
			return err
		}
	}
	switch {
	case !slow && expected > r.goal():
		return nil
	case k.Floor > 0 && (!slow || expected < k.Floor*floorSlack):
		return r.settle(w.Limit)
	case slow && k.Linear && expected > hopeless*r.goal() && loss > nearRounding && (r.canPlace() || r.canSpread(expected)):
		return r.grow(expected, false) // an estimate would only confirm it
	}
	return r.decide(size, slow)
}

// glance takes the solution's size from the piece in training, and retimes it at once if its polynomial in time is
// plainly too short. The root of its loss is size, in the units of u, and expected is its error in space.
func (r *run) glance(size, expected float64) (retimed bool, err error) {
	w := &r.Work.Piece
	seen, err := r.estimator.Glance(r.builder(w), r.stream(glanceStream, 0))
	if err != nil {
		return false, err
	}
	r.Work.Glanced, w.Figures.Mean, w.Figures.Variance, w.Tail = w.Loss, seen.Mean, seen.Variance, seen.Tail
	// An error in space shows in the tail too; most of all, a start that the network cannot represent.
	const clear = 3
	credible := seen.Tail > clear*expected && (r.placed || seen.Tail > size/2)
	if excess := seen.Tail / (timeShare * r.target(w)); excess > 1 && credible && r.canRetime() {
		return true, r.retime(excess, seen.Decay)
	}
	return false, nil
}

// decide estimates the error of the piece in training, and acts on it.
func (r *run) decide(size float64, slow bool) error {
	k, w := r.Work, &r.Work.Piece
	if err := r.estimate(); err != nil {
		return err
	}
	own, now := w.Figures.Own, w.Gain*size
	switch {
	case r.enough(w):
		if size > 0 { // what the next piece can expect
			w.Gain = margin * (own - w.Figures.Truncation/2) / size
		}
		return r.settle("")
	case k.Floor > 0: // the estimate is the slabs' doing, and says nothing of the network
	case r.timeLimited() && r.canRetime():
		return r.retime(max(w.Figures.Truncation, own/2)/(timeShare*r.target(w)), 0)
	case r.timeLimited():
		// The slabs are given. Training goes on until their truncation error is all that is left.
		k.Floor, w.Limit = max(timeShare*r.target(w), floorDepth*own), limitSlabs
		if k.Futile >= mostFutile {
			w.Limit = limitRounding
		}
		return nil
	default:
		w.Gain, now = margin*own/max(size, math.SmallestNonzeroFloat64), own
		slow = slow && r.slow(now)
	}
	if !slow {
		return nil
	}
	// On fixed points, only the estimate's own rows can show that the network has fitted those points alone.
	return r.grow(now, r.settings.Method.Resample == Never && w.Figures.Loss > overfitting*overfitting*w.Loss)
}

const (
	// Under given slabs a piece trains to floorDepth of their truncation error, because the error at a
	// slab's end may be that much smaller than within it; but it grows only while floorSlack above that.
	floorDepth, floorSlack = 1e-5, 1e3
	// hopeless is how far above the target an expected error needs no confirming.
	hopeless = 5
	// Below a loss of nearRounding, a larger network may do worse.
	nearRounding = 1e-15
)

// starved reports a last layer that has more units than the given points can determine.
func (r *run) starved() bool {
	w := &r.Work.Piece
	return r.Work.Linear && w.Points < w.Width
}

// goal is the error that the piece in training aims at.
func (r *run) goal() float64 { return max(r.target(&r.Work.Piece), r.Work.Floor) }

// slow reports whether a round has just ended with too little progress toward the goal.
func (r *run) slow(expected float64) bool {
	k := r.Work
	if r.settings.Train.Optimizer == Adam && k.Allowance >= 0 {
		return false // its rate is scheduled over the whole allowance
	}
	if k.Linear {
		return k.LastLayer.Done || k.LastLayer.Lost || len(k.Trend.Rounds) >= newtonSteps
	}
	pace, known := k.Trend.pace(2)
	return known && pace*patience < math.Log(max(expected/r.goal(), margin))
}

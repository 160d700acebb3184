package train

import (
	"fmt"
	"math"
	"os"

	"pinn/train/estimate"
	"pinn/train/survey"
)

const (
	// A glance is taken whenever the loss has fallen by glanceFall.
	glanceFall = 100
	// timeShare of a piece's target may go to truncation in time.
	timeShare = 0.6
	// Rows at other stage times that are stageGap times training's own are a second sign of truncation.
	stageGap = 6
	// margin keeps a failed estimate from being repeated at the next iteration.
	margin = 1.15
	// A run is slow if it would need more than patience rounds to reach its target at its present pace.
	patience = 16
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
		k.Glanced = loss
		glance, err := r.estimator.Glance(r.builder(w), r.stream(glanceStream, 0))
		if err != nil {
			return err
		}
		w.Figures.Mean, w.Figures.Variance, w.Tail = glance.Mean, glance.Variance, glance.Tail
		r.trace("glance tail %.2e decay %.2f expected %.2e target %.2e", glance.Tail, glance.Decay, expected, r.target(w))
		// The tail means little while the error in space is larger.
		credible := glance.Tail > 3*expected && (r.placed || glance.Tail > size/2)
		if excess := glance.Tail / (timeShare * r.target(w)); excess > 1 && credible && r.canRetime() {
			return r.retime(excess, glance.Decay)
		}
	}
	if !slow && expected > r.goal() {
		return nil
	}
	if k.Floor > 0 && (!slow || expected < k.Floor*floorSlack) {
		return r.settle(w.Limit)
	}
	if slow && k.Linear && expected > hopeless*r.goal() && loss > nearRounding && (r.canPlace() || r.canSpread(expected)) {
		return r.grow(expected, nil) // an estimate would only confirm it
	}
	report, err := r.estimate()
	if err != nil {
		return err
	}
	if r.enough(w) {
		if size > 0 { // what the next piece can expect
			w.Gain = margin * max(w.Figures.Own-w.Figures.Truncation/2, w.Figures.Own/2) / size
		}
		return r.settle("")
	}
	if k.Floor == 0 && r.timeLimited() {
		if r.canRetime() {
			return r.retime(max(w.Figures.Truncation, w.Figures.Own/2)/(timeShare*r.target(w)), 0)
		}
		// The slabs are given. Training goes on until their truncation error is all that is left.
		k.Floor, w.Limit = max(timeShare*r.target(w), floorDepth*w.Figures.Own), limitSlabs
		if k.Futile >= mostFutile {
			w.Limit = limitRounding
		}
		return nil
	}
	if k.Floor == 0 {
		w.Gain = margin * w.Figures.Own / size
		if expected = w.Figures.Own; slow && !k.Linear && !r.slow(expected) {
			return nil
		}
	}
	if slow {
		return r.grow(expected, &report)
	}
	return nil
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
	if k.Linear { // Newton's method gains a large factor in every step until the network's limit
		const newtonGain = 4
		steps := k.Trend.Rounds
		return len(steps) > 0 && (k.Piece.Loss*newtonGain > math.Exp(steps[len(steps)-1]) ||
			r.problem.Linear && (len(steps) > 1 || !k.LastLayer.Rounded))
	}
	pace, known := k.Trend.pace(2)
	return known && pace*patience < math.Log(max(expected/r.goal(), margin))
}

// timeLimited reports whether the last estimate is mostly the slabs' doing.
func (r *run) timeLimited() bool {
	w := &r.Work.Piece
	if w.Trial.Staged() {
		return w.Figures.Truncation > w.Figures.Own/3 && w.Figures.Truncation > timeShare*r.target(w) ||
			w.Figures.Truncation > w.Figures.Own/5 && w.Figures.Loss > stageGap*w.Loss && r.settings.Method.Resample != Never
	}
	// The estimate's rows lie between the stage times. On fixed points they would also show overfitting.
	const gap = 30
	return r.settings.Method.Residual != Continuous && w.Figures.Loss > gap*w.Loss &&
		(r.settings.Method.Resample != Never || r.settings.Method.Points == 0)
}

// enough reports whether a piece's estimate meets its target, or completes a solution within the tolerance.
func (r *run) enough(w *piece) bool {
	return w.Figures.Own <= r.target(w) ||
		w.End == r.problem.Time.High && r.overall(append(r.Done[:len(r.Done):len(r.Done)], *w)) <= r.accuracy
}

// The estimate costs a few lm iterations of the size of its tangent space, which has at most this many
// parameters unless the last layer alone has more. Only lm on every layer can afford the larger.
const smallTangent, largeTangent = 1200, 4500

// maxEstimateStages bounds the stages that an estimate spends on data that change within a given slab.
const maxEstimateStages = 48

// estimate judges the piece in training.
func (r *run) estimate() (estimate.Report, error) {
	w := &r.Work.Piece
	job := estimate.Job{Builder: r.builder(w), Source: r.stream(estimateStream, r.Iteration), Carry: r.Carry}
	if job.Parameters = smallTangent; r.settings.Train.Optimizer == LM && w.Layout == free {
		job.Parameters = largeTangent
	}
	intervals := r.schedule.intervals(w.Begin, w.End)
	if intervals > 2 {
		job.Stages = int(min(maxEstimateStages, intervals*survey.PaceStages/2))
	}
	report, err := r.estimator.Estimate(job)
	w.Figures, r.Work.Carry, r.Work.Judged = report.Figures, report.Carry, true
	if r.settings.Method.Tableau.Tableau != nil && w.Trial.Staged() && !r.starved() && w.Figures.Loss > stageGap*stageGap*w.Loss {
		w.Figures.Truncation = w.Figures.Own // a tableau of low stage order errs within the function's degree too
	}
	if w.Trial.Staged() && intervals*survey.PaceStages/4 > maxEstimateStages {
		// The slab steps over detail in the data that no estimate in it can see.
		w.Figures.Error = max(w.Figures.Error, r.problem.Scales.Amplitude)
		w.Figures.Own, w.Figures.Truncation = w.Figures.Error, w.Figures.Error
	}
	if k := r.Work; k.Kept == nil || k.Kept.End != w.End || w.Figures.Own < k.Kept.Figures.Own {
		kept := *w
		kept.Trial, k.Kept, k.KeptCarry = w.Trial.Clone(), &kept, report.Carry
	}
	r.trace("estimate error %.2e own %.2e trunc %.2e target %.2e loss %.1e/%.1e", w.Figures.Error, w.Figures.Own, w.Figures.Truncation, r.target(w), w.Figures.Loss, w.Loss)
	return report, err
}

// settle ends the piece in training as it is. Nothing else does, so none ends without an estimate.
func (r *run) settle(limit string) (err error) {
	k := r.Work
	if !k.Judged {
		_, err = r.estimate()
	}
	if k.Settled, k.Piece.Limit = true, limit; r.enough(&k.Piece) {
		k.Piece.Limit = ""
	} else if err == nil && r.settings.Train.Tolerance > 0 && k.Kept.Figures.Own < k.Piece.Figures.Own {
		return r.revert(limit)
	}
	return err
}

// revert goes back to the best state of the piece in training.
func (r *run) revert(limit string) error {
	k := r.Work
	k.Piece, k.Carry = *k.Kept, k.KeptCarry
	k.Piece.Trial, k.Piece.Limit = k.Kept.Trial.Clone(), limit
	return r.prepare()
}

func (r *run) trace(format string, args ...any) {
	if tracing {
		w := r.Work.Piece
		fmt.Fprintf(os.Stderr, "%6.2fs it %4d [%.4g,%.4g] q%d s%d %dx%d n%d: %s\n", r.elapsed(), r.Iteration, w.Begin, w.End, w.Stages, w.Slabs, w.Depth, w.Width, w.Points, fmt.Sprintf(format, args...))
	}
}

var tracing = os.Getenv("PINN_TRACE") != ""

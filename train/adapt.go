package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"pinn/model"
	"pinn/train/estimate"
)

// What can keep a run from its tolerance, and what to do about it.
const (
	limitIterations = "the iterations ran out; raise train.iterations, or leave it out"
	limitTime       = "the time ran out; raise train.time_limit (--resume goes on), or loosen train.tolerance"
	limitSlabs      = "the error in time is too large; raise method.slabs or the stages of method.tableau, or leave them out"
	limitPoints     = "the network fits its points but not the places between them; raise method.points, or leave it and method.resample out"
	limitNetwork    = "the network is too small; raise network.width or network.depth, or leave them out"
	limitOptimizer  = `the optimiser has stalled; set train.optimizer = "lm", or loosen train.tolerance`
	limitRounding   = "a larger network no longer helps, as rounding or a singularity limits it; loosen train.tolerance"
	limitGrowth     = "the equation amplifies errors too much; loosen train.tolerance, or shorten domain.t"
)

const (
	// A slab that reaches the end of its stretch of time takes up to manyStages stages before it is cut, and
	// a given slab up to mostStages.
	manyStages, mostStages = 14, 32
	// shortest is the least length of a piece, as a fraction of the span.
	shortest = 1e-12
	// mostFutile is how many cuts may fail to lower the error in time before it is put down to noise.
	mostFutile = 3
	// mostWindowSlabs bounds the slabs in a window.
	mostWindowSlabs = 64
	// A stalled network gets widening times as wide, up to mostParameters; a placed one gets units placed
	// for an error refining times smaller.
	widening, mostParameters, refining = 1.3, 4000, 20
	// A spread network gets spreading times as wide, until its last layer would pass mostSpread parameters.
	spreading, mostSpread = 1.5, 4500
	// Deep networks seldom get below deepReach of the amplitude; for such errors the limit is largestSpread.
	deepReach, largestSpread = 1e-6, 7000
	// One layer that stalls farOff times above its goal gives way to two of deepWidth units. In many dimensions
	// deepActivation does best there: it makes squares, and so products, from few units.
	farOff, deepWidth, deepActivation = 30, 20, "swish"
	// A step that lowers the loss on its own points overfitting times has too few of them.
	overfitting, mostOversampling = 8, 12
)

func (r *run) canAddStages(limit int) bool {
	return r.settings.Method.Tableau.Tableau == nil && r.Work.Piece.Stages < limit
}

func (r *run) canShorten() bool {
	w, time := r.Work.Piece, r.problem.Time
	return r.schedule.pieces == nil && w.End-w.Begin > shortest*max(time.High-time.Low, 1e3*math.Abs(w.End))
}

func (r *run) canRetime() bool {
	if r.Work.Futile >= mostFutile {
		return false
	}
	if r.settings.Network.Time == Input {
		return r.schedule.slabs == nil && r.Work.Piece.Slabs < mostWindowSlabs || r.canAddStages(manyStages)
	}
	return r.canShorten() || r.canAddStages(mostStages)
}

// retime lowers the error in time by the factor excess, with more stages or shorter slabs. Each further
// stage is expected to multiply it by decay, if that is known.
func (r *run) retime(excess, decay float64) error {
	next := r.Work.Piece
	const typicalDecay, aim = 0.3, 0.4
	if decay == 0 {
		decay = typicalDecay
	}
	more := int(min(mostStages, math.Ceil(math.Log(excess/aim)/-math.Log(min(decay, 0.9)))))
	whole := next.End == r.schedule.after(r.schedule.breaks, next.Begin) && !r.schedule.restarts(next.Begin)
	switch {
	case r.settings.Network.Time == Input && r.schedule.slabs == nil && next.Slabs < mostWindowSlabs:
		next.Slabs *= 2
	case r.settings.Network.Time == Input:
		next.Stages += 2
	case !r.canShorten() || whole && r.canAddStages(manyStages+1-more):
		next.Stages = min(mostStages, next.Stages+max(1, min(more, next.Stages)))
	default:
		order, least := r.timeOrder(excess), 0.2
		if r.schedule.restarts(next.Begin) && !r.faint(next.Begin) {
			least = 0.01
		}
		next.End = r.schedule.end(next.Begin, (next.End-next.Begin)*max(least, min(0.8, math.Pow(aim/excess, 1/order))))
	}
	return r.reshape(next, fmt.Sprintf("the error in time is too large: %d stages, up to t = %.4g", next.Stages, r.problem.Clock(next.End)))
}

// timeOrder returns the power of its length with which the piece's excess of error in time falls. That is one
// more than its stages if the solution is smooth, and otherwise what the last cut showed.
func (r *run) timeOrder(excess float64) float64 {
	const roughOrder, leastOrder, singular, least = 0.8, 0.5, 2.5, 0.85
	k, w := r.Work, r.Work.Piece
	order, last := float64(w.Stages+1), k.Cut
	if r.schedule.restarts(w.Begin) {
		order = roughOrder
	}
	k.Cut = [2]float64{w.End - w.Begin, excess}
	if last[0] > k.Cut[0] && excess > last[1]*least && !r.schedule.restarts(w.Begin) {
		k.Futile++
	}
	if last[0] > k.Cut[0] && (w.Begin == r.problem.Time.Low || slices.Contains(r.problem.Breaks, w.Begin)) {
		order = max(leastOrder, min(float64(w.Stages+1), math.Log(last[1]/excess)/math.Log(last[0]/k.Cut[0])))
		// Far below the natural time, only a singularity keeps the order low.
		if order < singular && !r.schedule.restarts(w.Begin) && k.Cut[0] < 100*r.schedule.first {
			r.Sudden = append(r.Sudden, w.Begin)
			r.schedule.addSudden(w.Begin)
		}
	}
	return order
}

// lost reports a loss that stands too high for the network to be the cause: Newton's method has stopped short of the
// solution. Placed units are seldom that far off, least of all once placed by the solution itself.
func (r *run) lost() bool {
	const anywhere, onLine, replaced = 1e-2, 1e-5, 1e-8
	loss := r.Work.Piece.Loss
	return loss > anywhere || r.placed && (loss > onLine || loss > replaced && len(r.Work.Stalls) > 0)
}

// stuck reports that the last few enlargements of the piece have not halved its error.
func (r *run) stuck(now float64) bool {
	const aboveRounding = 1e-12 // a loss at which units that chase the residual may yet find its cause
	stalls, tries := r.Work.Stalls, 2
	if r.placed && r.Work.Piece.Loss > aboveRounding {
		tries = 5
	}
	return len(stalls) >= tries && now > stalls[len(stalls)-tries]/2
}

// widthNeeded predicts the width at which a spread network would reach the goal, from how its error has fallen:
// exponentially in the d-th root of the width, once it has begun to.
func (r *run) widthNeeded(now float64) float64 {
	k, next := r.Work, spreading*float64(r.Work.Piece.Width)
	const begun = 1e-2 // of the amplitude
	if len(k.Stalls) == 0 || now > begun*r.problem.Scales.Amplitude {
		return next
	}
	d := float64(len(r.problem.Domain.Vars))
	steps := math.Log(now/r.goal()) / math.Log(max(k.Stalls[len(k.Stalls)-1]/now, 2))
	return max(next, float64(k.Piece.Width)*math.Pow(1+steps*(1-math.Pow(spreading, -1/d)), d))
}

// canSpread reports whether a spread network with the given error should be widened. Where a deep network is
// unlikely to do better, it is, as far as memory allows.
func (r *run) canSpread(now float64) bool {
	w := &r.Work.Piece
	if w.Layout != spread || r.stuck(now) {
		return false
	}
	if r.goal() < deepReach*r.problem.Scales.Amplitude {
		return spreading*float64(w.Width*w.Stages) < largestSpread
	}
	return r.widthNeeded(now)*float64(w.Stages) < mostSpread
}

func (r *run) canPlace() bool {
	return r.placed && r.settings.Network.Width == 0 && r.Work.Piece.Width < maxUnits*9/10
}

// grow finds what holds a slow piece at its error, and enlarges that if it may. The report is the estimate
// that was just made, if one was.
func (r *run) grow(now float64, report *estimate.Report) error {
	k, s, next := r.Work, r.settings, r.Work.Piece
	overfit := k.Trend.Overfit > overfitting && !k.Linear ||
		report != nil && s.Method.Resample == Never && report.Loss > overfitting*overfitting*next.Loss
	if s.Method.Sampler == Adaptive || s.Method.Sampler == "" && next.Layout == free && len(r.problem.Domain.Vars) <= lowDimension {
		r.followMisfit(&next)
	}
	parameters := len(next.Trial.Network.Theta)
	event, limit := "", limitRounding
	switch {
	case k.Linear && !r.problem.Linear && r.canShorten() && r.lost() && next.End-next.Begin > r.schedule.first:
		next.End = r.schedule.end(next.Begin, (next.End-next.Begin)/2)
		return r.reshape(next, "Newton's method has not converged: halving the slab")
	case r.schedule.restarts(next.Begin) && next.Trial.Staged() && r.canShorten() && (len(k.Stalls) > 0 || r.placed):
		// No smooth network balances a jump, but what it leaves shrinks with the slab.
		return r.retime(now/r.goal(), 0)
	case overfit && s.Method.Points == 0 && next.Oversampling < mostOversampling && s.Train.Optimizer == LM:
		next.Oversampling *= 1.6
		return r.reshape(next, "too few points: drawing more")
	case overfit && s.Method.Points > 0:
		limit = limitPoints
	case s.Train.Optimizer != LM:
		limit = limitOptimizer
	case k.Linear && r.canPlace() && !r.stuck(now):
		if len(k.Stalls) > 0 { // the first time, it is enough to place the units by the solution itself
			places, misfit := r.system.Misfit()
			pinMisfit(&next, places[0], misfit)
			next.Coarseness /= refining
		}
		event = "placing the units anew"
	case r.canSpread(now):
		next.Width = int(spreading * float64(next.Width))
		event = fmt.Sprintf("the network is too small: widening it to %d", next.Width)
	case next.Layout == spread && now > deepReach*r.problem.Scales.Amplitude:
		next.Layout, next.Depth, next.Width, next.Gain, k.Stalls = free, 2, deepWidth, 0.3, nil
		event = "one layer is not enough: starting a deeper network"
	case k.Linear && s.Network.Width == 0:
	case k.Linear:
		k.Linear, k.Stalls, k.Trend, k.LM.Damping = false, nil, trend{Length: lmRound}, max(k.LM.Damping, warmDamping)
		return nil
	case s.Network.Width > 0 && (s.Network.Depth > 0 || r.placed || next.Depth > 2):
		limit = limitNetwork
	case r.placed || r.stuck(now) && next.Depth > 1:
	case next.Depth == 1 && s.Network.Depth == 0 && (r.stuck(now) || parameters > mostParameters/2 || now > farOff*r.goal()) || s.Network.Width > 0:
		next.Depth, next.Width, k.Stalls = next.Depth+1, cmp.Or(s.Network.Width, min(next.Width, deepWidth)), nil
		next.Activation = cmp.Or(s.Network.Activation, deepActivation)
		event = "the network is too shallow: starting a deeper one"
	case parameters < mostParameters:
		inputs, outputs := len(next.Trial.Inputs), max(1, len(next.Trial.Nodes))
		for want := int(math.Ceil(widening * float64(next.Width))); next.Width < want && model.Parameters(next.sizes(inputs, outputs)) < mostParameters; {
			next.Width++
		}
		event = fmt.Sprintf("the network is too small: widening it to %d", next.Width)
	}
	if event != "" {
		k.Stalls = append(k.Stalls, now)
		return r.reshape(next, event)
	}
	// Nothing may grow. Go on while training still gains a tenth in a round.
	const worthwhile = 0.1
	if pace, _ := k.Trend.pace(2); pace > worthwhile && limit != limitPoints && !k.Linear {
		return nil
	}
	if k.Floor > 0 {
		limit = next.Limit
	}
	return r.settle(limit)
}

// followMisfit sends a share of the points to where the residual is large.
func (r *run) followMisfit(w *piece) {
	const pointsPerBox = 8
	places, misfit := r.system.Misfit()
	w.Misfit = &storedDensity{r.problem.Domain.Fit(places, misfit, pointsPerBox)}
}

// reshape goes on with a piece of another shape, which takes over what the present one has learnt.
func (r *run) reshape(next piece, event string) error {
	k := r.Work
	r.event = event
	r.trace("%s", event)
	if next.End != k.Piece.End || next.Stages != k.Piece.Stages {
		k.Stalls = nil
	}
	next.density = nil
	guide := &k.Piece
	if r.placed && next.End < guide.End { // what it found over a longer time says little about the shorter
		if guide = nil; len(r.Done) > 0 {
			guide = &r.Done[len(r.Done)-1]
		}
	}
	if err := r.build(&next, guide); err != nil {
		return err
	}
	if next.Depth != k.Piece.Depth {
		k.LM.Damping = coldDamping
	}
	k.Piece = next
	r.restart()
	r.allow()
	return r.prepare()
}

package train

import (
	"cmp"
	"fmt"
	"math"

	"pinn/model"
)

const (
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
	// mostHalvings bounds how often a slab is halved for the sake of Newton's method.
	mostHalvings = 8
	// A step that lowers the loss on its own points overfitting times has too few of them.
	overfitting, moreRows, mostOversampling = 8, 1.6, 12
)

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

// grow finds what holds a slow piece at its error, and enlarges that if it may. overfit reports a sign of too
// few points beside the trend's.
func (r *run) grow(now float64, overfit bool) error {
	k, s, next := r.Work, r.settings, r.Work.Piece
	overfit = overfit || k.Trend.Overfit > overfitting && !k.Linear
	parameters := len(next.Trial.Network.Theta)
	event, limit := "", limitRounding
	switch {
	case k.Linear && !r.problem.Linear && r.canShorten() && (!k.LastLayer.Done && k.Halved < mostHalvings ||
		r.placed && next.Width > manyUnits && len(k.Stalls) > 0 && k.Halved == 0):
		k.Halved++
		next.End = r.schedule.end(next.Begin, (next.End-next.Begin)/2)
		return r.reshape(next, "the solution changes too much within the slab: halving it")
	case r.schedule.restarts(next.Begin) && next.Trial.Staged() && r.canShorten() && (len(k.Stalls) > 0 || r.placed):
		// No smooth network balances a jump, but what it leaves shrinks with the slab.
		return r.retime(now/r.goal(), 0)
	case overfit && s.Method.Points == 0 && next.Oversampling < mostOversampling && s.Train.Optimizer == LM:
		next.Oversampling *= moreRows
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
		next.Layout, next.Depth, next.Width, next.Gain, k.Stalls = free, 2, deepWidth, firstGain[free], nil
		event = "one layer is not enough: starting a deeper network"
	case k.Linear && s.Network.Width == 0: // more units do not help, and training them would not either
	case k.Linear: // the width is given, so the hidden layer trains too
		k.Linear, k.Stalls, k.Trend, k.LM.Damping = false, nil, trend{Length: lmRound}, max(k.LM.Damping, warmDamping)
		return nil
	case s.Network.Width > 0 && (s.Network.Depth > 0 || r.placed || next.Depth > 2):
		limit = limitNetwork
	case r.stuck(now) && next.Depth > 1: // widening has not helped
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

// reshape goes on with a piece of another shape, which takes over what the present one has learnt.
func (r *run) reshape(next piece, event string) error {
	k := r.Work
	r.event = event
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

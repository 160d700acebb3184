package train

import (
	"math"
	"slices"
)

// The tolerance is for the whole span. This file shares it among the pieces.
const (
	// A piece may make sharing·√(its part of the span) of the error allowed, and at least leastShare.
	sharing, leastShare = 0.6, 0.15
	// A piece may also take spareShare of what the error that it inherits leaves of the allowance.
	spareShare = 0.4
	// placedShare tightens the budget on a line, where digits are cheaper than another pass.
	placedShare = 0.7
	// The error after a jump lies in a thin layer, and fades with about this power of its age. Without a jump
	// there may be no such layer, and less is counted on.
	fading, faintFading = 0.45, 0.15
	// Where a reaction amplifies errors, early pieces are up to mostAmplified times stricter. The fastest rate seldom
	// holds for long, so half of it is counted on.
	mostAmplified = 8
	// A piece need not be better than carriedShare of the error that it inherits.
	carriedShare = 0.5
	// Until a pass has found it, the solution's deviation is taken to be at least this part of the amplitude.
	leastDeviation = 0.06
)

// moments returns the standard deviation of the solution over the pieces, with the last one held until end.
func moments(pieces []piece, end float64) float64 {
	span, mean, variance := end-pieces[0].Begin, 0.0, 0.0
	weight := func(i int) float64 {
		if i == len(pieces)-1 {
			return (end - pieces[i].Begin) / span
		}
		return (pieces[i].End - pieces[i].Begin) / span
	}
	for i, w := range pieces {
		mean += weight(i) * w.Figures.Mean
	}
	for i, w := range pieces {
		variance += weight(i) * (w.Figures.Variance + (w.Figures.Mean-mean)*(w.Figures.Mean-mean))
	}
	return math.Sqrt(variance)
}

// scale returns what errors are measured against, given pieces that reach as far as w.
func (r *run) scale(pieces []piece) float64 {
	if r.survey.Level > 0 {
		return r.survey.Level
	}
	return moments(pieces, r.problem.Time.High)
}

// deviation returns the best guess at the solution's standard deviation, while w is the latest piece.
func (r *run) deviation(w *piece) float64 {
	p := r.problem
	if r.Deviation > 0 && w.End-w.Begin < p.Time.High-p.Time.Low {
		return r.Deviation
	}
	pieces := r.Done
	if len(pieces) == 0 || pieces[len(pieces)-1].End <= w.Begin {
		pieces = append(pieces[:len(pieces):len(pieces)], *w)
	}
	const early = 0.3
	unseen := 1 - (w.End-p.Time.Low)/(early*(p.Time.High-p.Time.Low))
	return max(r.scale(pieces), leastDeviation*p.Scales.Amplitude*unseen)
}

// target returns the error that a piece may make, in the units of the unknown.
func (r *run) target(w *piece) float64 {
	span := r.problem.Time.High - r.problem.Time.Low
	allowed, part := r.accuracy*r.deviation(w), (w.End-w.Begin)/span
	if part == 1 {
		return allowed / (1 + r.accuracy)
	}
	allowed *= r.fade(w)
	if r.placed {
		allowed *= placedShare
	}
	allowed *= r.Strictness / min(mostAmplified, math.Exp(r.survey.Growth*(r.problem.Time.High-w.End)/2))
	spare := 1.0
	if n := len(r.Done); n > 0 {
		spare -= r.Done[n-1].Figures.Error / allowed
	}
	allowed *= max(leastShare, sharing*math.Sqrt(part), spareShare*spare)
	if i := r.earlier(w.Begin); i >= 0 { // a piece that was well within its target must still improve
		const further = 10
		allowed = max(allowed/further, min(allowed, r.Tightening*r.Best[i].Figures.Own))
	}
	if n := len(r.Done); n > 0 && r.Done[n-1].End <= w.Begin && r.obstacle(r.Done) != "" {
		allowed = max(allowed, carriedShare*math.Sqrt(part)*r.Done[n-1].Figures.Error)
	}
	return allowed
}

// fade returns the factor by which a piece's error is expected to fade over the span.
func (r *run) fade(w *piece) float64 {
	age, sudden := r.schedule.age(w.Begin)
	if !sudden {
		return 1
	}
	power := fading
	if r.faint(w.Begin) && !r.placed {
		power = faintFading
	}
	return math.Pow((r.problem.Time.High-r.problem.Time.Low)/(age+w.End-w.Begin), power)
}

// faint reports that the last sudden change before t is one that training found, with no jump in the data.
func (r *run) faint(t float64) bool {
	age, _ := r.schedule.age(t)
	return slices.ContainsFunc(r.Sudden, func(change float64) bool { return t-change == age })
}

// earlier returns the piece of the best finished pass that covers the time just after t, or -1.
func (r *run) earlier(t float64) int {
	return slices.IndexFunc(r.Best, func(old piece) bool { return old.End > t })
}

// overall returns the error estimate of a whole solution.
func (r *run) overall(pieces []piece) float64 {
	// The true solution's deviation may be less than this one's by as much as the error.
	const leastPart = 0.2
	err, scale := rms(pieces, func(w piece) float64 { return w.Figures.Error }), r.scale(pieces)
	// Far outside its range the linearised error may be any size, while both solutions stay bounded.
	const useless = 20
	bound := useless * max(1, scale/(leastPart*r.problem.Scales.Amplitude))
	estimate := err / max(scale-err, leastPart*scale)
	if estimate > 1 { // a solution that has diverged is no guide to the true one's deviation; the data are
		estimate = max(estimate, scale/(leastPart*r.problem.Scales.Amplitude))
	}
	return min(estimate, bound)
}

// rms returns the root mean square over time of a figure of the pieces.
func rms(pieces []piece, figure func(piece) float64) float64 {
	sum := 0.0
	for _, w := range pieces {
		sum += (w.End - w.Begin) * figure(w) * figure(w)
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return math.Sqrt(sum / (pieces[len(pieces)-1].End - pieces[0].Begin))
}

// obstacle returns the limit of the piece that most exceeds the tolerance by itself, if any does.
func (r *run) obstacle(pieces []piece) (limit string) {
	worst := r.accuracy
	for _, w := range pieces {
		own := w.Figures.Own / w.Deviation / r.fade(&w)
		if w.Limit != "" && (own > worst || w.Limit == limitIterations && limit == "") {
			worst, limit = max(worst, own), w.Limit
		}
		if limit == "" && w.Figures.Error/r.fade(&w) > trusted*w.Deviation {
			break // earlier errors have grown this large, and what fails from here on is their doing
		}
	}
	return limit
}

// tighten sets the budget of the next pass from how far this one overshot what it aimed at.
func (r *run) tighten(pieces []piece) {
	const aim, least, most = 0.5, 0.7, 1e-3
	overshoot := rms(pieces, func(w piece) float64 { return w.Figures.Error / w.Deviation }) / r.accuracy
	r.Tightening = max(most, min(least, aim/overshoot))
	r.Strictness *= r.Tightening
	r.Deviation = r.scale(pieces)
}

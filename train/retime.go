package train

import (
	"fmt"
	"math"
	"slices"
)

const (
	// A slab that reaches the end of its stretch of time takes up to manyStages stages before it is cut, and
	// a given slab up to mostStages.
	manyStages, mostStages = 14, 32
	// Beyond manyUnits placed units, shorter slabs are cheaper than more stages or more units.
	manyUnits = 90
	// shortest is the least length of a piece, as a fraction of the span.
	shortest = 1e-12
	// mostFutile is how many cuts may fail to lower the error in time before it is put down to noise.
	mostFutile = 3
	// mostWindowSlabs bounds the slabs in a window.
	mostWindowSlabs = 64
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
	case !r.canShorten() || whole && r.canAddStages(manyStages+1-more) && (!r.placed || next.Width <= manyUnits):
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

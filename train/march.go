package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"pinn/train/optimizer"
)

const (
	// The damping, as a fraction of the diagonal, for random weights; at least, after a change of shape or of slab.
	coldDamping, warmDamping = 1e-1, 1e-9
	// Progress is judged over rounds of this many iterations.
	lmRound, lbfgsRound, adamRound = 6, 200, 2000
	mostPasses                     = 5
	// A run that is out of time covers the rest of the span with pieces of hurriedSteps iterations.
	hurriedSteps = 4
)

// open starts the next piece.
func (r *run) open() error {
	p := r.problem
	w := piece{Shape: r.firstShape(), Begin: p.Time.Low}
	w.Figures.Mean, w.Figures.Variance = p.Scales.Offset, p.Scales.Amplitude*p.Scales.Amplitude/4
	var guide *piece
	damping, step := coldDamping, math.Inf(1)
	if !p.Linear && r.settings.Network.Time == Stages {
		step = 1 / p.Scales.Rate // Newton's method needs a near guess
	}
	if len(r.Done) > 0 {
		guide, damping = &r.Done[len(r.Done)-1], r.Work.LM.Damping
		w.Shape, w.Begin, w.Figures, step = guide.Shape, guide.End, guide.Figures, r.nextStep(guide)
		if inSpace := guide.Figures.Own - guide.Figures.Truncation; w.Layout == spread && inSpace < r.target(guide)/refining {
			w.Width = max(r.firstShape().Width, int(float64(w.Width)/spreading))
		}
		w.Coarseness = min(1, w.Coarseness*max(1, min(refining, r.target(guide)/guide.Figures.Own/2)))
	}
	w.End = r.schedule.end(w.Begin, step)
	if r.hurry != nil && r.schedule.pieces == nil && guide != nil {
		w.End = r.schedule.hurriedEnd(w.Begin, w.End)
		if len(guide.Trial.Network.Theta) > smallTangent {
			w.Shape = r.firstShape()
		}
	} else if i := r.earlier(w.Begin); i >= 0 && r.Best[i].Layout == free {
		// A later pass goes on from the networks of the best one.
		if w.End = r.Best[i].End; r.Best[i].Begin == w.Begin {
			guide, w.Shape, damping = &r.Best[i], r.Best[i].Shape, warmDamping
		}
	}
	if err := r.build(&w, guide); err != nil {
		return err
	}
	r.Work = &work{Piece: w, LM: optimizer.LM{Damping: damping}, Adam: optimizer.Adam{Rate: r.settings.Train.LearningRate}}
	r.restart()
	r.allow()
	return nil
}

// nextStep returns the length that the slab after w can have, to judge by w's truncation error.
func (r *run) nextStep(w *piece) float64 {
	k := w.End - w.Begin
	if !w.Trial.Staged() || r.settings.Train.Tolerance == 0 || w.Limit != "" {
		return r.schedule.growth * k
	}
	// The estimate's truncation holds some of the error in space, and the tail is only about the same size as it.
	const aim, mostGrowth, tailFactor = 0.5 * timeShare, 3, 2
	truncation := w.Figures.Truncation
	if truncation < w.Figures.Own/3 {
		truncation = min(truncation, tailFactor*w.Tail)
	}
	factor := min(mostGrowth, math.Pow(aim*r.target(w)/truncation, 1/float64(w.Stages+1)))
	if age, sudden := r.schedule.age(w.Begin); r.schedule.restarts(w.Begin) {
		factor = 2
	} else if r.Work.Halved > 0 {
		factor = min(factor, 1)
	} else if sudden && k > age/10 {
		factor *= (age + k) / age // a diffusing layer looks the same at every age
	} else if w.End == r.schedule.after(r.schedule.breaks, w.Begin) {
		factor = max(factor, 1)
	}
	return k * max(factor, 0.5)
}

// restart forgets the progress of the piece in training, whose shape is new.
func (r *run) restart() {
	k := r.Work
	k.Glanced, k.Floor, k.Reviewed, k.Judged = math.MaxFloat64, 0, k.Spent, false
	k.Linear = k.Piece.Layout != free
	k.Trend = trend{Length: map[string]int{LM: lmRound, LBFGS: lbfgsRound, Adam: adamRound}[r.settings.Train.Optimizer]}
	k.LM.Damping = max(k.LM.Damping, warmDamping)
	k.Adam.Steps, k.Adam.Mean, k.Adam.Square = 0, nil, nil
	if k.Linear {
		k.Trend.Length, k.LastLayer = 1, r.lastLayerOf(k.Piece.Trial)
	}
}

// allow gives the piece in training its share of the iterations that are left.
func (r *run) allow() {
	k, t := r.Work, r.settings.Train
	k.Allowance = -1
	if t.Iterations > 0 {
		pieces := 1 + r.schedule.remaining(k.Piece.End, r.schedule.growth*(k.Piece.End-k.Piece.Begin))
		k.Allowance = (max(0, t.Iterations-r.Iteration) + k.Spent + pieces - 1) / pieces
	}
	if r.hurry != nil && k.Allowance != 0 {
		k.Allowance = min(hurriedSteps, cmp.Or(max(0, k.Allowance), hurriedSteps))
	}
	if t.Schedule == Cosine {
		if k.Adam.Decay = k.Allowance; k.Allowance < 0 {
			k.Adam.Decay = adamRound
		}
	}
}

// advance files the settled piece and opens the next, or the next pass. When the run is over it returns the
// pieces of the answer, and leaves the state as it was.
func (r *run) advance() (answer []piece, err error) {
	w := r.Work.Piece
	w.Deviation = r.deviation(&w)
	done := append(slices.Clip(r.Done), w)
	if w.End < r.problem.Time.High {
		r.Done, r.Carry = done, r.Work.Carry
	} else {
		estimate, best := r.overall(done), math.Inf(1)
		if r.Best != nil {
			best = r.overall(r.Best)
		}
		const progress = 0.8
		if r.settings.Train.Tolerance == 0 || estimate <= r.accuracy || r.hurry != nil ||
			r.Pass+1 >= mostPasses || !(estimate < progress*best) || r.obstacle(done) != "" {
			if best < estimate {
				return r.Best, nil
			}
			return done, nil
		}
		r.tighten(done)
		r.Pass, r.Best, r.Done, r.Carry = r.Pass+1, done, nil, nil
		r.event = fmt.Sprintf("the errors add up to %.1e: solving again, more strictly", estimate)
	}
	if err := r.open(); err != nil {
		return nil, err
	}
	return nil, r.prepare()
}

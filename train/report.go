package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"pinn/solution"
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

// record adds the last iteration to the history, which it thins evenly as the run grows.
func (r *run) record() {
	stride := 1
	for r.Iteration > stride*historyLength {
		stride *= 2
	}
	if r.Iteration%stride != 0 {
		return
	}
	if len(r.History) == historyLength {
		r.History = slices.DeleteFunc(r.History, func(h Record) bool { return h.Iteration%stride != 0 })
	}
	r.History = append(r.History, Record{r.Iteration, r.Seconds + r.elapsed(), r.problem.Clock(r.Work.Piece.End), r.system.Shares()})
}

func (r *run) progress() Progress {
	w, time := &r.Work.Piece, r.problem.Time
	now := Progress{Iteration: r.Iteration, Loss: w.Loss, Time: r.problem.Clock(w.End), Event: r.event}
	if t := r.settings.Train; t.Iterations > 0 {
		now.Fraction = float64(r.Iteration) / float64(t.Iterations)
	} else if w.Loss > 0 {
		digits := max(0, min(1, math.Log(w.Loss)/(2*math.Log(t.Tolerance))))
		now.Fraction = (w.Begin - time.Low + digits*(w.End-w.Begin)) / (time.High - time.Low)
	}
	return now
}

// inUse returns the settings with every choice filled in from the pieces.
func (r *run) inUse(pieces []piece) Settings {
	s, last := r.settings, pieces[len(pieces)-1]
	m := &s.Method
	m.Initial, m.Boundary = r.initial, r.boundary
	m.Points, _ = r.points(&last, len(last.Trial.Network.Theta))
	s.Network.Width, s.Network.Depth, s.Network.Activation = last.Width, last.Depth, last.Trial.Network.Activation.String()
	if m.Sampler == "" {
		if m.Sampler = Sobol; r.density(&last) != nil {
			m.Sampler = Adaptive
		}
	}
	if r.initial == L2 || r.initial == H1 {
		m.ICWeight = cmp.Or(m.ICWeight, r.penaltyWeight())
	}
	if s.Network.Time == Input {
		m.Windows = cmp.Or(m.Windows, len(pieces))
	}
	if m.Residual == Continuous {
		return s
	}
	m.Tableau = Tableau{r.tableau(last.Stages)}
	if m.Slabs.IsZero() {
		for _, w := range pieces {
			for _, end := range r.slabEdges(&w)[1:] {
				m.Slabs.Ends = append(m.Slabs.Ends, r.problem.Clock(end))
			}
		}
		time, n := r.problem.Time, len(m.Slabs.Ends)
		if slices.Equal(m.Slabs.Ends, equalParts(time.Low, time.High, n)[1:]) {
			m.Slabs = Slabs{Count: n}
		}
	}
	return s
}

// finish saves and describes the answer.
func (r *run) finish(pieces []piece, o Options) (*Result, error) {
	estimate, t := r.overall(pieces), r.settings.Train
	result := &Result{Solution: &solution.Solution{Problem: r.problem, Pieces: trials(pieces)}, History: r.History, deviation: r.scale(pieces)}
	summary := Summary{Iterations: r.Iteration, Settings: r.inUse(pieces), ErrorEstimate: Figure(estimate),
		Tolerance: t.Tolerance, Converged: t.Tolerance > 0 && estimate <= min(t.Tolerance, trusted)}
	for _, w := range pieces {
		summary.Loss += Figure(w.Loss * (w.End - w.Begin) / (r.problem.Time.High - r.problem.Time.Low))
		summary.Parameters = max(summary.Parameters, len(w.Trial.Network.Theta))
	}
	if summary.Missed() {
		limit := r.obstacle(pieces)
		for _, w := range pieces {
			limit = cmp.Or(limit, w.Limit)
		}
		if estimate <= finest {
			limit = limitRounding
		} else if r.hurry != nil {
			limit = limitTime
		}
		summary.Advice = fmt.Sprintf("tolerance %g missed, with an estimated error of %.2g: %s", t.Tolerance, estimate, cmp.Or(limit, limitGrowth))
	}
	if err := r.save(o.Save, pieces); err != nil {
		return nil, err
	}
	if r.problem.Exact.Valid() {
		whole, final, err := result.Solution.RelativeL2(o.Threads)
		if err != nil {
			return nil, err
		}
		summary.RelL2, summary.FinalRelL2 = (*Figure)(&whole), (*Figure)(&final)
	}
	summary.Seconds = r.Seconds + r.elapsed()
	result.Summary = summary
	return result, nil
}

// trusted is the largest estimate that counts as converged: the linearised equation says little beyond it.
const trusted = 0.05

package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"pinn/loss"
	"pinn/solution"
	"pinn/train/internal/pass"
)

// historyLength bounds the history, which keeps every other record whenever it is full.
const historyLength = 4096

func (r *run) elapsed() float64 { return time.Since(r.started).Seconds() }

// Left implements [pass.Monitor].
func (r *run) Left() (iterations int, seconds float64) {
	t := r.settings.Train
	return cmp.Or(t.Iterations, math.MaxInt) - r.Iteration, cmp.Or(t.TimeLimit, math.Inf(1)) - r.elapsed()
}

// Event implements [pass.Monitor].
func (r *run) Event(format string, args ...any) { r.event = fmt.Sprintf(format, args...) }

// Iterated implements [pass.Monitor].
func (r *run) Iterated(end float64, shares loss.Shares) {
	p, t := r.problem, r.settings.Train
	r.Iteration++
	stride := 1
	for r.Iteration > stride*historyLength {
		stride *= 2
	}
	if r.Iteration%stride == 0 {
		if len(r.History) == historyLength {
			r.History = slices.DeleteFunc(r.History, func(h Record) bool { return h.Iteration%stride != 0 })
		}
		r.History = append(r.History, Record{r.Iteration, r.Seconds + r.elapsed(), p.Clock(end), shares})
	}
	if r.unsaved && r.solver.Quick() {
		_ = r.saveIfDue() // the next save reports what is wrong
	}
	if r.options.Progress == nil {
		return
	}
	now := Progress{Iteration: r.Iteration, Loss: shares.Total(), Time: p.Clock(end), Event: r.event, Fraction: (end - p.Time.Low) / p.Span()}
	if r.event = ""; t.Iterations > 0 {
		now.Fraction = float64(r.Iteration) / float64(t.Iterations)
	} else if end == p.Time.High {
		now.Fraction = max(0, min(1, math.Log(now.Loss)/(2*math.Log(t.Tolerance))))
	}
	r.options.Progress(now)
}

// inUse returns the settings with every choice filled in.
func (r *run) inUse(sizes pass.Sizes) Settings {
	p, s := r.problem, r.settings
	m := &s.Method
	s.Network = Network{sizes.Patches, sizes.Width, sizes.Depth, sizes.Activation, s.Network.Time}
	if m.Points, m.Windows = sizes.Points, sizes.Windows; p.Steady {
		s.Network.Time = ""
	}
	if m.Residual == Continuous || p.Steady {
		return s
	}
	if m.Tableau = (Tableau{sizes.Tableau}); !m.Slabs.IsZero() {
		return s
	}
	if n := len(sizes.Edges) - 1; slices.Equal(sizes.Edges, pass.EqualParts(p.Time.Low, p.Time.High, n)) {
		m.Slabs.Count = n
		return s
	}
	for _, end := range sizes.Edges[1:] {
		m.Slabs.Ends = append(m.Slabs.Ends, p.Clock(end))
	}
	return s
}

// solution returns the best that there is. An answer is judged only once it is whole.
func (r *run) solution() *solution.Solution {
	pieces := r.best
	switch {
	case pieces != nil:
	case r.inherited != nil && r.inherited.Pieces[len(r.inherited.Pieces)-1].End >= pass.Reach(r.problem, r.partial):
		return r.inherited
	default:
		if pieces = r.partial; len(pieces) == 0 {
			pieces = []pass.Piece{r.solver.Draft()}
		}
		return &solution.Solution{Problem: r.problem, Pieces: pass.Functions(pieces), Verdict: solution.Verdict{Tolerance: r.settings.Train.Tolerance}}
	}
	m := r.measure(pieces)
	return &solution.Solution{Problem: r.problem, Pieces: pass.Functions(pieces), Verdict: solution.Verdict{
		Judged: true, Estimate: m.rms, Tolerance: r.settings.Train.Tolerance, Converged: r.tolerance() > 0 && m.excess(r.tolerance()) <= 1}}
}

// finish saves and describes the answer.
func (r *run) finish() (*Result, error) {
	p, m, s := r.problem, r.measure(r.best), r.solution()
	if m.err != nil {
		return nil, m.err
	}
	summary := Summary{Iterations: r.Iteration, Settings: r.inUse(r.solver.Last(r.best)), ErrorEstimate: Figure(m.rms),
		MaxErrorEstimate: Figure(m.figures[0].Largest), Tolerance: s.Verdict.Tolerance, Converged: s.Verdict.Converged}
	for _, w := range r.best {
		summary.Loss, summary.Parameters = summary.Loss+Figure(w.Loss*w.Length()/p.Span()), max(summary.Parameters, len(w.Weights()))
	}
	if len(p.Named()) > 1 {
		summary.Unknowns = map[string]Estimates{}
	}
	for of, u := range p.Named() {
		if summary.Unknowns != nil {
			summary.Unknowns[u.Name] = Estimates{Figure(m.each[of]), Figure(m.figures[of].Largest)}
		}
		if u.Floats {
			summary.Warnings = append(summary.Warnings, fmt.Sprintf("nothing fixes the level of %s, so it is given a mean of zero", u.Name))
		}
	}
	for i, o := range m.outputs {
		if summary.Outputs == nil {
			summary.Outputs = map[string]Output{}
		}
		summary.Outputs[p.Outputs[i].Name] = o.Output
	}
	if summary.Missed() {
		summary.Advice = r.advice(m)
	} else if warning := s.Warning(); warning != "" {
		summary.Warnings = append(summary.Warnings, warning+"; raise train.iterations")
	}
	if err := r.save(); err != nil {
		return nil, err
	}
	whole, final, known, err := s.RelativeL2(r.options.Threads)
	if known {
		summary.RelL2, summary.FinalRelL2 = (*Figure)(&whole), (*Figure)(&final)
	}
	summary.Seconds = r.Seconds + r.elapsed()
	return &Result{Solution: s, Summary: summary, History: r.History, measure: m}, err
}

// advice says by how much the tolerance was missed, and what would help.
func (r *run) advice(m measure) string {
	limit := cmp.Or(r.limit, r.Limit)
	switch {
	case r.Limit != "" && r.Limit != pass.Capacity && m.rms > solution.Trusted && r.limit == pass.Time:
		limit = r.Limit // more time would not have helped
	case limit == pass.Time && r.problem.MayShock:
		limit = pass.Limit(fmt.Sprintf("the time ran out, as it does if the solution steepens to a shock; add a little viscosity, such as a small multiple of lap(%s), or raise train.time_limit", r.problem.Unknowns[0].Name))
	case limit != "":
	case r.Lost > 0:
		limit = pass.Limit(fmt.Sprintf("errors grow as large as the solution by t = %.6g; check that it does not blow up there, or shorten domain.t", r.problem.Clock(r.problem.Time.Low+r.Lost)))
	case m.rms < pass.RoundingLevel:
		limit = pass.Rounding
	case r.problem.Steady && (r.Checks.Refuted || m.rms > shortStep*r.Goal.RMS):
		limit = pass.Sensitive
	case growth(r.best) > 1 || r.Checks.Refuted || m.rms > shortStep*r.Goal.RMS:
		limit = pass.Growth
	default:
		limit = pass.Capacity
	}
	missed := fmt.Sprintf("an estimated error of %.2g", m.rms)
	if max(m.rms, m.largest/largestShare) <= r.tolerance() {
		worst := slices.IndexFunc(m.outputs, func(o judgedOutput) bool { return o.excess*r.tolerance() == m.byOutputs })
		if r.Stalls > 0 && m.byOutputs > leastStep*r.tolerance() && r.limit != pass.Iterations {
			limit = "it does not settle as the solution gets closer, so it may have no finite value, like a slope at a singular corner, or a level that is only just reached; " +
				"take it a little further off, or over a part, or raise its within"
		}
		return fmt.Sprintf("the output %s has an estimated error of %.2g, where %.2g is allowed: %s", r.problem.Outputs[worst].Name, m.outputs[worst].worst, m.outputs[worst].allowed, limit)
	} else if m.rms <= r.tolerance() {
		missed = fmt.Sprintf("a largest error estimated at %.3g of the range, where %.3g is allowed", m.largest, largestShare*r.tolerance())
	}
	return fmt.Sprintf("tolerance %g missed, with %s: %s", r.settings.Train.Tolerance, missed, limit)
}

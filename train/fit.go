package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pinn/internal/input"
	"pinn/internal/team"
	"pinn/problem"
	"pinn/solution"
	"pinn/train/internal/fit"
	"pinn/train/internal/onenet"
	"pinn/train/internal/pass"
	"pinn/train/internal/patchwise"
)

// A fit solves the equation afresh for each trial of the constants, and never shows the network the
// measurements. So the network cannot bend the equation toward the noise, and the answer is the
// least-squares one.
type fitter struct {
	ctx     context.Context
	problem *problem.Problem
	// given are the user's settings, and resolved those with the defaults.
	given, resolved  Settings
	options          Options
	team             *team.Team
	started, written time.Time

	// saved is the state at the last step; the live one goes on counting iterations.
	saved fitState
	fitState
	latest *Result // at the saved values
	// curtailed reports that the budget has refused a solve that the search could do without.
	curtailed bool
}

// fitState is where a fit stands between two steps. Its names are part of the checkpoint format.
type fitState struct {
	Settings   string
	Search     fit.State
	Iterations int
	Seconds    float64
	History    []Record
}

// A solve may make the share solveShare of the error allowed. The rest is for the step that the search leaves untaken, times
// slackMargin, as constants may matter more elsewhere than where the measurements are.
const solveShare, slackMargin = 0.5, 2

// Solves that the search can do without leave the share reserve of the time limit to the others. One of under cheap flops
// takes a fraction of a second.
const reserve, cheap = 0.4, 1e9

var errSpent = errors.New("the fit's budget is spent")

func solveFit(ctx context.Context, p *problem.Problem, given Settings, o Options, t *team.Team) (*Result, error) {
	s, err := resolve(p, given)
	if err != nil {
		return nil, err
	}
	f := &fitter{ctx: ctx, problem: p, given: given, resolved: s, options: o, team: t, started: time.Now()}
	if err := f.begin(); err != nil {
		return nil, err
	}
	answer, err := fit.Search{Fit: p.Fit, Model: f.predict, Tolerance: cmp.Or(s.Train.Tolerance, defaultTolerance)}.Run(f.Search)
	// The search passes on ErrInvalid only where it needed what an optional solve had no time for.
	if err != nil && (f.latest == nil || !errors.Is(err, errSpent) && !errors.Is(err, fit.ErrInvalid)) {
		if ctx.Err() != nil && f.latest != nil {
			err = cmp.Or(f.save(f.latest.Solution), ctx.Err())
		}
		return nil, err
	}
	return f.report(answer, err != nil)
}

// begin starts from the guesses, or from a checkpoint.
func (f *fitter) begin() (err error) {
	from, settings := f.options.Resume, identify(f.resolved)
	switch {
	case from == nil:
		f.Settings = settings
	case from.Problem.Fingerprint() != f.problem.Fingerprint():
		return errChangedProblem(f.problem)
	case from.Format == 1:
		var old state
		old, err = firstFormatState(from.Training, settings)
		f.fitState = fitState{Settings: old.Settings, Iterations: old.Iteration, Seconds: old.Seconds, History: old.History}
		for _, c := range from.Problem.Fit.Constants {
			f.Search.Values = append(f.Search.Values, c.Value)
		}
	default:
		f.fitState, err = pass.Decode[fitState](from.Training)
	}
	if n := len(f.problem.Fit.Constants); err == nil && (len(f.Search.Values) > n || len(f.Search.Widths) > n) {
		return pass.ErrNoState
	} else if f.saved = f.fitState; err == nil && f.Settings != settings {
		return errChangedSettings(f.problem)
	}
	return err
}

// solve solves the problem with the given constants, within what is left of the fit's budget.
func (f *fitter) solve(values []float64, e fit.Effort) (*run, *Result, error) {
	named, first := map[string]float64{}, f.latest == nil
	for i, c := range f.problem.Fit.Constants {
		named[c.Name] = values[i]
	}
	p, err := f.problem.With(named)
	if input.Is(err) && !first {
		return nil, nil, fit.ErrInvalid
	} else if err != nil {
		return nil, nil, err
	}
	s, limits := f.given, f.resolved.Train
	s.Train.Tolerance, s.Train.Iterations = e.Accuracy*solveShare, max(0, limits.Iterations-f.Iterations)
	s.Train.TimeLimit = cmp.Or(limits.TimeLimit, math.MaxFloat64) - time.Since(f.started).Seconds()
	if e.Optional {
		s.Train.TimeLimit -= reserve * limits.TimeLimit
	}
	spent := map[bool]error{false: errSpent, true: fit.ErrInvalid}[e.Optional]
	if s.Train.TimeLimit <= 0 || s.Train.Iterations == 0 && limits.Iterations > 0 {
		if !first {
			f.curtailed = f.curtailed || e.Optional
			return nil, nil, spent
		}
		s.Train.Iterations, s.Train.TimeLimit = 1, 0
	}
	ctx, giveUp := context.WithCancel(f.ctx)
	defer giveUp()
	var r *run
	o := Options{Threads: f.options.Threads, Progress: func(now Progress) {
		// The cost of one network says more of its accuracy than of the problem.
		if patches, ok := r.solver.(*patchwise.Solver); ok && e.Most != (fit.Cost{}) && (float64(now.Iteration) >= e.Most.Iterations || patches.Flops() > e.Most.Flops) {
			giveUp()
		}
		if now.Iteration, now.Event = now.Iteration+f.Iterations, ""; f.options.Progress != nil {
			f.options.Progress(now)
		}
	}}
	if first {
		o.Save = func(c *solution.Checkpoint) error { return f.save(c.Solution) }
	}
	begun := f.Seconds + time.Since(f.started).Seconds()
	if r, err = newRun(p, s, o, f.team); input.Is(err) && !first {
		return nil, nil, fit.ErrInvalid
	} else if err != nil {
		return nil, nil, err
	}
	r.fieldOnly = e.Accuracy > cmp.Or(limits.Tolerance, defaultTolerance)
	result, err := r.solve(ctx)
	if !first && f.ctx.Err() == nil && (errors.Is(err, onenet.ErrDiverged) || errors.Is(err, context.Canceled)) {
		f.Iterations, err = f.Iterations+r.Iteration, fit.ErrInvalid
	}
	if err != nil {
		return nil, nil, err
	}
	if n := len(result.History); n > 0 { // a line for each solve
		last := result.History[n-1]
		last.Iteration, last.Seconds = last.Iteration+f.Iterations, last.Seconds+begun
		f.History = append(slices.Clip(f.History), last)
	}
	switch f.Iterations += result.Summary.Iterations; {
	case first:
	case r.limit != "":
		err, f.curtailed = spent, f.curtailed || e.Optional
	case r.Hurried:
		err = fit.ErrInvalid
	}
	return r, result, err
}

// predict implements [fit.Search.Model].
func (f *fitter) predict(values []float64, e fit.Effort) (*fit.Prediction, error) {
	r, result, err := f.solve(values, e)
	if err != nil {
		return nil, err
	}
	companions, factor := result.Solution.Companions()
	work := 0.0
	for _, piece := range r.best {
		work += piece.Work
	}
	p := &fit.Prediction{Cost: fit.Cost{Iterations: float64(result.Summary.Iterations), Flops: work}, Cheap: r.solver.Quick() && work < cheap, Missed: !result.Summary.Converged,
		Keep: func(at fit.State) error { return f.step(at, r, result) }}
	if p.Values, err = result.Solution.Readings(f.options.Threads); err == nil {
		p.Errors, err = companions.Readings(f.options.Threads)
	}
	if err != nil {
		return nil, err
	}
	floats.Sub(p.Errors, p.Values)
	floats.Scale(factor, p.Errors)
	for _, s := range r.problem.Fit.Sensors {
		spread := slices.Max(p.Values[s.From:s.To]) - slices.Min(p.Values[s.From:s.To])
		if d, ok := r.problem.DerivativeOf(s.Formula); ok && d.Along == nil {
			spread = r.measure(r.best).scales[d.Of]
		}
		p.Spreads = append(p.Spreads, cmp.Or(spread, floats.Norm(p.Values[s.From:s.To], math.Inf(1)), 1))
		// At a node of the solution a reading is all rounding, which the companion may share.
		const rounding = 1e-12
		for i := s.From; i < s.To; i++ {
			p.Errors[i] += math.Copysign(rounding*spread, p.Errors[i])
		}
	}
	patches, ok := r.solver.(*patchwise.Solver)
	if !ok || r.settings.Method.Boundary == BuiltIn || r.Hurried {
		return p, nil
	}
	if patches.Varies() {
		p.Sensitivities = func() (*mat.Dense, error) {
			timed, cancel := r.deadline(f.ctx, 1, 0)
			defer cancel()
			columns, err := patches.Sensitivities(timed, r.best, e.Accuracy)
			if errors.Is(err, context.DeadlineExceeded) && f.ctx.Err() == nil {
				err = map[bool]error{false: errSpent, true: fit.ErrInvalid}[e.Optional]
			}
			return columns, err
		}
	}
	return p, nil
}

// step keeps the solution at the values that the search has moved to.
func (f *fitter) step(at fit.State, r *run, result *Result) error {
	f.latest, f.Search = result, at
	// A resumed fit solves at these values again, so the stored counts leave that solve out.
	f.saved = f.fitState
	f.saved.Iterations -= result.Summary.Iterations
	f.saved.History = f.History[:max(0, len(f.History)-1)]
	if f.options.Progress != nil {
		f.options.Progress(Progress{Iteration: f.Iterations, Loss: float64(result.Summary.Loss), Event: fmt.Sprintf("constants %.6g", at.Values[:len(f.problem.Fit.Named())])})
	}
	if r.limit != "" {
		return errSpent
	} else if at.Steps > 0 && time.Since(f.written) < saveEvery {
		return nil
	}
	return f.save(result.Solution)
}

// save writes a solution. Until the fit has ended, it does not count as converged.
func (f *fitter) save(s *solution.Solution) error {
	unfinished := *s
	unfinished.Verdict.Tolerance, unfinished.Verdict.Converged = cmp.Or(f.resolved.Train.Tolerance, defaultTolerance), false
	return f.write(&unfinished)
}

// write saves a solution, unless that would replace a finished fit by an unfinished one.
func (f *fitter) write(s *solution.Solution) error {
	from := f.options.Resume
	if f.written = time.Now(); f.options.Save == nil || from != nil && from.Verdict.Converged && !s.Verdict.Converged {
		return nil
	}
	stored := f.saved
	stored.Seconds += time.Since(f.started).Seconds()
	training, err := pass.Encode(stored)
	if err != nil {
		return err
	}
	return f.options.Save(&solution.Checkpoint{Solution: s, Training: training})
}

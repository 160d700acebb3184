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

	"pinn/internal/input"
	"pinn/internal/team"
	"pinn/problem"
	"pinn/solution"
	"pinn/train/regression"
)

// A fit solves the equation afresh for each trial of the constants, and never shows the network the
// measurements. So the network cannot bend the equation toward the noise, and the answer is the
// least-squares one.
type fitter struct {
	ctx      context.Context
	problem  *problem.Problem
	settings Settings
	options  Options
	team     *team.Team
	started  time.Time

	// saved is the state at the last step; the live one goes on counting iterations.
	saved fitState
	fitState
	latest *Result // at the saved values
	solved map[string]*Result
}

// fitState is where a fit stands between two steps. Its names are part of the checkpoint format.
type fitState struct {
	FitIdentity string
	Values      []float64
	Steps       int
	Iterations  int
	Seconds     float64
	History     []Record
}

// Sensitivities are differences of solutions, so a fit solves at least this accurately: on a line, and elsewhere.
const fitAccuracyLine, fitAccuracy = 1e-5, 1e-4

// slackMargin allows for constants that matter more elsewhere than where the measurements are.
const slackMargin = 2

var errSpent = errors.New("the fit's budget is spent")

func fit(ctx context.Context, p *problem.Problem, given Settings, o Options, t *team.Team) (*Result, error) {
	s, err := resolve(p, given)
	if err != nil {
		return nil, err
	}
	f := &fitter{ctx: ctx, problem: p, settings: given, options: o, team: t, started: time.Now(), solved: map[string]*Result{}}
	f.settings.Train.Tolerance, f.settings.Train.TimeLimit = min(fitAccuracy, cmp.Or(s.Train.Tolerance, 1)/2), s.Train.TimeLimit
	if len(p.Space) == 1 {
		f.settings.Train.Tolerance = min(f.settings.Train.Tolerance, fitAccuracyLine)
	}
	if err := f.begin(s); err != nil {
		return nil, err
	}
	search := regression.Search{Data: p.Fit.Values, Model: f.predict, Step: f.step, Start: f.Values, Steps: f.Steps,
		Accuracy: func() (noise, precision float64) {
			deviation := f.latest.deviation
			return max(f.settings.Train.Tolerance, float64(f.latest.Summary.ErrorEstimate)) * deviation, cmp.Or(s.Train.Tolerance, defaultTolerance) * deviation
		}}
	for _, c := range p.Fit.Constants {
		search.Constants = append(search.Constants, regression.Constant{Name: c.Name, Guess: c.Guess, Min: c.Min, Max: c.Max})
	}
	answer, err := search.Run()
	if err != nil && !errors.Is(err, errSpent) {
		if ctx.Err() != nil && f.latest != nil {
			err = cmp.Or(f.save(f.latest.Solution), err)
		}
		return nil, err
	}
	return f.report(s, answer, err != nil)
}

// begin starts from the guesses, or from a checkpoint.
func (f *fitter) begin(s Settings) (err error) {
	identity, _ := identify(f.problem, s)
	if from := f.options.Resume; from == nil {
		f.FitIdentity = identity
		for _, c := range f.problem.Fit.Constants {
			f.Values = append(f.Values, c.Value)
		}
	} else if from.Problem.Fingerprint() != f.problem.Fingerprint() {
		return errChangedProblem(f.problem)
	} else if f.fitState, err = decode[fitState](from.Training); err == nil && f.FitIdentity != identity {
		return errChangedSettings(f.problem)
	}
	f.saved = f.fitState
	return err
}

// predict solves the problem with the given constants, and returns the solution at the measurements.
func (f *fitter) predict(values []float64) ([]float64, error) {
	named := map[string]float64{}
	for i, c := range f.problem.Fit.Constants {
		named[c.Name] = values[i]
	}
	p, err := f.problem.With(named)
	if input.Is(err) {
		return nil, regression.ErrInvalid
	} else if err != nil {
		return nil, err
	}
	s, first := f.settings, len(f.solved) == 0 && f.latest == nil
	s.Train.Iterations -= min(s.Train.Iterations, f.Iterations)
	s.Train.TimeLimit = cmp.Or(s.Train.TimeLimit, math.MaxFloat64) - time.Since(f.started).Seconds()
	if s.Train.TimeLimit <= 0 || s.Train.Iterations == 0 && f.settings.Train.Iterations > 0 {
		if !first {
			return nil, errSpent
		}
		s.Train.Iterations, s.Train.TimeLimit = 1, 0
	}
	o := Options{Threads: f.options.Threads}
	if f.options.Progress != nil {
		o.Progress = func(now Progress) {
			now.Iteration, now.Event = now.Iteration+f.Iterations, ""
			f.options.Progress(now)
		}
	}
	if first {
		o.Save = func(c *solution.Checkpoint) error { return f.save(c.Solution) }
	}
	begun := f.Seconds + time.Since(f.started).Seconds()
	result, err := solve(f.ctx, p, s, o, f.team)
	if errors.Is(err, errDiverged) && !first {
		return nil, regression.ErrInvalid
	} else if err != nil {
		return nil, err
	}
	if n := len(result.History); n > 0 { // a line for each solve
		last := result.History[n-1]
		last.Iteration, last.Seconds = last.Iteration+f.Iterations, last.Seconds+begun
		f.History = append(slices.Clip(f.History), last)
	}
	f.Iterations, f.solved[fmt.Sprint(values)] = f.Iterations+result.Summary.Iterations, result
	e, err := result.Solution.Evaluator([]string{p.Unknown}, f.options.Threads)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	predicted := make([]float64, len(p.Fit.Values))
	return predicted, e.Eval(p.Fit.Points, [][]float64{predicted})
}

// step keeps the solution at the values that the search has moved to.
func (f *fitter) step(values []float64, steps int) error {
	f.latest, f.Values, f.Steps = f.solved[fmt.Sprint(values)], values, steps
	clear(f.solved)
	// A resumed fit solves at these values again, so the stored counts leave that solve out.
	f.saved = f.fitState
	f.saved.Iterations -= f.latest.Summary.Iterations
	f.saved.History = f.History[:max(0, len(f.History)-1)]
	if f.options.Progress != nil {
		f.options.Progress(Progress{Iteration: f.Iterations, Loss: float64(f.latest.Summary.Loss), Event: fmt.Sprintf("constants %.6g", values)})
	}
	return f.save(f.latest.Solution)
}

func (f *fitter) save(s *solution.Solution) error {
	if f.options.Save == nil {
		return nil
	}
	stored := f.saved
	stored.Seconds += time.Since(f.started).Seconds()
	training, err := encode(stored)
	if err != nil {
		return err
	}
	return f.options.Save(&solution.Checkpoint{Solution: s, Training: training})
}

func (f *fitter) report(s Settings, answer regression.Answer, spent bool) (*Result, error) {
	result, t := f.latest, s.Train
	summary, misfit := &result.Summary, Figure(floats.Norm(answer.Residuals, 2)/math.Sqrt(float64(len(answer.Residuals))))
	summary.Iterations, summary.Seconds, result.History = f.Iterations, f.Seconds+time.Since(f.started).Seconds(), f.History
	summary.Settings.Train, summary.Tolerance, summary.Misfit, summary.Warnings = t, t.Tolerance, &misfit, answer.Warnings
	summary.Fitted = map[string]Fitted{}
	for i, c := range f.problem.Fit.Constants {
		summary.Fitted[c.Name] = Fitted{answer.Values[i], Figure(answer.Stderr[i])}
	}
	if skipped := f.problem.Fit.Skipped; skipped > 0 {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("%d rows of the measurements have an empty value and were skipped", skipped))
	}
	summary.ErrorEstimate += Figure(slackMargin * answer.Slack / result.deviation)
	summary.Converged = answer.Converged && float64(summary.ErrorEstimate) <= min(t.Tolerance, trusted)
	switch {
	case !summary.Missed():
		summary.Advice = ""
	case spent:
		summary.Advice = "the fit has not converged; raise train.time_limit or train.iterations (--resume goes on)"
	case !answer.Converged:
		summary.Advice = "the fit has not converged; give fit.constants a nearer guess, or a min and a max"
	}
	return result, nil
}

// Package train turns a problem into a solution that meets a tolerance, or says why it does not.
//
// Training makes passes over the whole span. The first is rough and quick, and each later one aims as much closer as the
// estimate of the best so far calls for. So there is soon a whole answer, and from then on it only gets better.
package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"pinn/internal/team"
	"pinn/model"
	"pinn/problem"
	"pinn/solution"
	"pinn/train/internal/pass"
)

// Solve trains until the tolerance is met, or the settings can do no better: see [Summary.Missed].
// If the context ends first, it saves a checkpoint and returns the context's error.
func Solve(ctx context.Context, p *problem.Problem, s Settings, o Options) (*Result, error) {
	t := team.New(o.Threads)
	defer t.Close()
	if p.Fit != nil {
		return solveFit(ctx, p, s, o, t)
	}
	r, err := newRun(p, s, o, t)
	if err == nil && o.Resume != nil {
		err = r.restore(o.Resume)
	}
	if err != nil {
		return nil, err
	}
	return r.solve(ctx)
}

func (r *run) solve(ctx context.Context) (*Result, error) {
	if err := r.improve(ctx); err != nil {
		return nil, err
	}
	return r.finish()
}

// run is one training.
type run struct {
	problem  *problem.Problem
	settings Settings
	options  Options
	solver   pass.Solver
	team     *team.Team

	state
	// best is the best whole answer, and partial what the pass in hand has reached.
	best, partial []pass.Piece
	// inherited is a solution of checkpoint format 1, which guides the first pass and stands until that has ended.
	inherited *solution.Solution
	// pending returns the state of the pass in hand, if it has offered one since the last checkpoint.
	pending func() ([]byte, error)
	// measured has the measures of answers, by their last trial functions. fieldOnly leaves the outputs out of them, and
	// does without checks.
	measured  map[*model.Trial]measure
	fieldOnly bool
	// members are those that have been solved on their own, and unvouched is why they could not all be.
	members   []member
	unvouched pass.Limit
	// flops is about what the passes have taken.
	flops float64
	// unsaved reports a best answer that no checkpoint holds yet.
	unsaved bool
	// limit is what ended the run short of its tolerance.
	limit          pass.Limit
	started, saved time.Time
	event          string
}

func newRun(p *problem.Problem, given Settings, o Options, t *team.Team) (*run, error) {
	s, err := resolve(p, given)
	if err != nil {
		return nil, err
	}
	r := &run{problem: p, settings: s, options: o, team: t, started: time.Now(), saved: time.Now(), measured: map[*model.Trial]measure{}}
	r.Settings = identify(s)
	r.solver, err = r.newSolver(given, t)
	return r, err
}

// A run that has no whole answer when its time is up takes up to the share overtime more, and graceSeconds, to get one.
const overtime, graceSeconds = 0.04, 0.8

// deadline returns a context that ends at a share of the time limit, and some seconds more.
func (r *run) deadline(ctx context.Context, share, seconds float64) (context.Context, context.CancelFunc) {
	if limit := r.settings.Train.TimeLimit; limit > 0 && limit < math.MaxInt64/2e9 {
		return context.WithDeadline(ctx, r.started.Add(time.Duration((share*limit+seconds)*float64(time.Second))))
	}
	return context.WithCancel(ctx)
}

// improve makes passes until the best answer is good enough, or nothing more can be done.
func (r *run) improve(ctx context.Context) (err error) {
	timed, cancel := r.deadline(ctx, 1, 0)
	defer cancel()
	r.vouch(ctx, false)
	for err == nil && r.limit == "" && r.aim() {
		r.partial, err = r.solver.Pass(timed, r.Goal, r.guide(), r.Pass)
		r.flops += work(r.partial)
		if ctx.Err() != nil {
			break
		}
		switch pieces := r.weigh(r.partial); {
		case r.Goal.Effort > 0 && timed.Err() == nil && (err == nil || errors.Is(err, pass.ErrLost) || errors.As(err, new(pass.Limit))):
			r.Underway, r.Pass, r.pending, err = false, nil, nil, nil
			r.endCheck(pieces)
		case errors.Is(err, pass.Effort) || len(pieces) > 0 && pieces[0].Limit == pass.Effort: // the check has refuted the answer, and starts again with no limit
			r.Pass, r.pending, err = nil, nil, nil
		case err == nil || errors.Is(err, pass.ErrLost):
			r.Underway, r.Pass, r.pending = false, nil, nil
			r.consider(pieces)
			r.vouch(ctx, false)
			err = r.saveIfDue()
		case errors.Is(err, context.DeadlineExceeded):
			r.limit, err = pass.Time, r.freeze()
		case errors.As(err, &r.limit):
			err = r.freeze()
		}
	}
	// A pass of one network that was cut short may already be the better answer.
	if err == nil && (r.best == nil || r.limit == pass.Time && !r.solver.Quick()) {
		err = r.complete(ctx)
	}
	r.vouch(ctx, true)
	if ctx.Err() != nil {
		return cmp.Or(r.saveInHaste(), ctx.Err())
	}
	return err
}

// guide returns the answer that a pass goes on from.
func (r *run) guide() (pieces []pass.Piece) {
	if r.best == nil && r.inherited != nil {
		for _, piece := range r.inherited.Pieces {
			pieces = append(pieces, pass.Piece{Piece: piece})
		}
	} else if !r.Hurried {
		pieces = r.best
	}
	return pieces
}

// complete covers, roughly, what the last pass has left of the span.
func (r *run) complete(ctx context.Context) error {
	grace := graceSeconds
	if r.options.Save != nil {
		grace -= r.savingSeconds()
	}
	late, cancel := r.deadline(ctx, 1+overtime, grace)
	defer cancel()
	goal := r.Goal
	if goal.Persistent = true; r.solver.Quick() {
		goal.RMS, goal.Largest = max(goal.RMS, hurried), max(goal.Largest, largestShare*hurried)
	}
	pieces, err := r.solver.Complete(late, goal, r.partial)
	if err != nil || ctx.Err() != nil {
		return err
	}
	if now := r.measureNew(pieces, goal); r.best == nil || now.excess(1) < r.measure(r.best).excess(1) {
		r.keep(pieces)
		r.Hurried = true
	}
	return nil
}

// keep makes some pieces the best answer.
func (r *run) keep(pieces []pass.Piece) { r.best, r.unsaved = pieces, true }

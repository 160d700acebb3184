// Package train turns a problem into a solution that meets a tolerance, or says why it does not.
//
// The span is solved a piece at a time, each with a network of its own. A piece trains until its error
// estimate is within its share of the tolerance; when it stalls, whatever limits it grows. If the errors
// of the pieces add up to too much, another pass goes over them more strictly.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"pinn/internal/team"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
	"pinn/solution"
	"pinn/train/estimate"
	"pinn/train/optimizer"
	"pinn/train/survey"
)

// Solve trains until the tolerance is met, or the settings can do no better: see [Summary.Missed].
// If the context ends first, it saves a checkpoint and returns the context's error.
func Solve(ctx context.Context, p *problem.Problem, s Settings, o Options) (*Result, error) {
	t := team.New(o.Threads)
	defer t.Close()
	if p.Fit != nil {
		return fit(ctx, p, s, o, t)
	}
	return solve(ctx, p, s, o, t)
}

// run is one training.
type run struct {
	problem  *problem.Problem
	settings Settings
	// accuracy is the tolerance or, without one, what sizes are chosen for.
	accuracy float64
	survey   *survey.Survey
	// initial and boundary are method.initial and method.boundary, chosen if they were not given.
	initial, boundary string
	schedule          *schedule
	// placed reports a network of one layer on a line, whose units are put where the solution bends.
	placed    bool
	team      *team.Team
	estimator estimate.Estimator

	state
	// system is the loss of the piece in training, at the points of the source drawn.
	system *loss.System
	drawn  *sampler.Source
	lbfgs  optimizer.LBFGS

	started time.Time
	// longestTurn, in seconds, is how long the next may take.
	longestTurn float64
	event       string
	// hurry is the stored state from when the time ran out. What follows only completes the span.
	hurry []byte
}

const (
	// Without a tolerance, sizes are chosen for the accuracy that the optimiser usually reaches.
	lmAccuracy, plainAccuracy = 1e-6, 1e-3
	// finest is the accuracy beyond which rounding leaves nothing to aim at.
	finest    = 1e-11
	saveEvery = 3 * time.Second
	// followEvery is the most iterations between two looks at where adaptive points should go.
	followEvery = 100
	// historyLength bounds the history, which keeps every other record whenever it is full.
	historyLength = 4096
)

func newRun(p *problem.Problem, given Settings, t *team.Team) (*run, error) {
	s, err := resolve(p, given)
	if err != nil {
		return nil, err
	}
	r := &run{problem: p, settings: s, accuracy: min(trusted, cmp.Or(s.Train.Tolerance, plainAccuracy)), team: t, started: time.Now()}
	r.estimator = estimate.Estimator{Team: t}
	if s.Train.Optimizer == LM {
		r.accuracy = min(trusted, max(finest, cmp.Or(s.Train.Tolerance, lmAccuracy)))
	}
	if err = r.chooseConditions(); err != nil {
		return nil, err
	}
	const paceSlack, finestPace = 10, 1e-10
	if r.schedule, err = newSchedule(p, s, r.survey, max(finestPace, min(plainAccuracy, paceSlack*r.accuracy))); err != nil {
		return nil, err
	}
	r.estimator.Edges = r.survey.Edges
	r.placed = len(p.Domain.Vars) == 1 && len(p.Domain.Cuts) == 0 && s.Network.Time == Stages && s.Train.Optimizer == LM &&
		s.Network.Depth <= 1 && cmp.Or(s.Network.Activation, "tanh") == "tanh" &&
		(s.Network.Width == 0 || s.Network.Width >= (leastUnits+2*overhang)*(len(r.survey.Segments())-1) && s.Network.Width <= maxUnits)
	if s.Network.Time == Stages && len(r.schedule.pace) > len(p.Breaks)+2 { // the pace is for polynomials of a higher degree than a slab's
		r.schedule.stretch = min(1, float64(r.firstShape().Stages)/survey.PaceStages)
	}
	r.Strictness = 1
	r.Identity, r.Goal = identify(p, s)
	return r, nil
}

func solve(ctx context.Context, p *problem.Problem, s Settings, o Options, t *team.Team) (*Result, error) {
	r, err := newRun(p, s, t)
	if err != nil {
		return nil, err
	}
	if o.Resume != nil {
		err = r.restore(o.Resume)
	} else if err = r.open(); err == nil {
		err = r.prepare()
	}
	if err != nil {
		return nil, err
	}
	for saved := time.Now(); ; {
		if stopped := ctx.Err(); stopped != nil || time.Since(saved) > saveEvery {
			if err := cmp.Or(r.save(o.Save, r.latest()), stopped); err != nil {
				return nil, err
			}
			saved = time.Now()
		}
		begun := time.Now()
		answer, err := r.turn()
		r.longestTurn = max(r.longestTurn, time.Since(begun).Seconds())
		if err != nil {
			return nil, err
		}
		if answer != nil {
			return r.finish(answer, o)
		}
		if o.Progress != nil {
			o.Progress(r.progress())
		}
		r.event = ""
	}
}

// turn makes one decision and, unless that changes the piece, one iteration. It returns the answer once
// there is one.
func (r *run) turn() (answer []piece, err error) {
	if r.hurry == nil && r.outOfTime() {
		if r.hurry, err = r.snapshot(); err != nil || r.Best != nil && !r.Work.Settled {
			return r.Best, err
		}
		k := r.Work
		k.Allowance = k.Spent
		if empty := k.Linear && len(k.Trend.Rounds) == 0; empty && k.Kept != nil {
			k.Settled = true
			return nil, r.revert(limitTime)
		} else if empty {
			k.Allowance++ // its last layer has yet to be solved for
		}
	}
	k := r.Work
	if k.Settled {
		return r.advance()
	}
	if source := r.source(); r.drawn == nil || *r.drawn != source {
		r.system.Draw(source)
		r.drawn = &source
	}
	if r.settings.Method.Sampler == Adaptive && r.settings.Method.Resample != Never && k.Spent >= k.Followed+min(k.Trend.Length, followEvery) {
		r.followMisfit(&k.Piece)
		k.Followed, k.Piece.density = k.Spent, nil
		return nil, r.prepare()
	}
	// Under lm a look at the fresh points costs little beside a step. Other optimisers go by their last step.
	now, system := k.Piece.Loss, r.system
	if r.settings.Train.Optimizer == LM && (k.Spent > k.Reviewed || k.Spent == k.Allowance) || k.Spent == k.Allowance {
		now = system.Residual(nil)
	}
	if err := r.review(now); err != nil || k.Settled || r.system != system {
		return nil, err
	}

	before, after := r.optimizer().Step(system)
	if !(before < math.Inf(1)) {
		return nil, fmt.Errorf("%w at iteration %d, before t = %g: the loss is not finite; %s", errDiverged, r.Iteration, r.problem.Clock(k.Piece.End),
			"lower train.learning_rate under adam, or check that the solution does not blow up or leave the range where the equation is defined")
	}
	k.Trend.note(before, after)
	k.Piece.Loss, k.Judged = after, false
	r.Iteration, k.Spent = r.Iteration+1, k.Spent+1
	r.record()
	return nil, nil
}

func (r *run) optimizer() optimizer.Optimizer {
	switch k := r.Work; {
	case k.Linear:
		return &k.LastLayer
	case r.settings.Train.Optimizer == Adam:
		return &k.Adam
	case r.settings.Train.Optimizer == LBFGS:
		return &r.lbfgs
	default:
		return &k.LM
	}
}

func (r *run) lastLayerOf(t *model.Trial) optimizer.LastLayer {
	l := optimizer.LastLayer{Layer: t.Network.Layers() - 1, Units: t.Network.Output().Cols}
	l.Use(r.team)
	return l
}

var errDiverged = errors.New("training diverged")

// prepare compiles the loss of the piece in training.
func (r *run) prepare() (err error) {
	r.Work.LM.Use(r.team)
	r.Work.LastLayer.Use(r.team)
	r.drawn, r.lbfgs = nil, optimizer.LBFGS{}
	r.system, err = r.objective(&r.Work.Piece)
	return err
}

func (r *run) elapsed() float64 { return time.Since(r.started).Seconds() }

// outOfTime reports that the time limit has come, or is so near that the rest of the span needs what is left.
func (r *run) outOfTime() bool {
	limit := r.settings.Train.TimeLimit
	if r.Best == nil && r.Work.Piece.End < r.problem.Time.High {
		const reserve = 0.05
		limit *= 1 - reserve
	}
	return limit > 0 && r.elapsed()+r.longestTurn > limit
}

func (r *run) snapshot() ([]byte, error) {
	if r.hurry != nil {
		return r.hurry, nil
	}
	stored := r.state
	stored.Seconds += r.elapsed()
	return encode(stored)
}

// latest returns the best pieces that there are.
func (r *run) latest() []piece {
	if r.Best != nil {
		return r.Best
	}
	return append(r.Done[:len(r.Done):len(r.Done)], r.Work.Piece)
}

func (r *run) save(save func(*solution.Checkpoint) error, pieces []piece) error {
	if save == nil {
		return nil
	}
	training, err := r.snapshot()
	if err != nil {
		return err
	}
	return save(&solution.Checkpoint{Solution: &solution.Solution{Problem: r.problem, Pieces: trials(pieces)}, Training: training})
}

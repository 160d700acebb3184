package patchwise

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pinn/internal/geometry"
	"pinn/model"
	"pinn/train/internal/adapt"
	"pinn/train/internal/pass"
)

// state is where a pass stands between two slabs.
type state struct {
	// Length is what the next slab tries, and Before the slab before it.
	Length float64
	Before adapt.Attempt
	Stages int
	// Inherited are the RMS and the largest indicator of the slab before.
	Inherited [2]float64
	// Sudden is the time of the last sudden change.
	Sudden  float64
	Carried carried
	// Retreats counts the times that the pass has gone back. Slabs before WaryUntil start with the trust Wary.
	Retreats        int
	Wary, WaryUntil float64
	// Spent is the share of the goal's mean squared error that the slabs so far have made.
	Spent float64
	// By unknown: what its errors are measured against, the most that that has been, its largest size so far, and the most
	// by which its range has passed its scale.
	Scales, Highest, Peaks, Spreads []float64
}

// snapshot is a pass as checkpoints hold it.
type snapshot struct {
	State  state
	Done   pass.Stored
	Layout *geometry.Layout
}

// A pass offers its state after resumeFlops of work. It then starts afresh from that state, as a resumed pass must, so it
// also waits for the work of resumeFactors factors.
const resumeFlops, resumeFactors = 3e10, 60

// Pass implements [pass.Solver].
func (s *Solver) Pass(ctx context.Context, goal pass.Goal, guide []pass.Piece, from []byte) (_ []pass.Piece, err error) {
	if err = s.sound(ctx, goal); err != nil {
		return nil, err
	}
	s.begin(goal, nil)
	if len(guide) > 0 && guide[0].Patches != nil {
		s.guide = guide
		if s.Problem.Diffuses() { // waves are better off on few patches of a high degree
			s.tree = s.raised(s.region.Rebuild(guide[0].Patches.Layout))
		}
		if s.Length = guide[0].Length(); s.Problem.Steady {
			s.draft = guide[0].Trial
		}
	}
	if from != nil {
		err = s.restore(from)
	}
	if err == nil {
		err = s.march(ctx, true)
	}
	return s.done, err
}

// begin prepares a pass that goes on from some slabs, on the coarsest patches.
func (s *Solver) begin(goal pass.Goal, done []pass.Piece) {
	p, unknowns := s.Problem, len(goal.Scales)
	s.goal, s.guide, s.done, s.draft = goal, nil, slices.Clip(done), nil
	s.state = state{Length: p.Span(), Sudden: p.Time.Low, Scales: slices.Clone(goal.Scales), Highest: slices.Clone(goal.Scales),
		Peaks: make([]float64, unknowns), Spreads: make([]float64, unknowns)}
	s.degree, s.most, s.Stages = s.sizes(goal.RMS)
	s.tree = s.startingTree()
	if !p.Steady && done == nil && s.startsRoughly() {
		s.Length = p.Settling / lastExempt
	}
}

func (s *Solver) restore(from []byte) error {
	stored, err := pass.Decode[snapshot](from)
	if err == nil {
		s.done, err = stored.Done.Restore(s.Frame.Problem)
	}
	if err != nil || stored.Layout == nil || stored.Layout.Check(s.Problem.Domain.Vars) != nil || stored.State.Stages < 1 || stored.State.Stages > mostStages ||
		slices.ContainsFunc([][]float64{stored.State.Scales, stored.State.Highest, stored.State.Peaks, stored.State.Spreads}, func(v []float64) bool { return len(v) != len(s.lift) }) {
		return pass.ErrNoState
	}
	s.state, s.tree = stored.State, s.region.Rebuild(stored.Layout)
	return nil
}

// march solves the slabs that are left. A resumable march offers its state now and then, and heeds the limit on iterations.
func (s *Solver) march(ctx context.Context, resumable bool) error {
	p := s.Problem
	if err := s.useStages(ctx, s.Stages); err != nil {
		return err
	}
	s.work = 0
	var behind []foothold
	for begin := pass.Reach(p, s.done); begin < p.Time.High; begin = pass.Reach(p, s.done) {
		if resumable && s.primal.factor != nil && s.work > max(resumeFlops, resumeFactors*s.primal.factor.Flops) {
			if err := s.offer(ctx); err != nil {
				return err
			}
			behind = nil
		}
		worked, here := s.work, s.foothold()
		piece, err := s.slab(begin, resumable)
		if err != nil {
			return err
		} else if undone := s.retreat(behind, piece); undone > 0 {
			behind = behind[:len(behind)-undone]
			continue
		} else if resumable {
			behind = append(behind[max(0, len(behind)+1-mostRetreats):], here)
		}
		piece.Work = s.work - worked
		if s.done = append(s.done, s.unfoldPiece(piece)); piece.End < p.Time.High && (piece.Lost(s.Highest, s.goal) || piece.Unsolved && s.Edges == nil) {
			return pass.ErrLost
		}
	}
	return nil
}

// offer hands the state to the monitor, and forgets all that it does not hold.
func (s *Solver) offer(ctx context.Context) error {
	now, done := snapshot{State: s.clone(), Layout: s.tree.Layout()}, s.done
	s.tree, s.work = s.region.Rebuild(now.Layout), 0
	return cmp.Or(s.useStages(ctx, s.Stages), s.Monitor.Reached(done, func() ([]byte, error) {
		now.Done = pass.Store(done)
		return pass.Encode(now)
	}))
}

// Complete implements [pass.Solver]. Where even a rough pass fails, it ends with a draft.
func (s *Solver) Complete(ctx context.Context, goal pass.Goal, pieces []pass.Piece) ([]pass.Piece, error) {
	draft := s.draft
	s.begin(goal, pieces)
	if n := len(pieces); n > 0 {
		s.Length = pieces[n-1].Length()
	}
	err := s.march(ctx, false)
	if err == nil || ctx.Err() == nil && !errors.Is(err, pass.ErrLost) && !errors.As(err, new(pass.Limit)) {
		return s.done, err
	}
	s.draft = cmp.Or(draft, s.draft)
	return append(s.done, s.Draft()), nil
}

// Draft implements [pass.Solver]. The last values that there are stand for the rest of the span.
func (s *Solver) Draft() pass.Piece {
	p, last := s.Problem, s.draft
	if n := len(s.done); n > 0 {
		last = s.done[n-1].Trial
	} else if last == nil || !p.Steady {
		last = s.newTrial(s.root.Layout(), []float64{1})
		last.Lift, last.Begin, last.End = s.startFormulas(), p.Time.Low, p.Time.High
	}
	held := last.Retime(last.End, []float64{1})
	held.Begin, held.End = pass.Reach(p, s.done), p.Time.High
	return pass.Unjudged(s.unfold(held))
}

func (s *Solver) startsRoughly() bool {
	p := s.Problem
	return s.exempt(&model.Trial{Begin: p.Time.Low, End: p.Time.Low + p.Settling/2}, 1)(slices.Collect(slices.Chunk(p.Domain.Low, 1))) != nil
}

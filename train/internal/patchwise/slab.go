package patchwise

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"pinn/internal/geometry"
	"pinn/model"
	"pinn/solution"
	"pinn/train/internal/adapt"
	"pinn/train/internal/pass"
)

const (
	// A slab spans a growth by at most e^(mostGrowth·stages). Longer ones damp what the equations amplify.
	mostGrowth = 0.6
	// shortest is the least length of a slab as a share of the time at its end, and narrowest that of a patch's width to
	// the size of its coordinates.
	shortest, narrowest = 1e-13, 1e-11
	// A patch under the share thinnest of the domain is so stiff that the factor's damping would hold it in place.
	thinnest     = 2e-9
	mostAttempts = 60
	mostStages   = 32
	mostRedos    = 2
)

// A refinement is expected to lower the error by at most the factor hope. A solve is at most mostSlack times less exact for that.
const hope, mostSlack = 8.0, 30.0

// attempt is one try at a slab.
type attempt struct {
	begin, end float64
	// limit is the latest end that the data allow, and restarts reports that they have just jumped.
	limit    float64
	restarts bool
	// earlier is the last try that was too long, if any.
	earlier adapt.Attempt

	// count is the number of tries, and cause what has ended them early.
	count int
	cause pass.Limit

	// tree is the last that was not too large, and hid reports that it was cut to follow the data.
	tree *geometry.Tree
	hid  bool

	// slack is the factor by which the next solve may be less exact than is usual, as it is expected to be refined again.
	slack float64
	// failed is the excess in space of the try before, if that was not solved.
	failed float64

	// converged reports that the slab has been solved, and adrift that its companion has not.
	whole             *model.Trial
	converged, adrift bool
	*inspection
	verdict
}

func (a *attempt) length() float64 { return a.end - a.begin }

// slab solves the slab that starts at a time, and judges it.
func (s *Solver) slab(begin float64, counted bool) (piece pass.Piece, err error) {
	a, before := s.propose(begin), s.Carried
	if s.trust = fullTrust; s.Retreats > 0 && begin < s.WaryUntil {
		s.trust = [2]float64{s.Wary, s.Wary}
	}
	if err = s.settle(a, counted, false); err != nil {
		return piece, err
	}
	for redone, over := 0, math.Inf(1); ; redone++ {
		s.Carried = before
		if piece, err = s.accompany(a); err != nil {
			return piece, err
		}
		if redone == mostRedos || a.cause != "" {
			break
		}
		// A shorter slab may save a companion that is further from solved than the slab is allowed to be.
		tries := a.count
		rms, _ := s.allowed(a.begin, a.end)
		shortened := a.adrift && a.converged && s.companion.remaining > rms && s.mayShorten(a) && a.shorten(a.length()/3)
		if !shortened {
			if over = s.calibrate(a, piece, over); over <= 1 {
				break
			}
		}
		if err = s.settle(a, counted, !shortened); err != nil {
			return piece, err
		} else if a.count == tries {
			break
		}
	}
	if err = s.contrast(&piece); err != nil {
		return piece, err
	}
	piece.Limit, piece.Growth, piece.Unsolved = cmp.Or(a.cause, s.blame(a)), a.growth, !a.converged
	s.doubtUnsounded(&piece)
	s.trust = fullTrust // for merging
	s.plan(a)
	s.spend(piece)
	s.companion.advance(piece.Companion)
	if s.primal.advance(a.whole); a.end < s.Problem.Time.High {
		err = s.coarsen(a.whole, a.patches, s.primal.loss.Frozen && !a.hid)
	}
	return piece, err
}

// settle refines a slab until its indicators are good enough, or cannot be helped. One that has been solved is judged anew.
func (s *Solver) settle(a *attempt, counted, solved bool) (err error) {
	if solved {
		a.verdict, err = s.judge(a.inspection)
	}
	for ; err == nil && a.cause == "" && a.count < mostAttempts; solved = true {
		spent := s.goal.Effort > 0 && (s.work > s.goal.Effort || s.Problem.Steady && solved && !a.converged)
		if spent && s.Problem.Steady && solved {
			a.cause = pass.Effort // the last try is still closer than the guide
			return nil
		} else if spent {
			return pass.Effort
		} else if solved {
			if again, err := s.amend(a); err != nil || !again {
				return err
			}
		}
		if left, _ := s.Monitor.Left(); counted && left <= 0 {
			return pass.Iterations
		}
		err = s.prepare(a)
		if a.count++; err == nil {
			err = s.try(a)
		}
	}
	return err
}

// prepare makes the mesh for a try. If that is too large, the slab keeps the last that was not.
func (s *Solver) prepare(a *attempt) (err error) {
	t := s.primal
	for scouted, again := 0, true; again && err == nil; scouted++ {
		s.tree = s.cutAtStrikes(a.end)
		if again, err = false, cmp.Or(t.ctx.Err(), t.use(s.tree)); err == nil && scouted < mostAttempts {
			a.tree = s.tree
			again, err = s.scout(a)
		}
	}
	if a.tree != nil && errors.As(err, &a.cause) {
		s.tree = a.tree
		return t.use(s.tree)
	}
	return err
}

// propose returns the first try at a slab.
func (s *Solver) propose(begin float64) *attempt {
	p := s.Problem
	a := &attempt{slack: 1, begin: begin, restarts: begin == p.Time.Low || slices.Contains(p.Jumps, begin), limit: pass.After(p.Breaks, begin, p.Time.High)}
	if settled := s.lastJump(begin) + p.Settling; !p.Steady && begin < settled && s.startsRoughly() {
		a.limit = min(a.limit, settled)
	}
	if begin == p.Time.Low {
		a.slack = mostSlack
	}
	if a.end = adapt.End(begin, s.Length, a.limit); s.Edges != nil {
		a.end = pass.After(s.Edges, begin, p.Time.High)
	}
	return a
}

// try solves a slab on the present patches, and judges it.
func (s *Solver) try(a *attempt) (err error) {
	t, guess := s.primal, s.draft
	if a.converged {
		guess = a.whole
	}
	if err = t.open(a.begin, a.end, guess); err != nil {
		return err
	}
	for again := true; again; {
		if a.converged, err = t.solve(settled * a.slack); err != nil {
			return err
		}
		a.whole = t.finished(a.restarts)
		if again, err = s.rescale(a.whole, a.converged); err != nil {
			return err
		} else if again {
			continue
		}
		if a.inspection, err = t.inspect(a.whole, true); err != nil {
			return err
		}
		// Newton's method cannot settle below the error of a poor mesh, and need not.
		a.converged = a.converged || t.remaining/t.locally < settled*min(1, slices.Max(a.largest))
		if a.verdict, err = s.judge(a.inspection); err != nil {
			return err
		}
		worst := max(a.space, a.time)
		again = a.converged && a.slack > 1 && worst < max(1, settled*a.slack*2)
		if a.slack = min(max(1, worst/hope), mostSlack); again {
			a.slack = 1
		}
	}
	s.Monitor.Iterated(a.end, t.shares)
	if a.converged && s.Problem.Steady {
		s.draft = a.whole
	}
	return err
}

// amend changes the slab's length, its stages or its patches, if that may lower an error that is too large.
func (s *Solver) amend(a *attempt) (again bool, err error) {
	p, t, length, tree := s.Problem, s.primal, a.length(), s.tree
	mayShorten, inTime := s.mayShorten(a), a.time > 1 && a.time > a.space/2
	// If a shorter slab has not lowered the rows on which Newton's method fails, the patches are at fault.
	crude := !a.converged && a.failed > 0 && a.space > max(1, gained*a.failed)
	if a.failed = a.space; a.converged || crude {
		a.failed = 0
	}
	switch {
	case !mayShorten && !a.converged && !t.jacobian.Coupled && t.plan(true) == nil:
		return true, nil
	case !mayShorten && s.Edges != nil && s.Tableau == nil && a.converged && (inTime || a.hidden > 1) && s.Stages < mostStages && !(a.earlier.Length > 0 && a.time > gained*a.earlier.Excess && a.hidden <= 1):
		a.earlier = adapt.Attempt{Length: length, Excess: a.time}
		return true, s.useStages(t.ctx, min(mostStages, s.Stages+max(2, s.Stages/2)))
	case !mayShorten, crude:
	case !a.converged:
		length /= 4
	case a.growth*length > 1.2*mostGrowth*float64(s.Stages):
		length = mostGrowth * float64(s.Stages) / a.growth
	case a.hidden > 1:
		length, a.limit = s.visibleLength(a)
	case inTime:
		now := adapt.Attempt{Length: length, Excess: a.time}
		length, a.earlier = adapt.Shorter(now, a.earlier, a.whole.Degree(), a.begin == p.Time.Low || slices.Contains(p.Breaks, a.begin)), now
	}
	// An error in time that is far the larger hides what the patches need, and under given slabs it makes that moot.
	const dominant = 30
	shorter := length < a.length()
	if a.space > 1 && !a.unbalanced() && (a.converged || crude || p.Steady || s.Edges != nil) && (a.time < dominant*a.space || !shorter && a.time < dominant*dominant*a.space) {
		s.tree = s.refine(s.culprits(a))
	}
	return a.shorten(length) || s.tree != tree, nil
}

func (s *Solver) mayShorten(a *attempt) bool {
	return s.Edges == nil && !s.Problem.Steady && a.length() > shortest*max(math.Abs(a.end), s.Problem.Span()*1e-6)
}

// shorten gives the slab about the given length, and reports true, if that is less than it has.
func (a *attempt) shorten(length float64) bool {
	before := a.end
	if length >= a.length() {
		return false
	}
	if a.end = adapt.End(a.begin, length, a.limit); a.end >= before { // it has been stretched to the limit again
		a.end = adapt.End(a.begin, (before-a.begin)/2, a.limit)
	}
	return true
}

// plan chooses the length of the slab after one that was accepted.
func (s *Solver) plan(a *attempt) {
	now, planned := adapt.Attempt{Length: a.length(), Excess: a.time}, s.Length
	if a.restarts {
		s.Sudden, s.Before = a.begin, adapt.Attempt{}
	}
	s.Length = adapt.Next(now, s.Before, a.whole.Degree(), a.begin-s.Sudden)
	if a.end == a.limit && a.earlier.Length == 0 { // the slab was cut short by the data, not by its error
		s.Length = max(s.Length, planned)
	}
	s.Length = min(s.Length, mostGrowth*float64(s.Stages)/a.growth)
	s.Before, s.Inherited = now, [2]float64{a.rms(), slices.Max(a.largest)}
}

// unbalanced reports that most of the error is from sources that no solution balances, which refining would only smear.
func (a *attempt) unbalanced() bool {
	return a.leak > a.rms() && a.leak > solution.Trusted/100 && a.converged
}

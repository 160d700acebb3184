package onenet

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/sampler"
	"pinn/train/internal/estimate"
	"pinn/train/internal/pass"
)

const (
	// A glance is taken whenever the loss has fallen by glanceFall.
	glanceFall = 100
	// timeShare of a piece's target may go to truncation in time.
	timeShare = 0.6
	// margin keeps a failed estimate from being repeated at the next iteration.
	margin = 1.15
	// A run is slow if it would need more than patience rounds to reach its target at its present pace.
	patience = 16
	// Under given slabs a piece trains to floorDepth of their truncation error, because the error at a
	// slab's end may be that much smaller than within it; but it grows only while floorSlack above that.
	floorDepth, floorSlack = 1e-5, 1e3
	// Rows at other stage times that are stageGap times training's own are a second sign of truncation.
	stageGap = 6
	// The estimate costs a few lm iterations of the size of its tangent space, which has at most this many
	// parameters unless the last layer alone has more. Only lm can afford the larger.
	smallTangent, largeTangent = 1200, 4500
	// mostEstimateStages bounds the stages that an estimate spends on data that change within a given slab.
	mostEstimateStages = 48
	// Training keeps the focusPoints latest points that searches have found, for each check.
	focusPoints = 64
)

// size returns the root of the loss, in units of the scales.
func (s *Solver) size() float64 {
	return math.Sqrt(s.Work.Loss) * s.relative(func(of int) float64 { return s.Problem.Unknowns[of].Amplitude })
}

// review looks at the piece in training, and decides whether it is finished, must change its shape, or goes on.
func (s *Solver) review() error {
	w := s.Work
	if w.Allowance >= 0 && w.Spent >= w.Allowance {
		return s.settle(pass.Iterations)
	}
	if s.goal.RMS == 0 || s.hurried || w.Spent == w.Reviewed || s.Team.Halted() {
		return nil
	}
	w.Reviewed = w.Spent
	slow := s.slow(w.Shape.Gain * s.size())
	if slow || w.Loss < w.Glanced/glanceFall {
		if retimed, err := s.glance(); retimed || err != nil {
			return err
		}
	}
	switch expected := w.Shape.Gain * s.size(); {
	case !slow && expected > s.aim():
		return nil
	case w.Floor > 0 && (!slow || expected < w.Floor*floorSlack):
		return s.settle(w.Limit)
	}
	return s.decide(slow)
}

// slow reports whether a round has just ended with too little progress toward the aim.
func (s *Solver) slow(expected float64) bool {
	if s.Optimizer == Adam && s.Work.Allowance >= 0 {
		return false // its rate is scheduled over the whole allowance
	}
	pace, known := s.Work.Trend.pace(2)
	return known && pace*patience < math.Log(max(expected/s.aim(), margin))
}

// glance takes the solution's size from the piece in training, and retimes it at once if its polynomial in time is
// plainly too short.
func (s *Solver) glance() (retimed bool, err error) {
	w := s.Work
	seen, err := s.estimator.Glance(s.builder(), s.stream(glanceStream, 0))
	if err != nil || s.Team.Halted() {
		return false, err
	}
	w.Glanced, w.Figures = w.Loss, nil
	decay := 0.0
	for _, g := range seen {
		w.Figures, decay = append(w.Figures, g.Figures), max(decay, g.Decay)
	}
	w.Tail = s.relative(func(of int) float64 { return seen[of].Tail })
	// An error in space shows in the tail too; most of all, a start that the network cannot represent.
	const clear = 3
	credible := w.Tail > max(clear*w.Shape.Gain, 0.5)*s.size() && !s.underdetermined()
	if excess := w.Tail / (timeShare * s.target()); excess > 1 && credible && s.canRetime() {
		return true, s.retime(excess, decay)
	}
	worst, err := s.search()
	s.focus(worst)
	return false, err
}

// search looks for the worst residuals of the piece in training.
func (s *Solver) search() (estimate.Worst, error) {
	w, p := s.Work, s.Problem
	seeds := s.features.seeds(w.Begin, w.End)
	for i, points := range w.Focus {
		seeds[i] = seeds[i].Join(points)
	}
	return s.estimator.Search(s.builder(), seeds, pass.Before(p.Jumps, w.Begin, p.Time.Low), s.stream(searchStream, s.Steps))
}

// focus trains at the points that a search has found too, if their residuals stand out and the points are the solver's to choose.
func (s *Solver) focus(worst estimate.Worst) {
	w := s.Work
	if s.Points > 0 || s.Even || s.Resample <= 0 || s.Team.Halted() || max(worst.Inside, worst.Outside) < estimate.Outstanding*math.Sqrt(w.Loss) {
		return
	}
	w.Focus = append(slices.Clone(w.Focus), make([]sampler.Points, len(worst.Trails)-len(w.Focus))...)
	for i, trail := range worst.Trails {
		all := w.Focus[i].Join(trail)
		w.Focus[i] = estimate.Highest(all, floats.Span(make([]float64, all.Len()+2), 0, 1)[2:], focusPoints)
	}
	w.system = nil
}

// estimate judges the piece in training.
func (s *Solver) estimate() error {
	p, w := s.Problem, s.Work
	job := estimate.Job{Builder: s.builder(), Source: s.stream(estimateStream, s.Steps), Carry: s.Carry, Parameters: smallTangent}
	if s.Optimizer == LM {
		job.Parameters = largeTangent
	}
	if n := len(s.done); n > 0 {
		job.Companion = s.done[n-1].Companion
	}
	intervals := s.schedule.intervals(w.Begin, w.End)
	if intervals > 2 {
		job.Stages = int(min(mostEstimateStages, intervals*usualStages/2))
	}
	report, err := s.estimator.Estimate(job)
	if err != nil {
		return err
	}
	worst, err := s.search()
	if err != nil || s.Team.Halted() {
		return err
	}
	now := &judged{Piece: pass.Piece{Piece: report.Piece, Notes: w.Notes}, Carry: report.Carry}
	now.Figures = nil
	for of, f := range report.Figures {
		amplitude := p.Unknowns[of].Amplitude
		if s.Staged && intervals*usualStages/4 > mostEstimateStages {
			// The slab steps over detail in the data that no estimate in it can see.
			f.Error = max(f.Error, amplitude)
			report.Figures[of].Own, report.Figures[of].Truncation = f.Error, f.Error
		}
		f.Largest = max(f.Largest, amplitude*worst.Largest(f.Own/amplitude))
		now.Figures = append(now.Figures, f.Figures)
	}
	w.Figures, w.Check, w.worst = now.Figures, report.Loss, worst
	w.Own, w.Truncation = s.relative(func(of int) float64 { return report.Figures[of].Own }), s.relative(func(of int) float64 { return report.Figures[of].Truncation })
	if s.Tableau != nil && s.Staged && w.Check > stageGap*stageGap*w.Loss {
		w.Truncation = w.Own // a tableau of low stage order errs within the function's degree too
	}
	now.Excess = w.Own / s.target()
	for of, u := range p.Named() {
		_, span := s.scales(of)
		if largest := u.Amplitude * worst.Largest(report.Figures[of].Own/u.Amplitude); s.goal.RMS > 0 {
			if w.Previous == nil {
				largest = now.Figures[of].Largest
			}
			now.Excess = max(now.Excess, largest/span/s.goal.Largest)
		}
	}
	if w.fresh = now; w.Kept == nil || w.Kept.End != w.End || now.Excess < w.Kept.Excess {
		w.Kept = now
	}
	return nil
}

// underdetermined reports fixed points so few that the network can do anything between them, in time too.
func (s *Solver) underdetermined() bool {
	return s.Resample <= 0 && s.Work.system.Rows() < len(s.Work.Weights())
}

// timeLimited reports whether truncation in time makes most of the last estimate.
func (s *Solver) timeLimited() bool {
	w := s.Work
	if s.underdetermined() {
		return false
	} else if s.Staged {
		return w.Truncation > w.Own/3 && w.Truncation > timeShare*s.target() || w.Truncation > w.Own/5 && w.Check > stageGap*w.Loss && s.Resample > 0
	}
	// The estimate's rows lie between the stage times. On fixed points they would also show overfitting.
	const gap = 30
	return !s.Continuous && w.Check > gap*w.Loss && (s.Resample > 0 || s.Points == 0)
}

// decide estimates the error of the piece in training, and acts on it.
func (s *Solver) decide(slow bool) error {
	w := s.Work
	if err := s.estimate(); err != nil || s.Team.Halted() {
		return err
	}
	size, now := max(s.size(), math.SmallestNonzeroFloat64), w.fresh.Excess*s.target()
	switch {
	case w.fresh.Excess <= 1:
		w.fresh.Shape.Gain = margin * (now - w.Truncation/2) / size // what the next piece can expect
		return s.settle("")
	case w.Floor > 0: // the estimate is of the truncation, and says nothing of the network
		now = w.Shape.Gain * size
	case s.timeLimited() && s.canRetime():
		return s.retime(max(w.Truncation, w.Own/2)/(timeShare*s.target()), 0)
	case s.timeLimited():
		// The slabs are given. Training goes on until their truncation error is all that is left.
		w.Floor, w.Limit = max(timeShare*s.target(), floorDepth*w.Own), pass.Slabs
		return nil
	default:
		w.Shape.Gain, slow = margin*now/size, slow && s.slow(now)
		s.focus(w.worst)
	}
	if !slow {
		return nil
	}
	// On fixed points, only the estimate's own rows can show that the network has fitted those points alone.
	return s.grow(now, s.Resample <= 0 && w.Check > overfitting*overfitting*w.Loss)
}

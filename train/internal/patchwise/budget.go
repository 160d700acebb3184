package patchwise

import (
	"math"
	"slices"

	"pinn/train/internal/pass"
)

// Slabs are refined by their indicators, which are cheap and local. The estimate of a finished slab then shows what
// the indicators were worth. If it is over its budget, the slab is solved again with less trust in them.

var fullTrust = [2]float64{1, 1}

const (
	// A slab may spend at least the share leastBudget of the mean squared error that is left.
	leastBudget = 0.3
	// Trust aims at the share margin of a budget. It stays above leastTrust.
	margin, leastTrust = 0.7, 0.03
	// Solving a slab again can help only if it has made the share worthRedoing of its error itself, and if the
	// last time brought that error down to the share gained.
	worthRedoing, gained = 0.2, 0.85
	// Where earlier errors have been amplified, a new one of the share moot of them makes no difference.
	moot = 3e-4
	// A rougher answer overshoots, so only the share sure of its range is counted on.
	sure = 0.9
)

// mostLargest returns the largest error that the goal allows where it is made, in units of the scales.
func (s *Solver) mostLargest() float64 {
	largest := math.Inf(1)
	for of, scale := range s.goal.Scales {
		largest = min(largest, s.goal.Largest*max(s.goal.Ranges[of]/scale, s.Spreads[of]))
	}
	return largest / s.magnified()
}

// allowed returns the RMS and the largest indicator that a slab may have, in units of the scales.
func (s *Solver) allowed(begin, end float64) (rms, largest float64) {
	p, since := s.Problem, s.lastJump(begin)
	if rms = lasting * s.goal.RMS; p.Diffuses() {
		rms = s.goal.RMS * math.Pow((pass.After(p.Jumps, begin, p.Time.High)-since)/(end-since), fading)
	}
	least := moot * s.Carried.Difference * s.Carried.Factor
	return s.trust[0] * first * max(rms, least), s.trust[1] * first * s.mostLargest() * max(1, least/rms)
}

// shares returns a piece's RMS and largest error as shares of the goal.
func (s *Solver) shares(piece pass.Piece) (shares [2]float64) {
	for of := range s.Problem.Named() {
		f, spare := piece.Figures[of], s.spare()
		shares[0] = max(shares[0], f.Error/s.goal.Scales[of]/s.goal.RMS/spare)
		shares[1] = max(shares[1], f.Largest/(sure*s.goal.Ranges[of])/s.goal.Largest/spare)
	}
	return shares
}

// spend counts an accepted piece's error.
func (s *Solver) spend(piece pass.Piece) {
	s.Spent += math.Pow(s.shares(piece)[0], 2) * piece.Length() / s.Problem.Span()
}

// calibrates reports a pass that may still meet its goal, and is meant to.
func (s *Solver) calibrates() bool {
	return !s.goal.Guessed && !s.goal.Relative && s.goal.Effort == 0 && s.Spent < 1
}

// calibrate sets the trust by a slab's estimate. It returns by what factor that is over its budget, or zero if solving the
// slab again would not help, as when that has just been tried from the given factor.
func (s *Solver) calibrate(a *attempt, piece pass.Piece, before float64) float64 {
	if !s.calibrates() || !a.converged {
		return 0
	}
	part := max(leastBudget, a.length()/(s.Problem.Time.High-a.begin))
	over := s.shares(piece)
	over[0] /= math.Sqrt((1 - s.Spent) * part * s.Problem.Span() / a.length())
	worst := slices.Max(over[:])
	if worst > 1 && (s.Carried.Fresh < worthRedoing || worst > gained*before) {
		return 0
	}
	for i, factor := range over {
		if factor > 1 {
			s.trust[i] = max(leastTrust, s.trust[i]*min(1, a.used[i])*margin/factor)
		}
	}
	return worst
}

package patchwise

import (
	"cmp"
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/kernel"
	"pinn/loss"
	"pinn/train/internal/adapt"
)

func (s *Solver) volume() float64 { return kernel.Sum(s.primal.modes.Volumes) }

// harm returns by what factor some gaps are too large: those along time, or else the others.
func harm(gaps []loss.Gap, inTime bool, rms, largest float64) (excess float64) {
	drift := 0.0
	for _, g := range gaps {
		if (g.Axis == 0) == inTime {
			drift, excess = drift+g.Drift/rms, max(excess, g.Harm/largest)
		}
	}
	return max(excess, drift) / hiddenShare
}

// What may hide gets hiddenShare of the error that is allowed.
const hiddenShare = 0.3

// judgeHidden adds to a verdict what may lie between the points of the slab in hand.
func (s *Solver) judgeHidden(v *verdict) error {
	t := s.primal
	rms, largest := s.allowed(t.trial.Begin, t.trial.End)
	if err := s.watch.Observe(); err != nil {
		return err
	}
	if v.gaps = s.watch.Gaps(t.trial.End); t.previous == nil {
		v.gaps = append(v.gaps, t.startGaps()...)
	}
	// A patch that lies by a jump may have any error.
	if exempt := s.exempt(t.trial, 1)(t.mesh.Interior.X); exempt != nil {
		for i, g := range v.gaps {
			if site := t.mesh.Interior.Sites[g.Patch]; slices.Min(exempt[site.From:site.To]) > 0 && g.InData == 0 && g.Term != startTerm {
				v.gaps[i].Harm = 0
			}
		}
	}
	inSpace := harm(v.gaps, false, rms, math.Inf(1))
	for _, g := range v.gaps {
		if g.Axis == 0 {
			continue
		}
		// Drifts add up as they are, not as squares.
		p, square, local := &v.patches[g.Patch], g.Drift/rms/hiddenShare*inSpace, g.Harm/largest/hiddenShare
		if square > p.Square && square > 1e-3 || local > p.Largest && local > 0.1 {
			p.Hidden, p.Axis, p.At = true, g.Axis-1, g.At
		}
		p.Square, p.Largest = p.Square+square, max(p.Largest, local)
	}
	v.hidden = harm(v.gaps, true, rms, largest)
	return nil
}

// scout cuts a slab or its patches where the data alone call for that, which takes no solve. It reports whether it has.
// Scales that are only guessed may be far too small to judge by.
func (s *Solver) scout(a *attempt) (changed bool, err error) {
	t := s.primal
	if !s.watch.Watches() || s.goal.Guessed || s.Patches > 0 || t.factored > 0 && a.count > 0 {
		return false, nil
	}
	if err = t.open(a.begin, a.end, nil); err == nil && t.factored == 0 {
		t.jacobian.Sigma = t.sigma()
		err = t.loss.Weigh(t.jacobian, s.Scales)
	}
	v := verdict{patches: make([]adapt.Patch, len(t.mesh.Leaves))}
	if err = cmp.Or(err, s.judgeHidden(&v)); err != nil || slices.ContainsFunc(v.gaps, func(g loss.Gap) bool { return g.InData < g.Missed && g.Term != startTerm }) {
		return false, err
	}
	if v.hidden > 1 && s.mayShorten(a) {
		var length float64
		length, a.limit = s.visibleLength(a)
		return a.shorten(length), nil
	}
	if tree := s.tree; adapt.Excess(v.patches) > 1 {
		s.tree, a.hid = s.refine(v.patches), true
		return s.tree != tree, nil
	}
	return false, nil
}

// visibleLength returns about the longest slab in which nothing that matters can hide between its times. If that ends at a
// row of a table, the row is the new limit.
func (s *Solver) visibleLength(a *attempt) (length, limit float64) {
	begin, end, long := a.begin, a.end, a.length()
	rms, largest := s.allowed(begin, end)
	gapsOf := func(length float64) []loss.Gap { return s.watch.Gaps(begin + length) }
	short, tooLong, knot := long, long, false
	for gaps := gapsOf(short); harm(gaps, true, rms, largest) > 1 && short > shortest*math.Abs(end); gaps = gapsOf(short) {
		worst := slices.MaxFunc(gaps, func(a, b loss.Gap) int {
			if a.Axis != 0 || b.Axis == 0 && a.Harm < b.Harm {
				return -1
			}
			return 1
		})
		tooLong, short, knot = short, short*worst.At, worst.At != 0.5
	}
	if knot {
		return short, begin + short
	}
	for range 3 {
		if middle := (short + tooLong) / 2; harm(gapsOf(middle), true, rms, largest) > 1 {
			tooLong = middle
		} else {
			short = middle
		}
	}
	return short, a.limit
}

// startGaps bounds what the starts may do between the points of each patch.
func (t *track) startGaps() (gaps []loss.Gap) {
	if t.startWatch == nil {
		return nil
	}
	hidden := make([]formula.Hidden, len(t.lift))
	for patch, p := range t.mesh.Layout.Patches {
		t.startWatch.Hidden(loss.Sampled(t.mesh.Layout, p.Box, patch), hidden)
		for of, h := range hidden {
			if h.Missed > 0 && t.Problem.Unknowns[of].Evolves {
				gaps = append(gaps, loss.Gap{Hidden: h, Term: startTerm, Site: patch, Formula: of, Patch: patch, Harm: h.Missed / t.Scales[of],
					Drift: h.Missed / t.Scales[of] * t.modes.Volumes[patch] / t.volume()})
			}
		}
	}
	return gaps
}

// startTerm is the term of a gap in the start.
const startTerm = -1

package patchwise

import (
	"math"
	"slices"

	"pinn/internal/geometry"
	"pinn/internal/kernel"
	"pinn/model"
	"pinn/solution"
	"pinn/tableau"
	"pinn/train/internal/pass"
)

// The error is judged by a companion: the same problem, carried through the same slabs on the same patches with two
// degrees fewer, a stage fewer, and other points. Their difference holds all that the equations have done to earlier
// errors, growth and pollution included. It is mostly the companion's error, and the solution's is taken to be smaller
// by as much as its local indicators are.

const (
	// The solution's error is at least leastFactor and at most mostFactor times the difference, and `caution` times what
	// the ratio of the indicators suggests.
	leastFactor, mostFactor, caution = 0.1, 4.0, 2.0
	// pollutionCaution multiplies the pollution, which a companion that is only less rich in degree largely shares.
	pollutionCaution = 2.5
	// The indicators see little of the error along a parameter, so that part of the difference has at least familyFactor.
	familyFactor = 0.4
	// At a point the factor is at most largestFactor: where the two are alike in size, they are seldom alike in sign.
	largestFactor = 1.5
	// At the tip of a singular corner they are alike in sign too, and two degrees gain little.
	tipFactor = 6
	// The error within a slab is at least tailShare of its highest term in time.
	tailShare = 0.7
	// A difference of more than amplified times all the indicators so far raises the factor, up to amplifiedFactor.
	amplified, amplifiedFactor = 3.0, 0.5
	// From a difference of saturated scales on, the solution is taken to be as far off as its companion.
	saturated = 0.6
	// A step that no longer shrinks, and is above stalled, is not rounding: any number of them may be still to come.
	stalled = 1e-8
	// A companion is no judge if its last step is the share adrift of the difference.
	adrift = 0.3
	// A patch's own error is about localShare of its indicator.
	localShare = 0.3
)

// factor returns the solution's error for each unit of its difference from the companion, given their indicators.
// If the errors are in the ratio ρ, that is ρ/(1 − ρ).
func factor(own, companion float64) float64 {
	if own == 0 {
		return leastFactor
	}
	if ratio := own / companion; ratio < 1 {
		return min(mostFactor, max(leastFactor, caution*ratio/(1-ratio)))
	}
	return mostFactor
}

// compare judges a finished slab by its companion.
func (s *Solver) compare(whole, companion *model.Trial, own, other *inspection, converged bool) (pass.Piece, error) {
	t, unknowns := s.primal, len(s.lift)
	piece := pass.Piece{Piece: solution.Piece{Trial: whole, Companion: companion}, Notes: pass.Notes{Figures: make([]pass.Figures, unknowns), Loss: t.shares.Total()}}

	rule := tableau.Radau(len(whole.Nodes))
	if s.Problem.Steady {
		rule = tableau.Radau(1)
	}
	points := t.probes()
	u, err := s.sample(whole.Retime(whole.End, rule.C), points)
	if err != nil {
		return piece, err
	}
	v, err := s.sample(companion.Retime(whole.End, rule.C), points)
	if err != nil {
		return piece, err
	}
	exempt, volumes := s.exempt(whole, 1)(points.Columns), t.mesh.Interior.Weight
	differences, peaks, worst := make([]float64, unknowns), make([]float64, len(t.modes.Volumes)), 0.0
	for of, scale := range s.Scales {
		for level, share := range rule.B {
			for p, patch := range points.Patch {
				d := u[of*len(rule.B)+level][p] - v[of*len(rule.B)+level][p]
				if peaks[patch] = max(peaks[patch], math.Abs(d)/scale); p < len(volumes) {
					differences[of] += share * volumes[p] * d * d / own.volume
				}
			}
		}
		if differences[of] = max(math.Sqrt(differences[of]), scale*min(1, s.companion.remaining)); of < len(s.Problem.Named()) {
			worst = max(worst, differences[of]/scale)
		}
	}
	common, unseen, skipped := s.carry(own, other, worst), tailShare*own.timeRMS, own.skipped()
	s.keepDropped()
	if s.Tableau != nil {
		unseen, skipped = 0, 0
	}
	// What Newton's method has left of its last step is an error too, which a companion that also failed would share.
	unsolved := t.remaining
	if !converged && unsolved > stalled {
		unsolved = max(unsolved, 1)
	}
	unsolved = max(unsolved, s.smeared(own))
	for patch, volume := range t.modes.Volumes {
		// A patch's own ratio holds for as much of the difference as its rows can account for.
		accounted := mostFactor * own.largest[patch] / max(peaks[patch], math.SmallestNonzeroFloat64)
		local := min(largestFactor, max(common, min(accounted, factor(own.largest[patch], other.largest[patch]))))
		if s.atTip(patch, own) {
			local = max(local, tipFactor*min(1, accounted/mostFactor))
		}
		piece.Factors = append(piece.Factors, local)
		for _, scale := range s.Scales {
			piece.Floors = append(piece.Floors, scale*localShare*math.Sqrt(own.squares[patch]/volume))
		}
	}
	missed, err := s.missedValues(whole, rule.C, points, exempt, u)
	if err != nil {
		return piece, err
	}
	for of, scale := range s.Scales {
		f := pass.Figures{Low: math.Inf(1), High: math.Inf(-1)}
		for level, share := range rule.B {
			f.Mean += share * kernel.Dot(volumes, u[of*len(rule.B)+level]) / own.volume
		}
		largest := 0.0
		for level, share := range rule.B {
			a, b := u[of*len(rule.B)+level], v[of*len(rule.B)+level]
			for p, value := range a {
				difference := math.Abs(value - b[p])
				if p < len(volumes) {
					f.Variance += share * volumes[p] * (value - f.Mean) * (value - f.Mean) / own.volume
				}
				if exempt == nil || exempt[p] == 0 {
					f.Low, f.High = min(f.Low, value), max(f.High, value)
					largest = max(largest, piece.Factors[points.Patch[p]]*difference)
				}
			}
		}
		if t.previous == nil && len(s.Problem.Kinks) > 0 { // a kink's layer is at first too thin for either
			largest *= caution
		}
		f.Error = max(common*differences[of], scale*pollutionCaution*s.Carried.Pollution) + scale*(localShare*own.rms()+unseen+own.leak+unsolved+s.Carried.Unstored)
		f.Largest = max(largest, missed[of], scale*own.unseen, scale*skipped) + scale*(localShare*slices.Max(own.largest)+unsolved/t.locally)
		dropped, kept := s.Carried.Dropped, s.Carried.Kept
		f.Error += max(scale*dropped[0], s.Highest[of]*kept[0])
		f.Largest += s.magnified() * max(scale*dropped[1], s.Highest[of]*kept[1])
		piece.Figures[of] = f
	}
	return piece, nil
}

// atTip reports a patch that is tiny along two axes, and whose terms still fall slowly.
func (s *Solver) atTip(patch int, in *inspection) bool {
	const tiny, slowly = 0.02, 0.1
	small := 0
	for axis := range s.Problem.Space {
		if s.primal.mesh.Layout.Patches[patch].Box.Width(axis) < tiny*s.region.Box.Width(axis) {
			small++
		}
	}
	return small > 1 && in.decay[patch] > slowly
}

// accompany solves the companion of a finished slab, and judges the slab by it. Whatever may hide in the data is added to
// the companion's, at its largest.
func (s *Solver) accompany(a *attempt) (pass.Piece, error) {
	c, whole := s.companion, a.whole
	if c.mesh == nil || c.of != s.tree {
		if err := c.use(s.tree.Edit(func(leaf *geometry.Tree) *geometry.Tree { return leaf.WithDegree(max(0, leaf.Degree-2)) })); err != nil {
			return pass.Piece{}, err
		}
		c.of = s.tree
	}
	if err := c.open(whole.Begin, whole.End, whole); err != nil {
		return pass.Piece{}, err
	}
	if s.Problem.Steady {
		c.displace()
	}
	c.loss.Unbias()
	for _, g := range a.gaps {
		if !s.Problem.Diffuses() { // the companion gets it as a long wave, but it is a short one
			s.Carried.Dropped[1] = max(s.Carried.Dropped[1], g.Harm)
		}
		if g.Term != startTerm {
			c.loss.Bias(g, g.InData)
			continue
		}
		site := c.mesh.Interior.Sites[g.Patch]
		row := c.starts[g.Formula][site.From:site.To]
		kernel.Shift(row, row, g.Missed)
	}
	if _, err := c.solve(2 * settled); err != nil {
		return pass.Piece{}, err
	}
	// A companion that Newton's method has left near its guess, the solution, has lost the difference that it carried.
	if a.adrift = c.remaining > max(stalled, adrift*s.Carried.Difference); a.adrift {
		s.Carried.Unstored += s.Carried.Factor * min(c.remaining/adrift, s.Carried.Difference)
	}
	companion := c.finished(a.restarts)
	other, err := c.inspect(companion, false)
	if err == nil && s.Tableau != nil && s.keepsDetail() {
		other.timeTail, err = c.highestTerms(companion, companion.Degree())
	}
	if err != nil {
		return pass.Piece{}, err
	}
	c.starts = nil // they hold what may hide
	piece, err := s.compare(whole, companion, a.inspection, other, a.converged)
	// What hides in the unknowns' range cannot be given to the companion. Each slab may miss it anew, as at a thin front.
	largest := 0.0
	for _, g := range a.gaps {
		if harm := g.Harm * (1 - g.InData/g.Missed) * localShare; g.Term != startTerm {
			s.Carried.Hidden, largest = math.Hypot(s.Carried.Hidden, harm*math.Sqrt(s.primal.modes.Volumes[g.Patch]/a.volume)), max(largest, harm)
		}
	}
	for of := range piece.Figures {
		f := &piece.Figures[of]
		f.Error, f.Largest = math.Hypot(f.Error, s.Scales[of]*s.Carried.Hidden), max(f.Largest, s.Scales[of]*largest)
	}
	return piece, err
}

package patchwise

import (
	"math"

	"pinn/internal/geometry"
	"pinn/internal/kernel"
)

// carried is what the estimate of one slab hands to the next.
type carried struct {
	// Difference is that from the companion, of which the slab itself has made the share Fresh. Factor is the solution's
	// error for each unit of it.
	Difference, Fresh, Factor float64
	// Pollution is what has built up, and Made the sum of the companion's indicators over all slabs.
	// Unstored adds up what the slabs have failed to store, and Hidden what may have lain between the unknowns' values.
	Pollution, Made, Unstored, Hidden float64
	// Along is the most that the highest modes along the parameters have held.
	Along float64
	// Dropped has the RMS and the largest size of the detail that the slabs have smoothed away, where the equations would
	// have kept it. The companion has lost that too.
	Dropped [2]float64
	// Kept has the most that those have been, and Peak the most that the difference has, in units of the highest scales.
	Kept [2]float64
	Peak float64
}

// carry returns the solution's error for each unit of its difference from the companion. The part of that difference which
// is older than the slab keeps the factor that it had.
func (s *Solver) carry(own, other *inspection, difference float64) float64 {
	// In time, the highest term is about the companion's error, and the next, which is missing, the solution's.
	inTime, made := own.missing(), math.Hypot(other.rms(), own.timeRMS)
	c, now := &s.Carried, factor(math.Hypot(own.rms(), inTime), made)
	// What the indicators leave unexplained is pollution. Its sources are singular corners and edges, where a higher degree
	// gains little.
	if all, edges := kernel.Sum(own.pollution), edgeCaution[len(s.Problem.Space)]; all > 0 && difference > localShare*made && edges > 0 {
		polluted := 0.0
		for patch, share := range own.pollution {
			polluted += share / all * factor(share, other.pollution[patch]) * edges
		}
		now = max(now, min(mostFactor, polluted*(1-localShare*made/difference)))
	}
	if c.Fresh = 1; difference > 0 && c.Factor > 0 {
		c.Fresh = min(1, max((made+other.spread*kernel.Sum(other.pollution))/difference, 1-c.Difference/difference))
	}
	if c.Difference = difference; c.Fresh < 1 {
		// Beside a larger, older difference the slab's own cannot be seen, and its indicators must serve.
		byIndicators := min(now*c.Fresh, mostFactor*(math.Hypot(own.rms(), inTime)+own.spread*kernel.Sum(own.pollution))/difference)
		now = math.Hypot(c.Fresh*now*c.Fresh+(1-c.Fresh)*byIndicators, c.Factor*math.Sqrt(1-c.Fresh*c.Fresh))
	}
	// The companion lacks the highest modes along the parameters, and has lacked them in every slab so far.
	if c.Along = max(c.Along, own.along); difference > 0 {
		now = max(now, familyFactor*min(1, caution*c.Along/difference))
	}
	// Amplification picks out a few modes, and the two may have made those in any ratio.
	if c.Made += made + other.spread*kernel.Sum(other.pollution); difference > amplified*c.Made && c.Made > 0 {
		now = max(now, min(amplifiedFactor, leastFactor*math.Sqrt(difference/amplified/c.Made)))
	}
	// A companion that has lost its way stops getting further off, while the solution's own error goes on growing.
	// So does one that has lost a faint wave.
	lost := saturated
	if !s.Problem.Diffuses() && s.Problem.Faintest < 1 {
		lost *= s.Problem.Faintest / 2
	}
	c.Factor = max(now, min(1, difference*difference/(lost*lost)))
	c.Unstored += s.primal.unstored
	c.Pollution += own.spread * (kernel.Sum(own.pollution) - c.Pollution)
	if s.Tableau != nil {
		s.drop(other.timeTail, s.Tableau.Stages()+moreStages, own)
		return max(c.Factor, givenFactor)
	}
	s.drop(own.timeTail, s.Stages, own)
	return c.Factor
}

// edgeCaution multiplies the factor that the sources of pollution have among themselves, by the number of coordinates. In a
// solid, patches cannot afford to resolve them.
var edgeCaution = [geometry.MaxAxes + 1]float64{2: 1, 3: 2, 4: 2}

// givenFactor applies under a given tableau, whose companion is the more accurate of the two in time. A wave that both damp
// away is up to fadedFactor times the most by which they have differed.
const givenFactor, fadedFactor = 1.5, 3.0

// drop adds to what has been lost for good, given the tail of whichever track has more stages, and what the patches miss of
// the start. Nothing smooths along a parameter either, and a switch that moves with several strikes each value at another time.
func (s *Solver) drop(tail timeTail, stages int, own *inspection) {
	if !s.keepsDetail() {
		return
	}
	lost, inTime := &s.Carried.Dropped, tail.missing()
	rms, largest := tail.dropped(stages)
	lost[0] = math.Hypot(lost[0], math.Hypot(inTime, own.unfitted))
	lost[1] = math.Hypot(lost[1], largest*min(1, tail.timeLargest/max(tail.largestBelow, math.SmallestNonzeroFloat64)))
	if !s.Problem.Diffuses() {
		// A wave that the slabs barely follow is damped a little by each, and that adds up. It is so once its terms fall by
		// less than the factor barely.
		const barely = 0.33
		lost[0] += tail.timeRMS * math.Pow(min(1, inTime/max(barely*tail.timeRMS, math.SmallestNonzeroFloat64)), float64(stages))
		lost[0], lost[1] = max(lost[0], rms), max(lost[1], largest, own.unfittedMost)
	}
}

// keepsDetail reports that the equations would keep what a slab smooths away.
func (s *Solver) keepsDetail() bool { return s.Problem.Carries || s.watch.Sweeps && s.strays }

// magnified returns the factor by which the largest of what a slab drops may count in the end. A narrow plume that is barely
// followed loses a little to each slab, in the same place, so that those losses add up by more than their squares do.
func (s *Solver) magnified() float64 {
	const adding = 3
	if !s.Problem.Carries {
		return 1
	}
	return max(adding, s.Problem.Focusing)
}

// keepDropped sees that what has been dropped does not shrink with the scales, as when a standing wave passes through zero.
// Under a given tableau, a difference that has faded has been dropped by the companion too.
func (s *Solver) keepDropped() {
	c, unit := &s.Carried, 0.0
	for of := range s.Problem.Named() {
		unit = max(unit, min(1, s.Scales[of]/s.Highest[of]))
	}
	if s.goal.Relative {
		c.Kept = [2]float64{max(c.Kept[0], unit*c.Dropped[0]), max(c.Kept[1], unit*c.Dropped[1])}
	}
	if s.Tableau != nil && !s.Problem.Diffuses() {
		c.Peak = max(c.Peak, unit*c.Difference)
		c.Kept[0] = max(c.Kept[0], fadedFactor*(c.Peak-unit*c.Difference))
	}
}

// Package adapt decides, from indicators alone, where a solution needs more patches, more units or shorter slabs.
// Errors are given as multiples of what is allowed, so that 1 is just acceptable.
package adapt

import (
	"cmp"
	"math"
	"slices"

	"pinn/internal/geometry"
)

// Patch is what is known of the error on one patch.
type Patch struct {
	// Square is its part of the mean squared error over the domain, and Largest its largest error.
	Square, Largest float64
	// Tails has the size of the highest modes along each axis, and Decay their size over that of the modes below them.
	Tails geometry.Point
	Decay float64
	// Lean is −1 or 1 along an axis if those modes all point to its low or its high end, as they do beside a singularity
	// there, and about 0 if to neither.
	Lean geometry.Point
	// Corner is −1 or 1 along an axis if the patch is small and lies at that end of its part of the domain. Where two such
	// ends meet, the solution may be singular.
	Corner geometry.Point
	// Hidden reports that most of the error is in data between the points. Cutting Axis at the share At brings that out.
	Hidden bool
	Axis   int
	At     float64
}

// Excess returns by what factor the patches' errors are too large.
func Excess(patches []Patch) float64 {
	square, largest := 0.0, 0.0
	for _, p := range patches {
		square, largest = square+p.Square, max(largest, p.Largest)
	}
	if math.IsNaN(square + largest) {
		return math.Inf(1)
	}
	return max(math.Sqrt(square), largest)
}

const (
	// Refining aims at the share aim of what is allowed, so that the next slab seldom has to refine again.
	aim = 0.3
	// A patch whose error is under the share beside of the worst one's waits, as that may be its cause.
	beside = 0.1
	// An axis is halved if its highest modes are at least the share anisotropy of the largest.
	anisotropy = 0.5
	// Modes that fall by the factor smooth every two degrees gain more from a higher degree than from a split.
	smooth = 0.1
	// Modes that lean by at least leaning mark a singularity or a layer. It is cut off at the share grading of the width,
	// which lowers the error by about gain, up to mostLevels times.
	leaning, grading, gain, mostLevels = 0.6, 0.25, 3.0, 4.0
	// At a corner a level lowers the error by about cornerGain, and the modes fall by less than cornerDecay.
	cornerGain, cornerDecay = 1.7, 0.08
)

// Mark returns the patches to refine: those whose largest error is too large, and the fewest others that bring the mean
// within what is allowed.
func Mark(patches []Patch) (marked []int) {
	order, left := make([]int, len(patches)), 0.0
	for i, p := range patches {
		order[i], left = i, left+p.Square
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(patches[b].Square, patches[a].Square) })
	enough := aim * aim
	if left <= 1 {
		enough = left
	}
	worst := 0.0
	for _, p := range patches {
		worst = max(worst, p.Largest)
	}
	for _, i := range order {
		if p := patches[i]; !((left <= enough || p.Square < beside*beside*patches[order[0]].Square) && p.Largest <= max(aim, beside*worst)) {
			marked, left = append(marked, i), left-p.Square
		}
	}
	return marked
}

// Refinement says what to do to a patch: raise its degree by two, or else cut each axis at a share of its width, where
// that is not zero.
type Refinement struct {
	Raise bool
	Cuts  geometry.Point
	// Levels is how often that is done, each time to the part that lies toward the singularity.
	Levels int
}

// Refine chooses a patch's refinement. widths are its shares of the domain along the axes that may be cut, and zero along
// the others. excess is the factor by which its error should fall.
func Refine(p Patch, widths geometry.Point, mayRaise bool, excess float64) (r Refinement) {
	switch r.Levels = 1; {
	case p.Hidden:
		if widths[p.Axis] > 0 {
			r.Cuts[p.Axis] = p.At
		}
		return r
	case p.atCorner(widths) && excess > cornerGain:
		for axis, side := range p.Corner {
			if side != 0 {
				r.Cuts[axis] = 0.5 + side*(0.5-grading)
			}
		}
		r.Levels = int(min(mostLevels, math.Log(excess)/math.Log(cornerGain)))
		return r
	case mayRaise && p.Decay < smooth:
		return Refinement{Raise: true}
	}
	largest := slices.Max(p.Tails[:])
	for axis, tail := range p.Tails {
		// Without any tail there is nothing to go by but the shape.
		if widths[axis] > 0 && (tail >= anisotropy*largest && largest > 0 || !(largest > 0) && widths[axis] >= slices.Max(widths[:])/2) {
			r.Cuts[axis] = 0.5
		}
	}
	graded := r
	for axis, at := range r.Cuts {
		if at > 0 && math.Abs(p.Lean[axis]) < leaning {
			return r
		} else if at > 0 {
			graded.Cuts[axis] = 0.5 + math.Copysign(0.5-grading, p.Lean[axis])
		}
	}
	if excess > gain {
		graded.Levels = int(min(mostLevels, math.Log(excess)/math.Log(gain)))
	}
	return graded
}

// atCorner reports a patch whose error seems to come from a corner or an edge that it touches.
func (p Patch) atCorner(widths geometry.Point) bool {
	ends, largest := 0, slices.Max(p.Tails[:])
	for axis, side := range p.Corner {
		switch {
		case side != 0 && (widths[axis] == 0 || side*p.Lean[axis] < 0 || p.Tails[axis] < anisotropy*anisotropy*largest):
			return false
		case side != 0:
			ends++
		}
	}
	return ends >= 2 && p.Decay >= cornerDecay
}

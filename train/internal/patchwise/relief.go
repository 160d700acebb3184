package patchwise

import (
	"math"

	"pinn/internal/geometry"
	"pinn/problem"
)

// When a pass aims closer than the field needs, for the sake of the outputs, a patch's own error matters only near where
// they are read. What it does far away is its pollution, which gets no relief.

func (s *Solver) spare() float64 { return max(1, s.goal.Spare) }

// relief returns by what factors a patch's mean and largest errors may pass what the slab in hand is allowed.
func (s *Solver) relief(box geometry.Box) (rms, largest float64) {
	p, slab := s.Frame.Problem, s.primal.trial
	if rms, largest = s.spare(), s.spare(); rms == 1 {
		return 1, 1
	}
	width := 0.0
	for axis, a := range p.Space {
		width = max(width, box.Width(axis)/(a.High-a.Low))
	}
	for _, o := range p.Outputs {
		// The effect of an error with no mean falls at least as the distance grows, in widths of its patch.
		far := 1 + s.distance(o, box)/width
		if rms = min(rms, far); o.Kind != problem.Mean && o.Kind != problem.Integral || len(o.At)+len(o.On) > 0 {
			largest = min(largest, far*faded(p, o, slab.Begin, slab.End))
		}
	}
	return rms, largest
}

// reliefInTime returns by what factor the largest error in time may pass what the slab in hand is allowed.
func (s *Solver) reliefInTime() float64 {
	relief := s.spare()
	for _, o := range s.Frame.Problem.Outputs {
		relief = min(relief, faded(s.Frame.Problem, o, s.primal.trial.Begin, s.primal.trial.End))
	}
	return relief
}

// faded returns by what factor an error at a point has faded, from a slab to when an output is read.
func faded(p *problem.Problem, o problem.Output, begin, end float64) float64 {
	if o.OverTime != "" || o.Reaches != nil {
		return 1
	}
	when := p.Time.High
	if t, dated := o.At[len(p.Domain.Vars)]; dated {
		when = p.Clock(t)
	}
	if when < begin {
		return math.Inf(1)
	}
	return math.Pow(max(1, (when-begin)/(end-begin)), 2)
}

// distance returns that from a box, or the nearest of its images, to where an output is read, with each side of the domain
// scaled to 1. It is zero where that place is not known beforehand.
func (s *Solver) distance(o problem.Output, box geometry.Box) (distance float64) {
	p := s.Frame.Problem
	along := func(axis int, x float64) float64 {
		a := p.Space[axis]
		for _, m := range s.mirrors {
			if m.Axis == axis {
				x = max(x, a.Low+a.High-x)
			}
		}
		if a.Periodic {
			return 0
		}
		return max(0, box.Low[axis]-x, x-box.High[axis]) / (a.High - a.Low)
	}
	if len(o.On) > 0 {
		distance = math.Inf(1)
	}
	for _, b := range o.On {
		if b.Level.Valid() {
			distance = 0
		}
		for _, f := range b.Faces {
			x := p.Space[f.Axis].Low
			if f.High {
				x = p.Space[f.Axis].High
			}
			distance = min(distance, along(f.Axis, x))
		}
	}
	for axis := range p.Space {
		if x, fixed := o.At[axis]; fixed {
			distance = max(distance, along(axis, x))
		}
	}
	return distance
}

package patchwise

import (
	"math"

	"pinn/internal/kernel"
	"pinn/loss"
	"pinn/train/internal/adapt"
)

const (
	// Slabs may each make the share first of the errors that the whole answer may have.
	first = 0.35
	// timeShare is the error in time for each unit of the highest term of a slab's polynomial.
	timeShare = 0.8
	// The largest error on a patch is about maxShare times its largest indicator.
	maxShare = 1.3
	// Pollution is allowed as if alike slabs in a row made as much.
	alike = 4.0
	// fading is the power of its age with which an error made soon after a sudden change counts less.
	fading = 0.4
	// Where errors never fade they add up, so each slab gets only the share lasting.
	lasting = 0.5
	// A slab there may seem to drop a mode of mostDropped times its share, as the tail is mostly of modes that it keeps.
	mostDropped = 2.0
)

// verdict is a solved slab's errors as multiples of what is allowed.
type verdict struct {
	patches     []adapt.Patch
	space, time float64
	gaps        []loss.Gap
	// used has the RMS and the largest of the indicators in space and time.
	used [2]float64
	// hidden is the harm of what may lie between the slab's times, and growth the fastest rate of growth.
	hidden, growth float64
}

// judge sets the indicators of the slab just solved against what is allowed.
func (s *Solver) judge(in *inspection) (v verdict, err error) {
	t := s.primal
	rms, largest := s.allowed(t.trial.Begin, t.trial.End)
	// An error in the start that the slab damps at once shows in its tail too, however short it is.
	early := s.reliefInTime()
	v.time = timeShare * max(in.timeRMS/(rms*math.Sqrt(early)+timeShare*s.Inherited[0]), in.timeLargest/(largest*early+s.Inherited[1]))
	if lost, most := in.dropped(s.Stages); !s.Problem.Diffuses() && s.Tableau == nil {
		v.time = max(v.time, lost/(mostDropped*rms+s.Inherited[0]), most/(largest+s.Inherited[1]))
	}
	pollution := kernel.Sum(in.pollution) * math.Pow(min(1, alike*in.spread), 2)
	for patch, square := range in.squares {
		byRMS, byLargest := s.relief(t.mesh.Layout.Patches[patch].Box)
		square /= in.volume * byRMS * byRMS
		v.patches = append(v.patches, adapt.Patch{Square: (square + pollution*in.pollution[patch]) / (rms * rms), Largest: maxShare * in.largest[patch] / largest / byLargest,
			Tails: in.tails[patch], Decay: in.decay[patch], Lean: in.lean[patch]})
	}
	if err = s.judgeHidden(&v); err != nil {
		return v, err
	}
	for _, p := range v.patches {
		v.used = [2]float64{v.used[0] + p.Square, max(v.used[1], p.Largest)}
	}
	v.used[0] = max(math.Sqrt(v.used[0]), v.time)
	v.space = adapt.Excess(v.patches)
	if rate, constant := s.growth.Query.Values[0].Number(); constant || s.Problem.Steady {
		v.growth = rate
		return v, nil
	}
	rates, err := s.growth.Run(t.trial, nil, t.interior(t.trial))
	for _, level := range rates {
		for _, rate := range level {
			if rate > v.growth && rate < math.Inf(1) {
				v.growth = rate
			}
		}
	}
	return v, err
}

package patchwise

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/geometry"
	"pinn/internal/kernel"
	"pinn/model"
	"pinn/problem"
)

// inspection is what a solved slab says of its own errors, in units of the unknowns' scales.
type inspection struct {
	// By patch: the integral of the squared error that the rows indicate, and its largest value.
	squares, largest []float64
	// pollution is each patch's part of the error far from it. A poorly resolved patch spoils the whole solution in
	// proportion to the energy of its error, however small that error is.
	pollution []float64
	// spread is the share of that error which has time to build up within the slab.
	spread float64
	slopes []geometry.Point
	// tails has the RMS size of the highest modes along each axis, and decay their size over that of those below.
	tails  []geometry.Point
	losses []float64
	decay  []float64
	long   []geometry.Point
	lean   []geometry.Point
	timeTail
	// deviation is the standard deviation in space.
	volume, deviation float64
	// along is the RMS of the highest modes along the parameters. unseen is the largest error from those that are missing,
	// or in the start, which no row shows.
	along, unseen float64
	// leak is the error from sources and flows that do not add up to zero.
	leak float64
	// unfitted is the RMS of what the patches lose of the start, where nothing diffuses, and unfittedMost its largest size.
	unfitted, unfittedMost float64
}

// rms returns the error in space over the whole domain.
func (in *inspection) rms() float64 { return math.Sqrt(kernel.Sum(in.squares) / in.volume) }

// sample returns each unknown at each of a trial function's nodes.
func (s *Solver) sample(t *model.Trial, points model.Points) ([][]float64, error) {
	runner := s.samplers[len(t.Nodes)]
	if runner == nil || !slices.Equal(runner.Query.Levels, t.Nodes) {
		runner = &model.Runner{Query: model.Values(s.Problem, t.Nodes...), Team: s.Team}
		s.samplers[len(t.Nodes)] = runner
	}
	return runner.Run(t, nil, points)
}

// exempt returns a test of which points lie, for the whole of a slab, in the neighbourhood of a jump in the data.
// With a factor above 1 it takes the jump to be that much older.
func (s *Solver) exempt(slab *model.Trial, factor float64) func(x [][]float64) []float64 {
	p, since := s.Problem, s.lastJump(slab.Begin)
	age := factor * (slab.End - since)
	test := p.Exempt.Substitute(map[model.Expr]model.Expr{p.Time.Var: formula.Num(since + age), problem.Age: formula.Num(age)})
	if test.IsZero() {
		return func([][]float64) []float64 { return nil }
	}
	if s.exemptions[test] == nil {
		program, _ := formula.Compile(p.Domain.Vars, []model.Expr{test}) // it reads nothing else
		s.exemptions[test] = program.Machine()
	}
	return func(x [][]float64) []float64 {
		out := make([]float64, len(x[0]))
		s.exemptions[test].Eval(x, [][]float64{out})
		return out
	}
}

// lastExempt is the factor in age that the last exempt slab spans.
const lastExempt = 4

// inspect reads the indicators of the slab just solved, which is given in its finished form.
func (t *track) inspect(whole *model.Trial, inTime bool) (*inspection, error) {
	n := len(t.mesh.Leaves)
	in := &inspection{squares: make([]float64, n), largest: make([]float64, n), tails: make([]geometry.Point, n), decay: make([]float64, n),
		pollution: make([]float64, n), slopes: make([]geometry.Point, n), lean: make([]geometry.Point, n), long: make([]geometry.Point, n), losses: make([]float64, n), volume: kernel.Sum(t.modes.Volumes)}
	t.spectra(in, t.trial.Patches, t.loss.Roots())
	if t.Problem.Steady {
		in.leak = t.loss.Leak(t.sigma())
	}
	// The last exempt slab must already be resolved in space, or it would hand its error to the first that is not.
	for _, site := range t.loss.Indicators(t.sigma(), t.modes, t.exempt(whole, lastExempt)) {
		share := 1.0
		if square := kernel.Sum(site.Long[:]); square > 0 {
			in.long[site.Patch] = site.Long
		}
		if site.Other >= 0 { // a jump is the fault of the side that is worse resolved
			own, other := t.unresolved(in, site.Patch), t.unresolved(in, site.Other)
			if share = own / (own + other); math.IsNaN(share) {
				share = 0.5
			}
			in.pollution[site.Other] += (1 - share) * site.Energy
			in.losses[site.Other] += (1 - share) * site.Loss
			in.squares[site.Other] += (1 - share) * site.Square
			in.largest[site.Other] = max(in.largest[site.Other], math.Sqrt(1-share)*site.Largest)
		}
		in.pollution[site.Patch] += share * site.Energy
		in.losses[site.Patch] += share * site.Loss
		in.squares[site.Patch] += share * site.Square
		in.largest[site.Patch] = max(in.largest[site.Patch], math.Sqrt(share)*site.Largest)
	}
	for patch, long := range in.long {
		square := kernel.Sum(long[:]) * t.modes.Volumes[patch]
		if square > in.squares[patch] {
			for axis := range t.Problem.Space {
				in.tails[patch][axis] = math.Sqrt(long[axis])
			}
			in.lean[patch] = geometry.Point{}
		}
		in.squares[patch] += square
		// Nothing smooths along a parameter, so the error there is that of the modes that are missing.
		for _, tail := range in.tails[patch][len(t.Problem.Space):] {
			missing := tail * min(1, in.decay[patch])
			in.along = math.Hypot(in.along, tail*math.Sqrt(t.modes.Volumes[patch]/in.volume))
			if missing > 0 {
				const peak = 6 // of a mode, at its patch's corner, over its RMS
				in.squares[patch] += missing * missing * t.modes.Volumes[patch]
				in.unseen, in.largest[patch] = max(in.unseen, peak*missing), max(in.largest[patch], localShare*peak*missing)
			}
		}
	}
	t.holdInJumps(in, whole)
	energy, stored := 0.0, 0.0
	for patch, volume := range t.modes.Volumes {
		own := volume * t.loss.Energy(patch, in.slopes[patch])
		energy, in.pollution[patch] = energy+own, math.Sqrt(own*in.pollution[patch])
		stored += volume * t.loss.Capacity(patch) * in.deviation * in.deviation
	}
	if in.spread = 1; stored > 0 {
		in.spread = -math.Expm1(-energy / stored * whole.Length())
	}
	if energy > 0 { // otherwise no derivative carries an error anywhere
		kernel.Scale(in.pollution, in.pollution, pollutes*in.deviation/max(energy, kernel.Sum(in.pollution)))
	}
	if t.Problem.Steady || !inTime {
		return in, nil
	}
	var err error
	if in.timeTail, err = t.tailInTime(whole); err != nil || t.Problem.Diffuses() && t.previous != nil {
		return in, err
	}
	return in, t.inspectStart(in, whole)
}

// holdInJumps lowers the pollution from within the neighbourhood of a jump in a given value. The energy of the error there
// never falls, but the boundary holds the error in, and what escapes is in proportion to the patch's size.
func (t *track) holdInJumps(in *inspection, whole *model.Trial) {
	exempt := t.exempt(whole, max(1, 2*t.Problem.Settling/whole.Length()))(t.mesh.Interior.X) // sudden changes have settled by then
	for patch, site := range t.mesh.Interior.Sites {
		if exempt == nil || slices.Min(exempt[site.From:site.To]) == 0 {
			continue
		}
		size := math.Inf(1)
		for axis := range t.Problem.Space {
			size = min(size, t.mesh.Layout.Patches[patch].Box.Width(axis)/t.region.Box.Width(axis))
		}
		in.pollution[patch] *= math.Pow(min(1, size/problem.LastingDistance), 2)
	}
}

// inspectStart counts what the patches cannot fit of a slab's start. The rows take that for a short wave that soon fades.
// Even where it does, it is an error at the start itself.
func (t *track) inspectStart(in *inspection, whole *model.Trial) error {
	held, lasts := t.held(whole.Begin, whole.End), !t.Problem.Diffuses()
	exempt := t.exempt(whole, 1)(t.mesh.Interior.X)
	fitted, err := t.sample(held, t.interior(held))
	for of := 0; err == nil && of < len(t.Problem.Named()); of++ {
		for patch, site := range t.mesh.Interior.Sites {
			for p := site.From; p < site.To && t.Problem.Unknowns[of].Evolves; p++ {
				d := (t.starts[of][p] - fitted[of][p]) / t.Scales[of]
				if lasts {
					in.squares[patch] += t.mesh.Interior.Weight[p] * d * d
					in.unfitted = math.Hypot(in.unfitted, d*math.Sqrt(t.mesh.Interior.Weight[p]/in.volume))
				}
				if exempt != nil && exempt[p] != 0 {
					continue
				}
				if in.largest[patch] = max(in.largest[patch], math.Abs(d)); lasts {
					in.unfittedMost = max(in.unfittedMost, math.Abs(d))
				} else {
					in.unseen = max(in.unseen, unsampled*math.Abs(d))
				}
			}
		}
	}
	return err
}

// unsampled is how many times larger the misfit of a start may be between the points than at them.
const unsampled = 2.5

// unresolved returns the integral of the square of a patch's highest modes.
func (t *track) unresolved(in *inspection, patch int) float64 {
	return math.Pow(slices.Max(in.tails[patch][:]), 2) * t.modes.Volumes[patch]
}

// pollutes is the relative error everywhere for each unit of relative energy that the indicators show.
const pollutes = 0.3

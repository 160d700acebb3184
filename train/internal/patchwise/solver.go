// Package patchwise solves a problem in one to three inputs with a small network on each of many patches.
//
// A pass goes through the span a slab at a time. Each slab is solved, and inspected: patches are split where its rows
// are large, and it is shortened if its polynomial in time has a large tail. Then a companion is solved on the same
// patches, and their difference gives the error.
package patchwise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/geometry"
	"pinn/internal/team"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
	"pinn/tableau"
	"pinn/train/internal/pass"
)

// Limits on one slab. Past them a run misses its tolerance.
const (
	MostPatches = 20_000
	MostBytes   = 3 << 30
)

// Config is what stays the same for a whole run. Zero values are the solver's to choose.
type Config struct {
	// Frame is that of the whole problem.
	Frame   model.Frame
	Tableau *tableau.Tableau
	// Edges are the ends of the slabs, from the start of the span on.
	Edges []float64
	// Patches is their number, and Width the units of each.
	Patches, Width int

	Team    *team.Team
	Monitor pass.Monitor
}

// Solver makes passes over one problem.
type Solver struct {
	Config
	// Problem is the folded part, and unfoldings are those of the last slab and of its companion.
	Problem    *problem.Problem
	mirrors    []problem.Mirror
	unfoldings [2]*unfolding
	variations []problem.Variation

	region            *geometry.Region
	root              *geometry.Tree
	lift, ones, zeros []model.Expr
	walls             [][]sampler.Face
	// startWatch computes the starts, if something can hide in them.
	startWatch *formula.Machine
	growth     model.Runner
	// strays reports a switch that moves with the parameters, and that is not one of the strikes.
	strikes    []strike
	strays     bool
	samplers   map[int]*model.Runner
	exemptions map[model.Expr]*formula.Machine

	// sounded has the patches that follow the nearly singular modes, and unsounded reports that those could not be followed.
	sounded   *geometry.Tree
	unsounded bool

	// The rest belongs to the pass in hand.
	goal              pass.Goal
	primal, companion *track
	watch             *loss.Watch
	state
	guide, done  []pass.Piece
	tree         *geometry.Tree
	degree, most int
	// trust multiplies the RMS and the largest indicator that the slab in hand is allowed.
	trust [2]float64
	// draft is the last attempt at a steady problem, or else an earlier answer.
	draft *model.Trial
	// work counts flops since the last point from which the pass can be resumed.
	work float64
}

// New prepares a solver on the coarsest tree of the folded problem's region.
func New(c Config, part problem.Folded, region *geometry.Region, root *geometry.Tree) (*Solver, error) {
	p := part.Problem
	s := &Solver{Config: c, Problem: p, mirrors: part.Mirrors, variations: part.Variations, region: region, root: root.Divide(c.Patches), walls: c.Frame.Faces(), samplers: map[int]*model.Runner{}, exemptions: map[model.Expr]*formula.Machine{}}
	if conforming := root.Conforming(); c.Patches == 0 && conforming.Patches() <= MostPatches/2 {
		s.root = conforming
	}
	for of, u := range p.Unknowns {
		for _, m := range s.mirrors {
			s.walls[of] = slices.DeleteFunc(s.walls[of], func(f sampler.Face) bool { return f == sampler.Face{Axis: m.Axis} })
		}
		// A level far from zero would cost digits, but one that decays toward zero needs them all.
		level := 0.0
		if math.Abs(u.Offset) > 1.5*u.Amplitude && p.Growth().IsZero() {
			level = u.Offset
		}
		s.lift, s.ones, s.zeros = append(s.lift, c.Frame.Lift(of, level)), append(s.ones, formula.Num(1)), append(s.zeros, formula.Num(0))
	}
	s.findStrikes()
	if starts := s.startFormulas(); slices.ContainsFunc(starts, func(e model.Expr) bool { return e.MayHide(p.Domain.Vars) }) {
		program, err := formula.Compile(p.Domain.Vars, starts)
		if err != nil {
			return nil, err
		}
		s.startWatch = program.Machine()
	}
	return s, nil
}

func (s *Solver) axes() int { return len(s.Problem.Domain.Vars) }

// lastJump returns the last time at or before t at which the data jump, or else the start.
func (s *Solver) lastJump(t float64) float64 {
	return pass.Before(s.Problem.Jumps, t, s.Problem.Time.Low)
}

// sizes returns the degree that patches start with for an accuracy, the most that they may reach, and the stages.
func (s *Solver) sizes(accuracy float64) (degree, most, stages int) {
	digits := -math.Log10(max(accuracy, 1e-14))
	clamp := func(v float64, low, high int) int { return min(max(int(math.Round(v)), low), high) }
	switch s.axes() {
	case 1:
		degree, most, stages = clamp(digits+5, 8, 14), 16, clamp(digits+2, 5, 10)
	case 2:
		// Along a curve patches cannot be long and thin, so close answers need more from their degree.
		if degree, most, stages = clamp(digits+2, 5, 10), 14, clamp(digits+3, 4, 8); s.root.Curved() && degree > 5 {
			degree = min(degree+2, 10)
		}
	default:
		degree, most, stages = clamp(digits+2, 4, 8), 12, clamp(digits+3, 4, 8)
	}
	// Waves come to fill the domain, and are carried far with the fewest units at a high degree.
	if !s.Problem.Diffuses() && s.axes() == 2 && accuracy < 1e-2 {
		degree, most, stages = clamp(digits+8, 10, 14), 16, clamp(digits+5, 7, 10)
	}
	if s.Patches > 0 {
		most = min(geometry.MaxDegree, 4*most/s.axes())
	}
	if s.Tableau != nil {
		stages = s.Tableau.Stages()
	}
	for given := 0; s.Width > 0; given++ {
		if model.UnitCount(s.axes(), given) >= s.Width {
			return given, given, stages
		}
	}
	return degree, most, stages
}

// tableau returns the given tableau, or else Radau IIA, which damps what it cannot resolve.
func (s *Solver) tableau(stages int) *tableau.Tableau {
	if s.Problem.Steady {
		return tableau.Radau(1)
	}
	return cmp.Or(s.Tableau, tableau.Radau(stages))
}

// Quick implements [pass.Solver].
func (s *Solver) Quick() bool { return true }

// First implements [pass.Solver].
func (s *Solver) First(goal pass.Goal) (pass.Sizes, error) {
	degree, _, stages := s.sizes(goal.RMS)
	edges := s.Edges
	if edges == nil {
		edges = slices.Concat([]float64{s.Problem.Time.Low}, s.Problem.Breaks, []float64{s.Problem.Time.High})
	}
	return s.describe(s.root.Patches()<<len(s.mirrors), degree, stages, edges), nil
}

// Last implements [pass.Solver].
func (s *Solver) Last(pieces []pass.Piece) pass.Sizes {
	patches, degree, stages, edges := 1, 0, 1, []float64{s.Problem.Time.Low}
	for _, piece := range pieces {
		if edges = append(edges, piece.End); piece.Patches != nil {
			patches, stages = max(patches, len(piece.Patches.Layout.Patches)), max(stages, piece.Degree())
			for _, patch := range piece.Patches.Layout.Patches {
				degree = max(degree, patch.Degree)
			}
		}
	}
	return s.describe(patches, degree, stages, edges)
}

func (s *Solver) describe(patches, degree, stages int, edges []float64) pass.Sizes {
	return pass.Sizes{Patches: patches, Width: cmp.Or(s.Width, model.UnitCount(s.axes(), degree)), Depth: 1, Activation: Activation,
		Points: int(math.Pow(float64(s.order(degree)), float64(s.axes()))), Tableau: s.tableau(stages), Edges: edges}
}

// Activation is the name of the patches' hidden units.
const Activation = "legendre"

// Under a given tableau the companion has moreStages.
const moreStages = 2

// useStages makes the two tracks, which go on from the given slabs.
func (s *Solver) useStages(ctx context.Context, stages int) (err error) {
	own, other := s.tableau(stages), s.tableau(max(1, stages-1))
	if s.Tableau != nil {
		other = tableau.Radau(s.Tableau.Stages() + moreStages)
	}
	primal, companion := s.newTrack(own, 1), s.newTrack(other, moreViscous)
	if s.primal != nil {
		primal.arena, companion.arena = s.primal.arena, s.companion.arena
	}
	s.Stages, s.primal, s.companion = stages, primal, companion
	s.primal.ctx, s.companion.ctx = ctx, ctx
	s.rewind()
	s.growth = model.Runner{Team: s.Team, Query: model.Query{Levels: s.primal.loss.Nodes(), Aligned: true, Values: []model.Expr{s.Problem.Growth()}}}
	s.watch, err = loss.NewWatch(s.primal.loss)
	return err
}

// rewind makes both tracks go on from the last slab that is done.
func (s *Solver) rewind() {
	var last pass.Piece
	if n := len(s.done); n > 0 {
		last = s.done[n-1]
	}
	s.primal.advance(last.Trial)
	s.companion.advance(last.Companion)
}

// Package survey reads from a problem's structure how it should be solved: which conditions can be built in,
// where the solution will have detail, and how fast its data change. It trains nothing.
package survey

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
)

// Survey is what is known of a problem before training.
type Survey struct {
	// Edges are the conditions that need rows. Obstacle, if not empty, is why no boundary value can be built in.
	Edges    []loss.Edge
	Obstacle string
	// Rough reports a start that is not smooth, or that disagrees with a condition. Of those, Kinked is one with a
	// kink or a jump, and Torn one that disagrees with a boundary's value.
	Rough, Kinked, Torn bool
	// Level is the size of a solution that is constant, and zero for any other.
	Level float64
	// Growth is the fastest rate at which a reaction amplifies errors, if it does.
	Growth float64

	problem *problem.Problem
	// walls are the faces whose values are built in.
	walls []model.Wall
	// singular reports a corner at which building values in would make the singularity worse.
	singular bool
	// layers are the surfaces from which a sudden change diffuses, and interfaces those that u may kink on.
	layers, interfaces []sheet
	// bumps and holes are squared distances from narrow features and from holes; spots are narrow parts of the data.
	bumps, holes, spots []model.Expr
}

// Walls says whether boundary values are built in.
type Walls int

// The choices. Insist also builds in values that vary in more dimensions than pays.
const (
	WherePossible Walls = iota
	Insist
	Nowhere
)

// New surveys a problem. It refuses one whose detail no point could be sure to find.
func New(p *problem.Problem, walls Walls) (*Survey, error) {
	v := &Survey{problem: p, Level: constantLevel(p), Growth: growth(p), holes: findHoles(p)}
	if err := checkPeaksInU(p); err != nil {
		return nil, err
	}
	v.findBumps()
	v.findSpots()
	v.findCorners()
	free := p.Boundaries
	built, others, obstacle := findWalls(p, walls == Insist)
	if v.Obstacle = obstacle; obstacle == "" && (walls == Insist || walls == WherePossible && !v.singular) {
		v.walls, free = built, others
	}
	levels := p.Interfaces
	if len(p.Domain.Vars) == 1 { // on a line it costs little to let u's higher derivatives jump too
		levels = slices.Concat(levels, p.Creases)
	}
	var inner []model.Expr
	for _, level := range levels {
		for _, s := range sheets(p, level) {
			if !slices.ContainsFunc(v.interfaces, s.same) {
				v.interfaces, inner = append(v.interfaces, s), append(inner, s.level)
			}
		}
	}
	v.Edges = loss.Edges(p, free, inner)
	v.findLayers()
	v.findIslands()
	return v, nil
}

// BuiltIn reports whether any boundary value is built in.
func (v *Survey) BuiltIn() bool { return len(v.walls) > 0 }

// Narrow reports a narrow peak or front in the data.
func (v *Survey) Narrow() bool { return len(v.bumps) > 0 }

// Detailed reports whether a network will be given features.
func (v *Survey) Detailed() bool { return len(v.layers)+len(v.bumps)+len(v.interfaces) > 0 }

// findLayers lists the surfaces where the start is not smooth, or where a boundary's data change suddenly.
func (v *Survey) findLayers() {
	p := v.problem
	add := func(more ...sheet) {
		for _, s := range more {
			if len(v.layers) < maxSheets && !slices.ContainsFunc(v.layers, s.same) {
				v.layers = append(v.layers, s)
			}
		}
	}
	for _, kink := range p.Kinks {
		add(sheets(p, kink)...)
	}
	v.Kinked = len(p.Kinks) > 0
	for _, b := range p.Boundaries {
		rough := b.Rough || v.tornNarrowly(b)
		v.Rough, v.Torn = v.Rough || rough, v.Torn || rough && b.Value.Valid()
		jumpsLater := func(s formula.Switch) bool { return len(p.Jumps) > 0 && s.Jump && s.Level.Uses(p.Time.Var) }
		if rough || slices.ContainsFunc(b.Condition.Switches(), jumpsLater) {
			for _, face := range b.Faces {
				add(faceSheet(p, face))
			}
			if b.Level.Valid() {
				add(sheets(p, b.Level)...)
			}
		}
	}
	for i, axis := range p.Space {
		if axis.Rough || axis.Periodic && v.unbalanced(i) {
			v.Rough, v.Kinked = true, v.Kinked || axis.Rough
			add(endSheets(p, i)...)
		}
	}
	// A start with a slope across a jump in the material breaks the balance of flux there.
	if len(p.Interfaces) > 0 && p.Start.Uses(spaceVars(p)...) {
		v.Rough = true
		add(v.interfaces...)
	}
	v.Rough = v.Rough || v.Kinked
}

// unbalanced reports that the start's flux differs between the ends of an axis, because the material does.
func (v *Survey) unbalanced(axis int) bool {
	p := v.problem
	if p.Flux[axis] == p.Gradient[axis] {
		return false
	}
	start := map[model.Expr]model.Expr{p.U: p.Start, p.Time.Var: formula.Num(p.Time.Low)}
	for i, x := range spaceVars(p) {
		start[p.Gradient[i]] = p.Start.Diff(x)
	}
	const slack = 1e-6
	flux := p.Flux[axis].Substitute(start)
	gap := formula.Sub(flux.Substitute(onFace(p, sampler.Face{Axis: axis})), flux.Substitute(onFace(p, sampler.Face{Axis: axis, High: true})))
	return largest(scattered(p, gap)) > slack*largest(scattered(p, flux))
}

// tornNarrowly searches a boundary's faces for a disagreement with the start too narrow for samples to have met.
func (v *Survey) tornNarrowly(b problem.Boundary) bool {
	p := v.problem
	if !b.Value.Valid() || len(v.bumps)+len(v.spots) == 0 || len(p.Space) == 1 {
		return false
	}
	const slack = 1e3 // beyond which the two differ by more than rounding
	gap := formula.Call("abs", formula.Sub(At(p, b.Value, p.Time.Low), p.Start))
	for _, face := range b.Faces {
		if _, most := p.Domain.Peak(gap.Substitute(onFace(p, face))); most > slack*agreement*p.Scales.Amplitude {
			return true
		}
	}
	return false
}

// constantLevel returns the size of the solution if it is one constant throughout, and otherwise zero.
func constantLevel(p *problem.Problem) float64 {
	level, constant := p.Start.Number()
	if !constant {
		return 0
	}
	flat := flatAt(p, level)
	if !p.Rate.Substitute(flat).IsZero() ||
		slices.ContainsFunc(p.Boundaries, func(b problem.Boundary) bool { return !b.Condition.Substitute(flat).IsZero() }) {
		return 0
	}
	if level == 0 {
		return 1
	}
	return math.Abs(level)
}

// growth returns the largest ∂F/∂u over the domain, where u is its start and flat.
func growth(p *problem.Problem) float64 {
	start := flatAt(p, 0)
	start[p.U] = p.Start
	rate := 0.0
	for _, r := range scattered(p, p.Rate.Diff(p.U).Substitute(start)) {
		if r > rate {
			rate = r
		}
	}
	return rate
}

// flatAt is the substitution that makes u a constant.
func flatAt(p *problem.Problem, level float64) map[model.Expr]model.Expr {
	flat := map[model.Expr]model.Expr{p.U: formula.Num(level)}
	for _, g := range p.Gradient {
		flat[g] = formula.Num(0)
	}
	for _, sum := range p.Sums {
		flat[sum.Var] = formula.Num(0)
	}
	return flat
}

func spaceVars(p *problem.Problem) []model.Expr { return p.Domain.Vars[:len(p.Space)] }

package train

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
)

// survey is what the problem's structure says about how to solve it.
type survey struct {
	// walls are the faces whose values are built in; edges are all the other conditions.
	walls []model.Wall
	edges []loss.Edge
	// layers are the surfaces from which a sudden change diffuses, and interfaces those that u kinks on.
	layers, interfaces []sheet
	// bumps are narrow features of the data, and holes the squared distances from the centres of holes.
	bumps, holes []model.Expr
	// rough reports a start that is not smooth, or that disagrees with a boundary.
	rough bool
	// initial and boundary are method.initial and method.boundary, chosen if they were not given.
	initial, boundary string
	// level is the size of a solution that is constant, and zero for any other.
	level float64
}

// maxLiftDimension bounds the axes along which values that vary are built in, as each triples the lift.
// The automatic choice stops sooner.
const maxLiftDimension, autoLiftDimension = 6, 3

func newSurvey(p *problem.Problem, s Settings) (*survey, error) {
	v := &survey{boundary: Penalty, level: constantLevel(p), bumps: findBumps(p), holes: findHoles(p)}
	free := p.Boundaries
	walls, others, obstacle := findWalls(p, s.Method.Boundary == BuiltIn)
	if s.Method.Boundary == BuiltIn && obstacle != "" {
		return nil, p.Document.Errorf("method.boundary", `the boundary values cannot be built in: %s; use "penalty" or "auto"`, obstacle)
	}
	if s.Method.Boundary != Penalty && obstacle == "" {
		v.walls, free, v.boundary = walls, others, BuiltIn
	}
	var interfaces []problem.Interface
	for _, in := range p.Interfaces {
		for _, s := range sheets(p, in.Level) {
			if !slices.ContainsFunc(v.interfaces, s.same) {
				v.interfaces, interfaces = append(v.interfaces, s), append(interfaces, problem.Interface{Level: s.level, Flux: in.Flux})
			}
		}
	}
	v.edges = loss.Edges(p, free, interfaces)
	v.findLayers(p)
	return v, v.chooseInitial(p, s)
}

// findWalls splits the boundaries into faces with a given value and the rest, or says why such values
// cannot be built in.
func findWalls(p *problem.Problem, insist bool) (walls []model.Wall, others []problem.Boundary, obstacle string) {
	varied := false
	for _, b := range p.Boundaries {
		if !b.Value.Valid() {
			others = append(others, b)
			continue
		}
		for _, face := range b.Faces {
			walls = append(walls, model.Wall{Face: face, Value: b.Value})
			varied = varied || b.Value != walls[0].Value || b.Value.Uses(spaceVars(p)...)
		}
		if slices.ContainsFunc(b.Value.Switches(), func(s formula.Switch) bool { return s.Level.Uses(spaceVars(p)...) }) {
			obstacle = "the value on " + b.Name + " is not smooth"
		}
	}
	switch {
	case len(p.Domain.Cuts) > 0:
		obstacle = "domain.where cuts the box"
	case len(walls) == 0:
		obstacle = "no boundary gives the value of " + p.Unknown
	case varied && (len(p.Space) > maxLiftDimension || len(p.Space) > autoLiftDimension && !insist):
		obstacle = "they vary, in too many dimensions"
	case varied && obstacle == "" && !liftFits(p, walls):
		obstacle = "they disagree where faces meet"
	}
	return walls, others, obstacle
}

// agreement is the fraction of the amplitude within which two values count as one.
const agreement = 1e-11

// liftFits reports whether the lift takes every wall's value.
func liftFits(p *problem.Problem, walls []model.Wall) bool {
	lift := model.Lift(p, walls[0].Value.Substitute(onFace(p, walls[0].Face)), walls)
	return !slices.ContainsFunc(walls, func(w model.Wall) bool {
		return !vanishes(p, formula.Sub(lift, w.Value).Substitute(onFace(p, w.Face)), p.Scales.Amplitude)
	})
}

func onFace(p *problem.Problem, face sampler.Face) map[model.Expr]model.Expr {
	axis := p.Space[face.Axis]
	if face.High {
		return map[model.Expr]model.Expr{axis.Var: formula.Num(axis.High)}
	}
	return map[model.Expr]model.Expr{axis.Var: formula.Num(axis.Low)}
}

func (v *survey) chooseInitial(p *problem.Problem, s Settings) error {
	obstacle := ""
	if len(p.Kinks) > 0 || slices.ContainsFunc(p.Space, func(a problem.Axis) bool { return a.Rough }) {
		obstacle = "the start has a kink or a jump"
	} else if slices.ContainsFunc(p.Boundaries, func(b problem.Boundary) bool { return b.Rough && b.Value.Valid() }) {
		obstacle = "the start disagrees with the boundary values"
	}
	fallback := Data
	if s.Network.Time == Input {
		fallback = L2
	}
	switch v.initial = s.Method.Initial; {
	case v.initial == "" && v.rough:
		v.initial = fallback
	case v.initial == "":
		v.initial = BuiltIn
	case (v.initial == BuiltIn || v.initial == H1) && obstacle != "" && (v.initial == BuiltIn || jumps(p)):
		return p.Document.Errorf("method.initial", "%q would be wrong: %s; use %q or \"auto\"", v.initial, obstacle, fallback)
	case v.initial == H1 && !slices.ContainsFunc(p.Boundaries, func(b problem.Boundary) bool { return b.Value.Valid() }):
		return p.Document.Errorf("method.initial", `"h1" leaves the level of %s free, as no boundary gives its value; use "l2" or "auto"`, p.Unknown)
	}
	return nil
}

// jumps reports whether the start, with the boundary values, may be discontinuous and so lack a gradient.
func jumps(p *problem.Problem) bool {
	return slices.ContainsFunc(p.Boundaries, func(b problem.Boundary) bool { return b.Rough && b.Value.Valid() }) ||
		slices.ContainsFunc(p.Start.Switches(), func(s formula.Switch) bool { return s.Jump })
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

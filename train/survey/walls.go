package survey

import (
	"slices"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
)

// maxLiftDimension bounds the axes along which values that vary are built in, as each triples the lift.
// The automatic choice stops sooner.
const maxLiftDimension, autoLiftDimension = 6, 3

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

func lift(p *problem.Problem, walls []model.Wall) model.Expr {
	return model.Lift(p, walls[0].Value.Substitute(onFace(p, walls[0].Face)), walls)
}

// liftFits reports whether the lift takes every wall's value.
func liftFits(p *problem.Problem, walls []model.Wall) bool {
	whole := lift(p, walls)
	return !slices.ContainsFunc(walls, func(w model.Wall) bool {
		return !vanishes(p, formula.Sub(whole, w.Value).Substitute(onFace(p, w.Face)))
	})
}

func onFace(p *problem.Problem, face sampler.Face) map[model.Expr]model.Expr {
	axis := p.Space[face.Axis]
	if face.High {
		return map[model.Expr]model.Expr{axis.Var: formula.Num(axis.High)}
	}
	return map[model.Expr]model.Expr{axis.Var: formula.Num(axis.Low)}
}

// Frame returns the A and Φ of u = A + Φ·g for an interval, with Φ in the units of u. If withStart is set, A is the
// start when the interval begins.
func (v *Survey) Frame(in Interval, withStart bool) (a, phi model.Expr) {
	p, walls := v.problem, slices.Clone(v.walls)
	for i, wall := range walls {
		if k := v.layerAt(wall); k >= 0 {
			walls[i].Layer = v.layers[k].width(p, in.middle())
		}
		if withStart {
			walls[i].Value = formula.Sub(wall.Value, At(p, wall.Value, in.Begin))
		}
	}
	var terms []model.Expr
	if withStart {
		terms = append(terms, p.Start)
	}
	if len(walls) > 0 {
		terms = append(terms, lift(p, walls))
	} else if !withStart {
		terms = append(terms, formula.Num(p.Scales.Offset))
	}
	return formula.Add(terms...), formula.Mul(formula.Num(p.Scales.Amplitude), model.Phi(p, walls))
}

// Bulk returns Φ without the factors of the walls that have layers, which is what it comes to outside them.
func (v *Survey) Bulk() model.Expr {
	p := v.problem
	plain := slices.DeleteFunc(slices.Clone(v.walls), func(wall model.Wall) bool { return v.layerAt(wall) >= 0 })
	return formula.Mul(formula.Num(p.Scales.Amplitude), model.Phi(p, plain))
}

func (v *Survey) layerAt(wall model.Wall) int {
	return slices.IndexFunc(v.layers, sheet{level: model.Distance(v.problem, wall.Face)}.same)
}

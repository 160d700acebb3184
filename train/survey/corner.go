package survey

import (
	"pinn/internal/formula"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
)

// cornerCore is the fraction of the box's shorter side down to which a corner is resolved.
const cornerCore = 0.02

// findCorners counts as a bump each corner of a rectangle where a face's given value breaks its neighbour's flux
// condition, as at the base of a cooled fin. The solution goes as r·log r there.
func (v *Survey) findCorners() {
	p := v.problem
	if len(p.Space) != 2 || len(p.Domain.Cuts) > 0 {
		return
	}
	radius := cornerCore * min(p.Space[0].High-p.Space[0].Low, p.Space[1].High-p.Space[1].Low)
	walls, others, _ := findWalls(p, false)
	for _, wall := range walls {
		for _, b := range others {
			for _, face := range b.Faces {
				if face.Axis != wall.Axis && breaks(p, wall, b.Condition, face) {
					v.addBump(formula.Mul(formula.Num(1/(radius*radius)),
						formula.Add(square(model.Distance(p, wall.Face)), square(model.Distance(p, face)))), narrow)
					v.singular = true
				}
			}
		}
	}
}

// breaks reports whether a wall's value fails the condition of a face that it meets, where they meet.
func breaks(p *problem.Problem, wall model.Wall, condition model.Expr, face sampler.Face) bool {
	value, outward := wall.Value.Substitute(onFace(p, wall.Face)), -1.0
	if face.High {
		outward = 1
	}
	along := p.Gradient[face.Axis]
	condition = condition.Substitute(map[model.Expr]model.Expr{p.Normal[face.Axis]: formula.Num(outward), p.Normal[wall.Axis]: formula.Num(0)})
	at := func(e model.Expr) float64 {
		e = e.Substitute(map[model.Expr]model.Expr{p.U: value, along: value.Diff(p.Space[face.Axis].Var), p.Gradient[wall.Axis]: formula.Num(0)})
		return largest(scattered(p, e.Substitute(onFace(p, wall.Face)).Substitute(onFace(p, face))))
	}
	const slack = 1e-8 // of the slope that the amplitude has across the box
	axis := p.Space[face.Axis]
	return at(condition) > slack*at(condition.Diff(along))*p.Scales.Amplitude/(axis.High-axis.Low)
}

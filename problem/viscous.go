package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
)

// Where an unknown's diffusivity falls to zero with it, as in a dry bed or frozen ground, the flux into that region is zero
// too, and a front that stands still leaves no residual at all. The true front is the limit of those with a little
// diffusivity added.

// viscosity is a diffusivity that can be added to one equation along one axis.
type viscosity struct {
	equation, unknown, axis int
	// coefficient is the equation's own of the second derivative. typical is its usual value, and inFlux that of the slope's
	// in its flux.
	coefficient     Expr
	typical, inFlux float64
}

// degenerate is the share of its typical size below which a coefficient counts as vanishing.
const degenerate = 1e-3

// findDegenerate lists the second derivatives whose coefficients vanish at some values of the unknowns.
func (b *builder) findDegenerate() error {
	for i, e := range b.Equations {
		for _, v := range b.kinds.vars(e.Rate, onCurvature) {
			axes, coefficient := b.axesOf(v), e.Rate.Diff(v)
			u := b.Unknowns[b.meaning(v).Of]
			if axes[0] != axes[1] || !e.Stored.Uses(u.Value) || !b.kinds.uses(coefficient, onSolution) {
				continue
			}
			diffusivity := b.state.eval(abs(formula.Div(coefficient, e.Stored.Diff(u.Value))))
			if !(slices.Min(diffusivity) < degenerate*quantile(diffusivity, typicalQuantile)) || !(slices.Min(b.state.eval(abs(coefficient))) < degenerate*math.Abs(b.typical(coefficient))) {
				continue
			}
			found := viscosity{equation: i, unknown: b.meaning(v).Of, axis: axes[0], coefficient: coefficient, typical: b.typical(coefficient)}
			if j := slices.IndexFunc(b.Joins, func(j Join) bool { return j.equation == i+1 }); j >= 0 {
				found.inFlux = b.typical(b.Joins[j].Formula.Diff(b.Normal[axes[0]]).Diff(u.Gradient[axes[0]]))
			}
			b.viscosities = append(b.viscosities, found)
		}
	}
	return nil
}

// typical returns a formula's usual size at typical values of the unknowns, with its usual sign.
func (b *builder) typical(e Expr) float64 {
	values := b.state.eval(e)
	sum := floats.Sum(values)
	return math.Copysign(quantile(slices.DeleteFunc(values, func(v float64) bool { return v == 0 }), typicalQuantile), sum)
}

// Viscous returns the problem with each diffusivity D that can vanish replaced by √(D² + ε²), where ε is a share of its
// typical value. That changes little but the front itself, and an undershoot cannot make it negative.
func (p *Problem) Viscous(share float64) *Problem {
	if p.viscosities == nil {
		return p
	}
	c := *p
	c.Equations, c.Joins = slices.Clone(p.Equations), slices.Clone(p.Joins)
	for _, v := range p.viscosities {
		x, e, own := p.Space[v.axis].Var, &c.Equations[v.equation], formula.Div(v.coefficient, formula.Num(v.typical))
		added := formula.Sub(formula.Call("sqrt", formula.Add(formula.Mul(own, own), formula.Num(share*share))), own)
		flux := formula.Mul(added, p.Partial(v.unknown, x))
		e.Rate = formula.Add(e.Rate, formula.Mul(formula.Num(v.typical), p.along(flux, x)))
		for i, j := range c.Joins {
			if j.equation == v.equation+1 {
				c.Joins[i].Formula = formula.Add(j.Formula, formula.Mul(formula.Num(v.inFlux), p.Normal[v.axis], flux))
			}
		}
	}
	return &c
}

// along differentiates a formula of the unknowns along a coordinate, holding any second derivatives in it fixed.
func (p *Problem) along(e, x Expr) Expr {
	total := e.Diff(x)
	for _, v := range e.Vars() {
		if d, ok := p.DerivativeOf(v); ok && len(d.Along) < 2 {
			total = formula.Add(total, formula.Mul(e.Diff(v), p.Partial(d.Of, append(slices.Clip(d.Along), x)...)))
		}
	}
	return total
}

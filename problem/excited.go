package problem

import (
	"math"
	"slices"

	"pinn/internal/formula"
)

// A steady problem may be nearly singular in a mode that its own data hardly drive. No residual then shows that mode,
// however large it is in the solution. A source of no special shape drives every mode, and so brings it to light.

// findSingular notes a steady problem in which something works against diffusion, so that it need not be coercive.
// A reaction that does so gives resonances, which a closer answer finds unless they are peaks along a parameter.
func (b *builder) findSingular() error {
	if !b.Steady {
		return nil
	}
	for _, e := range b.Equations {
		for of, u := range b.Unknowns {
			reacts := func(a Axis) bool {
				against := formula.Mul(e.Rate.Diff(b.Partial(of, a.Var, a.Var)), e.Rate.Diff(u.Value))
				return slices.ContainsFunc(b.state.eval(against), positive)
			}
			resonates := b.Linear && len(b.Parameters) > 0 && slices.ContainsFunc(b.Space, reacts)
			if !u.Floats {
				b.Trapping = max(b.Trapping, b.trapping(b.driftOf(e, of), of))
			}
			b.MayBeSingular = b.MayBeSingular || resonates || b.Trapping > 0
		}
	}
	return nil
}

// driftOf returns, by axis, the velocity that carries an unknown over its diffusivity. It leaves out one that the solution sets.
func (b *builder) driftOf(e Equation, of int) []Expr {
	drift := slices.Repeat([]Expr{zero}, len(b.Space))
	for axis, a := range b.Space {
		if diffusivity := e.Rate.Diff(b.Partial(of, a.Var, a.Var)); !diffusivity.IsZero() {
			velocity := b.flat(formula.Sub(diffusivity.Diff(a.Var), e.Rate.Diff(b.Partial(of, a.Var))))
			if !b.kinds.uses(velocity, onSolution) {
				drift[axis] = formula.Div(velocity, diffusivity)
			}
		}
	}
	return drift
}

// trapping returns the Péclet number P of a strong drift that spreads from rest, or that enters where the unknown's level
// is free, and otherwise zero. Only diffusion against such a drift may tie that level to the given values, by as little as e⁻ᴾ.
func (b *builder) trapping(drift []Expr, of int) float64 {
	const (
		// The fastest points are left out, as they may lie by an axis, and the slopes are taken over a share of each side.
		bulk, step = 0.98, 1.0 / 16
		// A drift spreads, or enters, if it does so by this share of what it could.
		clearly = 0.3
	)
	peclet, spreading, entering, rests := 0.0, zero, zero, true
	for axis, a := range b.Space {
		values := b.state.eval(drift[axis])
		most, mean := quantile(values, bulk), 0.0
		for _, v := range values {
			if math.Abs(v) <= most {
				mean += math.Abs(v) / float64(len(values))
			}
		}
		peclet, rests = peclet+mean*a.width(), rests && slices.Min(values) <= step*most && slices.Max(values) >= -step*most
		half := formula.Num(step * a.width() / 2)
		slope := formula.Div(formula.Sub(replace(drift[axis], a.Var, formula.Add(a.Var, half)), replace(drift[axis], a.Var, formula.Sub(a.Var, half))), half)
		inward := formula.Mul(formula.Num(-1), drift[axis], b.Normal[axis])
		spreading = formula.Add(spreading, slope, formula.Mul(formula.Num(-clearly), abs(slope)))
		entering = formula.Add(entering, inward, formula.Mul(formula.Num(-clearly), abs(drift[axis])))
	}
	enters := func(p part) bool {
		free := entering
		for _, c := range p.residuals {
			c = b.alongNormal(c)
			if byValue := abs(c.Diff(b.Unknowns[of].Value)); !byValue.IsZero() {
				free = formula.Sub(free, formula.Div(byValue, abs(c.Diff(b.outward(of)))))
			}
		}
		return slices.ContainsFunc(b.atStart(p).eval(free), positive)
	}
	if peclet > mildDrift && (rests && slices.ContainsFunc(b.state.eval(spreading), positive) || slices.ContainsFunc(b.parts, enters)) {
		return peclet
	}
	return 0
}

// Excited returns the problem with a smooth source of no special shape added to each equation.
func (p *Problem) Excited() *Problem {
	c := *p
	c.Equations = slices.Clone(p.Equations)
	for i := range c.Equations {
		e, exponent := &c.Equations[i], zero
		for axis, a := range p.Space {
			along := formula.Div(formula.Sub(a.Var, formula.Num(a.Low)), formula.Num(a.width()))
			exponent = formula.Add(exponent, formula.Mul(formula.Num(math.Pow(math.Phi, float64(1+(i+axis)%2))), formula.Sub(along, formula.Num(0.5))))
		}
		e.Rate = formula.Add(e.Rate, formula.Mul(formula.Num(e.Size), formula.Call("exp", exponent)))
	}
	return &c
}

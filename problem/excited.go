package problem

import (
	"math"
	"slices"

	"pinn/internal/formula"
)

// A steady family may pass through a resonance that its own data hardly drive. The peak is then too narrow for any residual
// to show, however tall it is. A source of no special shape drives every mode, and each such peak then has wide skirts.

// findResonance notes a linear steady family in which some unknown's reaction works against its diffusion.
func (b *builder) findResonance() error {
	for _, e := range b.Equations {
		for _, v := range b.kinds.vars(e.Rate, onCurvature) {
			if axes := b.axesOf(v); b.Steady && b.Linear && len(b.Parameters) > 0 && axes[0] == axes[1] {
				against := formula.Mul(e.Rate.Diff(v), e.Rate.Diff(b.Unknowns[b.meaning(v).Of].Value))
				b.MayResonate = b.MayResonate || slices.ContainsFunc(b.state.eval(against), positive)
			}
		}
	}
	return nil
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

package problem

import (
	"math"
	"slices"

	"pinn/internal/formula"
)

// A diffusivity that dips almost to zero is an insulating film. The slope there is the flux over the diffusivity, and that
// peak can be far narrower than the dip. So the outline of an equation holds the reciprocal too. It is squared, since
// patches must follow that peak and not only see it.

func (b *builder) outlineFilms() error {
	for i := range b.Equations {
		e := &b.Equations[i]
		for _, v := range b.kinds.vars(e.Rate, onCurvature) {
			axes, diffusivity := b.axesOf(v), e.Rate.Diff(v)
			for _, f := range factors(diffusivity) {
				if axes[0] != axes[1] || !f.Uses(b.Space[axes[0]].Var) || !b.mayDip(f) {
					continue
				}
				flux := formula.Mul(formula.Num(b.typical(diffusivity)), b.Unknowns[b.meaning(v).Of].Gradient[axes[0]])
				e.Outline = formula.Add(e.Outline, formula.Mul(PerLength(axes[0]), flux, formula.Div(formula.Num(math.Pow(b.typical(f), 2)), formula.Mul(f, f))))
			}
		}
	}
	return nil
}

// factors returns those of a product, or of a quotient's numerator.
func factors(e Expr) []Expr {
	switch args := e.Args(); {
	case e.Op() == "*":
		return append(factors(args[0]), factors(args[1])...)
	case e.Op() == "/" || e.Op() == "neg":
		return factors(args[0])
	}
	return []Expr{e}
}

// mayDip reports a factor of the data whose reciprocal can be sharper than it is itself. That of an exponential cannot. One
// that vanishes on a boundary, as on an axis, is left out: no flux has to pass there.
func (b *builder) mayDip(f Expr) bool {
	if f.Op() == "exp" || b.kinds.uses(f, onSolution) || !f.MayHide(b.Domain.Vars) {
		return false
	}
	least := rounding * largest(b.inside.eval(abs(f)))
	return !slices.ContainsFunc(b.parts, func(p part) bool { return slices.Min(p.eval(abs(f))) <= least })
}

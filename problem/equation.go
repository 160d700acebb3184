package problem

import (
	"maps"
	"slices"

	"pinn/internal/formula"
)

// makeEquations writes each equation as ∂ₜH = F. A capacity that depends on its unknown is integrated into H, so that
// the rows of a slab balance what is stored, however sharply the capacity changes.
func (b *builder) makeEquations() error {
	b.Linear = true
	for _, e := range b.equations {
		e = formula.Div(e, b.divisor(e))
		terms := b.kinds.vars(e, onRate|onStorage)
		rest, fluxes := negated(without(e, terms...)), map[Expr]Expr{}
		for _, v := range b.kinds.vars(rest, onDivergence) {
			fluxes[v] = formula.Mul(PerLength(b.fluxes[v].axis), b.fluxes[v].of)
		}
		equation := Equation{Stored: zero, Rate: b.written(rest), Outline: b.written(rest.Substitute(fluxes))}
		for _, term := range terms {
			coefficient, data := b.written(e.Diff(term)), b.data[b.meaning(term).Of]
			stored := b.stored(b.kinds, term, coefficient, data.middle(), data.size())
			if !stored.Valid() { // then it is the only term
				stored = b.stored(b.kinds, term, one, 0, 0)
				equation.Rate, equation.Outline = formula.Div(equation.Rate, coefficient), formula.Div(equation.Outline, coefficient)
			}
			equation.Stored = formula.Add(equation.Stored, b.own(stored))
		}
		if b.Backward {
			equation.Stored = formula.Neg(equation.Stored)
		}
		b.Equations = append(b.Equations, equation)
		b.Linear = b.Linear && b.kinds.affine(equation.Stored, onSolution) && b.kinds.affine(equation.Rate, onSolution)
	}
	for _, p := range b.parts {
		b.Linear = b.Linear && b.kinds.affine(formula.Add(p.residuals...), onSolution)
	}
	b.makeState()
	return nil
}

// leadingFlux returns the term of div() whose flux jumps, or else the first; or none.
func (b *builder) leadingFlux(equation Expr) Expr {
	terms := b.kinds.vars(equation, onDivergence)
	if len(terms) == 0 {
		return Expr{}
	}
	return terms[max(0, slices.IndexFunc(terms, func(v Expr) bool { return b.kinds.uses(b.fluxes[v].of, onStep) }))]
}

// divisor returns 1/c for an equation such as u_t = div(…)/c, which conserves something once it is multiplied by c.
func (b *builder) divisor(equation Expr) Expr {
	lead := b.leadingFlux(equation)
	if !lead.Valid() {
		return one
	}
	weight := equation.Diff(lead)
	if weight, _ = weight.Split(weight.Vars()...); weight.Op() != "/" || weight.Args()[0] != one || b.kinds.uses(weight, onRate|onStorage|onDivergence) {
		return one
	}
	return weight
}

// states is the inside with typical values of the unknowns.
func (b *builder) states() region { return region{b.state, b.inside.low, b.inside.high} }

// makeState gives the unknowns values that the solution really takes: the start's at half
// the points, and between the extremes of the data at the rest.
func (b *builder) makeState() {
	b.state = b.inside.first(b.inside.n)
	for of, u := range b.Unknowns {
		values, half := b.inside.eval(u.Start), b.inside.n/2
		copy(values[half:], b.data[of].draw(of, half))
		b.state.columns[u.Value] = values
	}
	// A derivative in which the equations are linear needs no more than the right size.
	nonlinear, all := map[Expr]bool{}, []Expr(nil)
	for i, e := range b.Equations {
		maps.Copy(nonlinear, b.kinds.nonlinear(e.Rate, onSlope|onCurvature))
		// A capacity may read derivatives that Rate does not.
		all = slices.Concat(all, b.kinds.vars(e.Rate, onSlope|onCurvature), b.kinds.vars(b.written(b.equations[i]), onSlope|onCurvature))
	}
	var vars, starts []Expr
	for _, v := range all {
		if b.state.columns[v] != nil {
			continue
		}
		of := b.meaning(v).Of
		size, start := b.data[of].size(), b.Unknowns[of].Start
		for _, axis := range b.axesOf(v) {
			if size /= b.Space[axis].width(); nonlinear[v] {
				start = start.Diff(b.Space[axis].Var)
			}
		}
		if b.state.columns[v] = []float64{size}; nonlinear[v] {
			vars, starts = append(vars, v), append(starts, start)
		}
	}
	for k, values := range b.inside.evalAll(starts) {
		values = slices.Clone(values)
		for i, v := range values {
			if v == 0 || !finite(v) {
				values[i] = b.state.value(vars[k], 0)
			}
		}
		b.state.columns[vars[k]] = values
	}
}

// findFloating marks the unknowns of which the problem reads only derivatives in space.
func (b *builder) findFloating() error {
	var all []Expr
	for _, e := range b.Equations {
		all = append(all, e.Stored, e.Rate)
	}
	for _, p := range b.parts {
		all = append(all, p.residuals...)
	}
	for of, u := range b.Unknowns {
		b.Unknowns[of].Floats = !slices.ContainsFunc(all, func(e Expr) bool { return e.Uses(u.Value) })
	}
	return nil
}

// Residual returns ∂ₜH − F for an equation, with the time derivatives of the unknowns as variables.
func (p *Problem) Residual(e Equation) Expr {
	terms := []Expr{e.Stored.Diff(p.Time.Var), formula.Neg(e.Rate)}
	for of, u := range p.Unknowns {
		if e.Stored.Uses(u.Value) {
			terms = append(terms, formula.Mul(e.Stored.Diff(u.Value), p.Partial(of, p.Time.Var)))
		}
	}
	return formula.Add(terms...)
}

// Growth returns a formula for about the fastest rate at which the reactions can amplify a small change, leaving out what
// diffusion takes from it. It is Gershgorin's bound, with each pair of couplings balanced. It holds however the unknowns are
// weighed, and weighing them by their own rates shows that a fast exchange amplifies nothing.
func (p *Problem) Growth() Expr {
	rates := make([][]Expr, len(p.Unknowns))
	for _, e := range p.Equations {
		of := slices.IndexFunc(p.Unknowns, func(u Unknown) bool { return e.Stored.Uses(u.Value) })
		if of < 0 || rates[of] != nil {
			continue
		}
		flat := p.flat(e.Rate)
		for _, u := range p.Unknowns {
			rates[of] = append(rates[of], formula.Div(flat.Diff(u.Value), e.Stored.Diff(p.Unknowns[of].Value)))
		}
	}
	bound := func(weight func(of int) Expr) Expr {
		bounds := []Expr{zero, zero}
		for i, row := range rates {
			var terms []Expr
			for j, rate := range row {
				if j == i {
					terms = append(terms, rate)
				} else if rates[j] != nil {
					pair := formula.Call("max", zero, formula.Mul(rate, rates[j][i]))
					terms = append(terms, formula.Call("sqrt", formula.Mul(pair, formula.Div(weight(i), weight(j)))))
				}
			}
			bounds = append(bounds, formula.Add(terms...))
		}
		return formula.Call("max", bounds...)
	}
	plain := bound(func(int) Expr { return one })
	byOwnRate := bound(func(of int) Expr { return formula.Add(abs(rates[of][of]), formula.Num(1/p.Span())) })
	return formula.Call("max", formula.Call("min", plain, byOwnRate), formula.Num(p.feedback))
}

// flat returns a formula with every derivative of the unknowns set to zero.
func (p *Problem) flat(e Expr) Expr {
	return without(e, slices.DeleteFunc(e.Vars(), func(v Expr) bool {
		d, _ := p.DerivativeOf(v)
		return len(d.Along) == 0
	})...)
}

package problem

import (
	"cmp"
	"fmt"
	"slices"

	"pinn/internal/formula"
)

// makeRate solves the equation for u_t.
func (b *builder) makeRate() error {
	equation := b.own(b.equation)
	switch {
	case !b.kinds.uses(equation, onRate):
		return b.doc.Errorf(equationKey, "there is no %[1]s, and only time-dependent problems are solved; write %[1]s = …, and for a steady state choose a long span of time", b.rate)
	case !b.kinds.affine(equation, onRate):
		return b.doc.Errorf(equationKey, "the equation is not linear in %[1]s, so it cannot be solved for it; write it as %[1]s = …", b.rate)
	}
	b.solved = solveFor(equation, b.rate)
	b.Linear = b.kinds.affine(b.solved, onSolution)
	for _, v := range b.kinds.vars(b.solved, onCurvature) {
		b.diffusion = append(b.diffusion, Term{b.curvatures[v][0], b.curvatures[v][1], b.solved.Diff(v)})
	}
	b.makeState(equation)
	if err := b.checkCapacity(equation.Diff(b.rate)); err != nil {
		return err
	}
	b.gatherSums()
	return b.checkFormula(equationKey, b.solved, b.states())
}

// states is the inside with typical values of the unknown.
func (b *builder) states() region { return region{b.state, b.inside.low, b.inside.high} }

// makeState gives the unknown values that the solution really takes: the start's at half
// the points, and between the extremes of the data at the rest.
func (b *builder) makeState(equation Expr) {
	u, half := b.inside.eval(b.Start), b.inside.n/2
	copy(u[half:], b.data.draw(half))
	b.state = b.inside.with(b.U, u...)
	// A derivative in which the equation is linear needs no more than the right size.
	nonlinear := b.kinds.nonlinear(equation, onSlope|onCurvature|onRate)
	var vars, starts []Expr
	for _, v := range b.kinds.vars(equation, onSlope|onCurvature) {
		size, start := b.data.size(), b.Start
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

// axesOf returns the axes along which a space derivative is taken.
func (s *statement) axesOf(derivative Expr) []int {
	if axes, ok := s.curvatures[derivative]; ok {
		return axes[:]
	}
	return []int{s.slopeAxis(derivative)}
}

// gatherSums writes Rate with as few second-order variables as it can, since each costs the
// network a pass. Derivatives whose coefficients differ by a function of place share one.
func (b *builder) gatherSums() {
	nonlinear := b.kinds.nonlinear(b.solved, onCurvature)
	renamed, groups := map[Expr]Expr{}, map[Expr]int{}
	var terms []Expr
	for k, v := range b.kinds.vars(b.solved, onCurvature) {
		term := b.diffusion[k]
		if nonlinear[v] {
			renamed[v] = b.addSum(Term{term.I, term.J, one})
			continue
		}
		renamed[v] = zero
		var factor Expr
		factor, term.Weight = term.Weight.Split(b.kinds.vars(term.Weight, onTime|onSolution)...)
		if at, ok := groups[factor]; ok {
			b.Sums[at].Terms = append(b.Sums[at].Terms, term)
		} else if !term.Weight.IsZero() {
			groups[factor] = len(b.Sums)
			terms = append(terms, formula.Mul(factor, b.addSum(term)))
		}
	}
	for _, sum := range b.Sums {
		slices.SortFunc(sum.Terms, func(p, q Term) int { return cmp.Or(p.I-q.I, p.J-q.J) })
	}
	b.Rate = formula.Add(append(terms, b.solved)...).Substitute(renamed)
}

func (b *builder) addSum(first Term) Expr {
	v := formula.Var(fmt.Sprintf("sum[%d]", len(b.Sums)))
	b.Sums = append(b.Sums, Sum{v, []Term{first}})
	return v
}

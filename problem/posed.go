package problem

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/analysis"
	"pinn/internal/formula"
	"pinn/internal/input"
)

const (
	// semidefinite is how far below zero, relative to the diagonal, rounding may put an eigenvalue.
	semidefinite = 1e-9
	// factorWork limits the points at which a matrix of order m is factored to factorWork/m³.
	factorWork = 1 << 24
)

// check refuses a problem that is not finite, or not well posed.
func (b *builder) check() error {
	if !b.strict {
		return nil
	}
	err := inOrder(b.checkGuesses, b.checkEquations, b.checkSystem, b.checkConditions, b.checkCounts, b.checkIdle, b.checkConstraints, b.checkLevels, b.checkAffine)
	if err != nil && b.Fit != nil && len(b.Fit.Named()) > 0 {
		return input.Errorf("%w (with %s)", err, list(b.Fit.Named(), func(c Fitted) string { return fmt.Sprintf("%s = %g", c.Name, c.Value) }))
	}
	return err
}

// checkGuesses refuses a guess that would be ignored.
func (b *builder) checkGuesses() error {
	for _, u := range b.Unknowns {
		if u.Evolves && b.guesses[u.Value].Valid() {
			return b.doc.Errorf(guessKey, "%s has a start, so it takes no guess; remove it", b.startName(u.Value))
		}
	}
	return nil
}

func (b *builder) checkEquations() error {
	for i, e := range b.Equations {
		if !b.kinds.uses(e.Stored, onSolution) && !b.kinds.uses(e.Rate, onSolution) {
			return b.equationError(i, "ill-posed: this equation does not involve %s; check its names", b.anyUnknown())
		}
		if err := b.checkCapacity(i); err != nil {
			return err
		}
		if err := b.checkFormula(equationKey, e.Rate, b.states()); err != nil {
			if slices.ContainsFunc(b.Named(), func(u Unknown) bool { return !u.Evolves && e.Rate.Uses(u.Value) }) && !b.Linear {
				return input.Errorf("%w, or give a problem.guess at which it is finite", err)
			}
			return err
		}
	}
	for of := range b.Named() {
		if own := b.ownEquation(of); own >= 0 {
			if err := b.checkDiffusion(own, of); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkCapacity refuses a coefficient of u_t that vanishes or changes sign.
func (b *builder) checkCapacity(equation int) error {
	terms := b.kinds.vars(b.equations[equation], onRate|onStorage)
	if len(terms) != 1 {
		return nil
	}
	if b.kinds[terms[0]] == onStorage {
		return b.checkStored(equation, b.stores[terms[0]])
	}
	c := b.written(b.equations[equation].Diff(terms[0]))
	if err := b.checkFormula(equationKey, c, b.states()); err != nil {
		return err
	}
	values := b.state.eval(c)
	if values[0] < 0 {
		c = formula.Neg(c)
	}
	where, bad := b.findNotFinite(formula.Div(one, c), b.states())
	if h := b.exceeds(formula.Neg(c), b.states(), 0); !bad && h.found() {
		where, bad = b.place(h.at, 0, c), true
	}
	if bad {
		return b.equationError(equation, "ill-posed: the coefficient of %s vanishes or changes sign (%s); keep it positive throughout the domain", b.spelt(terms[0]), where)
	}
	return nil
}

// checkStored refuses a stored formula of one unknown that turns back or jumps. It may stand still, as the water in a
// saturated soil does.
func (b *builder) checkStored(equation int, written Expr) error {
	stored := b.own(written)
	vars := b.kinds.vars(stored, onValue)
	if len(vars) != 1 {
		return nil
	}
	u, data := vars[0], b.data[b.meaning(vars[0]).Of]
	if slopes := b.state.eval(stored.Diff(u)); len(b.Unknowns) == 1 && slices.ContainsFunc(slopes, positive) && slices.ContainsFunc(slopes, negative) {
		return b.equationError(equation, "ill-posed: %s rises with %s in places and falls in others, so it does not determine it; store a quantity that only rises",
			b.short(written), u)
	}
	for _, s := range stored.Switches() {
		if !s.Jump || !slices.Equal(s.Level.Vars(), vars) {
			continue
		}
		budget, gap := rootWork/maxHazards, analysis.SameRoot*max(data.size(), math.Abs(data.middle()))
		roots := analysis.Roots(s.Level, u, data.middle()-data.size(), data.middle()+data.size(), &budget)
		if jumps := jumpsAmong(u, roots, gap, stored, b.state.first(jumpSamples)); len(jumps) > 0 {
			return b.equationError(equation, "a stored quantity that jumps, as %s does at %s = %.6g, is not supported; spread the jump over a narrow range with tanh",
				b.short(written), u, jumps[0])
		}
	}
	return nil
}

// diffusionTerm is Weight·∂I∂J u, with I <= J.
type diffusionTerm struct {
	I, J   int
	Weight Expr
}

// checkDiffusion refuses an unknown whose diffusion matrix in its own equation is not positive semidefinite. It searches
// the whole domain, in any dimension, where [builder.checkSystem] looks at a few points.
func (b *builder) checkDiffusion(equation, of int) error {
	e := b.Equations[equation]
	var diffusion []diffusionTerm
	var weights []Expr
	for _, v := range b.kinds.vars(e.Rate, onCurvature) {
		if axes := b.axesOf(v); b.meaning(v).Of == of {
			diffusion, weights = append(diffusion, diffusionTerm{I: axes[0], J: axes[1]}), append(weights, e.Rate.Diff(v))
		}
	}
	// The sign that counts as forward is that of the capacity or, without one, of the first coefficient.
	reference := e.Stored.Diff(b.unknowns[of])
	if first := slices.IndexFunc(diffusion, func(t diffusionTerm) bool { return t.I == t.J }); reference.IsZero() && first >= 0 {
		reference = weights[first]
	}
	for k, flip := 0, floats.Sum(b.state.eval(reference)) < 0; k < len(weights); k++ {
		if flip {
			weights[k] = formula.Neg(weights[k])
		}
		diffusion[k].Weight = weights[k]
	}
	values, checked := b.state.evalAll(weights), map[Expr]bool{}
	for k, term := range diffusion {
		if term.I != term.J || checked[term.Weight] {
			continue
		}
		checked[term.Weight] = true
		size := largest(values[k])
		if len(checked) > maxHazards && !slices.ContainsFunc(values[k], negative) {
			continue
		}
		if h := b.exceeds(formula.Neg(term.Weight), b.states(), max(rounding*size, math.SmallestNonzeroFloat64)); h.found() {
			return b.equationError(equation, "ill-posed: diffusion along %s runs backwards %s; %s",
				b.Space[term.I].Name, b.place(h.at, 0, term.Weight), b.reversalRemedy())
		}
	}
	if i := b.firstIndefinite(diffusion, values); i >= 0 {
		return b.equationError(equation, "ill-posed: the mixed derivatives outweigh the others %s, so diffusion runs backwards in some direction; make the matrix of their coefficients positive semidefinite",
			b.place(b.state, i, formula.Add(weights...)))
	}
	return nil
}

func (b *builder) reversalRemedy() string {
	if b.Steady {
		return "a steady equation needs second derivatives of one sign, so check the signs, or make one coordinate the time t"
	}
	if b.Backward {
		return "the past of a diffusion cannot be recovered from its final state, so check the signs or give problem.initial"
	}
	return "check the signs, or give problem.final if the equation is posed at its final time"
}

// firstIndefinite returns a point at which mixed derivatives make the matrix indefinite, or -1.
func (b *builder) firstIndefinite(diffusion []diffusionTerm, values [][]float64) int {
	row := map[int]int{} // of the axes that are mixed
	for _, term := range diffusion {
		for _, axis := range []int{term.I, term.J} {
			if _, ok := row[axis]; !ok && term.I != term.J {
				row[axis] = len(row)
			}
		}
	}
	m := len(row)
	if m == 0 {
		return -1
	}
	a := mat.NewSymDense(m, nil)
	for i := range min(b.state.n, 1+factorWork/m/m/m) {
		a.Zero()
		for k, term := range diffusion {
			if p, mixed := row[term.I]; mixed && term.I == term.J {
				a.SetSym(p, p, max(values[k][i], 0)*(1+semidefinite))
			} else if mixed {
				a.SetSym(p, row[term.J], values[k][i]/2)
			}
		}
		for p := range m {
			a.SetSym(p, p, max(a.At(p, p), 1/widest))
		}
		if !new(mat.Cholesky).Factorize(a) {
			return i
		}
	}
	return -1
}

// checkConditions checks the conditions that do not simply give a value.
func (b *builder) checkConditions() error {
	for _, p := range b.parts {
		if err := b.checkDistinct(p); err != nil {
			return err
		}
		for k, residual := range p.residuals {
			if b.Boundaries[p.boundary].Conditions[k].Value.Valid() {
				continue
			}
			c, r := b.alongNormal(residual), b.atStart(p)
			if err := b.checkFormula(p.key, c, r); err != nil {
				return err
			}
			var byValue, bySlope []Expr
			for _, v := range b.kinds.vars(c, onSolution) {
				if of := b.meaning(v).Of; b.kinds[v] == onValue {
					r.columns[v] = []float64{b.data[of].high + b.data[of].size()} // clear of the double root of u^2 = 0
					byValue = append(byValue, abs(c.Diff(v)))
				} else if axes := b.axesOf(v); b.kinds[v] == onCurvature { // one along the boundary says nothing across it
					bySlope = append(bySlope, formula.Mul(abs(c.Diff(v)), formula.Add(abs(b.Normal[axes[0]]), abs(b.Normal[axes[1]]))))
				} else {
					bySlope = append(bySlope, abs(c.Diff(v)))
				}
			}
			values, slopes := r.eval(formula.Add(byValue...)), r.eval(formula.Add(bySlope...))
			onlyAlong := len(b.Unknowns) == 1 && b.kinds.uses(residual, onSlope) && largest(slopes) == 0
			for i := range slopes {
				if onlyAlong || slopes[i] == 0 && values[i] == 0 {
					return b.doc.Errorf(p.key, "ill-posed: on %s this fixes neither %s nor its derivative across the boundary; write it with %s, the outward derivative",
						p.name, b.anyUnknown(), b.outward(0))
				}
			}
		}
	}
	return nil
}

// findFlows notes which way the flux of each condition on a derivative goes.
func (b *builder) findFlows() error {
	for _, p := range b.parts {
		for k, residual := range p.residuals {
			if b.kinds.uses(residual, onSlope|onOutward) {
				b.observeFlow(flowKey{p.boundary, k}, b.alongNormal(residual), b.atStart(p).points)
			}
		}
	}
	return nil
}

// observeFlow solves a condition with one outward derivative for that, with the unknowns at their starts.
func (b *builder) observeFlow(key flowKey, condition Expr, at points) {
	outward := b.kinds.vars(condition, onOutward)
	if len(outward) != 1 {
		return
	}
	f, seen := b.flows[key]
	if !seen {
		f.outward = noExtent
	}
	c := at.with(outward[0], 0).evalAll([]Expr{condition, condition.Diff(b.unknowns[b.meaning(outward[0]).Of]), condition.Diff(outward[0])})
	for i := range c[0] {
		f.outward = f.outward.including(-c[0][i] / c[2][i])
		f.feedback, f.held = max(f.feedback, largest([]float64{max(0, -c[1][i]/c[2][i])})), f.held || c[2][i] == 0
		f.guessed = f.guessed || b.Steady && c[1][i] != 0 && c[2][i] != 0
	}
	b.flows[key] = f
}

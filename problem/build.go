package problem

import (
	"cmp"
	"maps"
	"slices"

	"pinn/internal/formula"
	"pinn/sampler"
)

// builder turns a statement and values for its fitted constants into a checked Problem.
type builder struct {
	*Problem
	*statement
	kinds kinds // the statement's, with room for more

	inputs   []Axis
	position map[Expr]int  // of each input's variable
	given    map[Expr]Expr // the fitted constants' values and the solver's time

	// cutMargins are negative a little way inside the cuts.
	cutMargins []Expr
	inside     region
	parts      []part
	// data is the range of each unknown's start and boundary values together.
	data []extent
	// state is inside's points with typical values of the unknowns and their derivatives.
	state points
	// materials are the parts of the equations that jump at fixed places.
	materials []Expr
	roots     map[Expr][]float64 // of levels in time
	// strict is false for a problem that was accepted once, and must open whatever today's checks say.
	strict bool
}

// refuse returns bad input at a key, unless the problem is not to be checked.
func (b *builder) refuse(key, format string, args ...any) error {
	if !b.strict {
		return nil
	}
	return b.doc.Errorf(key, format, args...)
}

// build reuses domain if there is one, since it remembers its surfaces and no fitted constant changes it.
func build(s *statement, source Source, domain *sampler.Domain, strict bool) (*Problem, error) {
	fit, err := s.fit.valued(source.Values)
	if err != nil {
		return nil, err
	}
	p := &Problem{
		Source: source, Document: s.doc, Fit: fit, statement: s, Domain: domain, flows: map[flowKey]flow{},
		Space: slices.Clone(s.space), Parameters: s.parameters, Time: s.time, Steady: s.steady, Backward: s.backward,
	}
	b := &builder{Problem: p, statement: s, kinds: s.knownKinds(), inputs: append(p.fixedAxes(), p.Time),
		position: map[Expr]int{}, given: p.given(), roots: map[Expr][]float64{}, strict: strict}
	for i, a := range b.inputs {
		b.position[a.Var] = i
	}
	p.builder = b
	err = inOrder(
		b.makeDomain, b.sampleInside, b.makeUnknowns, b.findMaterials, b.makeBoundaries, b.guess, b.makeEquations, b.makeJoins,
		b.findFloating, b.check, b.findFlows, b.makeScales, b.outlineFilms, b.findDegenerate, b.findSingular, b.findDamping, b.findFaintest, b.findFocusing, b.findRoughEdges, b.findKinks, b.findBreaks,
		b.makeExempt, b.makeSensors, b.makeOutputs)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// given returns what turns a formula of the statement into one of the problem: the fitted constants' values, and the
// solver's time.
func (p *Problem) given() map[Expr]Expr {
	given := p.fittedValues()
	if t := p.Time; p.Backward {
		given[t.Var] = formula.Sub(formula.Num(t.High), formula.Sub(t.Var, formula.Num(t.Low)))
	}
	return given
}

func (p *Problem) fittedValues() map[Expr]Expr {
	values := map[Expr]Expr{}
	if p.Fit != nil {
		for _, c := range p.Fit.Constants {
			values[formula.Var(c.Name)] = formula.Num(c.Value)
		}
		maps.Copy(values, p.Fit.extents)
	}
	return values
}

// own turns a formula of the statement into one of the problem.
func (b *builder) own(e Expr) Expr {
	if len(b.given) == 0 || !e.Valid() {
		return e
	}
	return e.Substitute(b.given)
}

// written is own for a formula that may hold the variables of div() and of time derivatives, which it writes out.
func (b *builder) written(e Expr) Expr {
	if b.kinds.uses(e, onDivergence|onStorage) {
		e = e.Substitute(b.expanded)
	}
	return b.own(e)
}

func (b *builder) makeUnknowns() error {
	for _, a := range b.Space {
		b.Normal = append(b.Normal, normalVar(a))
	}
	for _, v := range b.unknowns {
		u := Unknown{Name: v.Name(), Value: v, Evolves: b.starts[v].Valid(), Exact: b.own(b.exacts[v])}
		for _, a := range b.Space {
			u.Gradient = append(u.Gradient, b.derive(b.kinds, v, a.Var))
		}
		key, start, data := b.startKey(), b.starts[v], noExtent
		if !u.Evolves {
			key, start = guessKey, b.guesses[v]
		}
		if start.Valid() {
			if err := b.checkFormula(key, b.own(start), b.inside.atTime(b.Time.Var, b.Time.Low)); err != nil {
				return err
			}
			u.Start = replace(b.own(start), b.Time.Var, formula.Num(b.Time.Low))
			data = b.extentOf(u.Start, b.inside)
		}
		if u.Exact.Valid() {
			if err := b.checkFormula(exactKey, u.Exact, b.inside); err != nil {
				return err
			}
		}
		b.Unknowns, b.data = append(b.Unknowns, u), append(b.data, data)
	}
	return nil
}

// guess gives each unknown that has no start the middle of what the conditions ask of it.
func (b *builder) guess() error {
	for of := range b.Unknowns {
		if u := &b.Unknowns[of]; !u.Start.Valid() {
			if b.data[of] == noExtent {
				b.data[of] = b.ambient(of)
			}
			u.Start = formula.Num(b.data[of].middle())
		}
	}
	return nil
}

var zero, one = formula.Num(0), formula.Num(1)

func orZero(e Expr) Expr { return cmp.Or(e, zero) }

func replace(e, part, with Expr) Expr { return e.Substitute(map[Expr]Expr{part: with}) }

// without sets variables to zero.
func without(e Expr, vars ...Expr) Expr {
	zeros := make(map[Expr]Expr, len(vars))
	for _, v := range vars {
		zeros[v] = zero
	}
	return e.Substitute(zeros)
}

// solveFor returns the v that makes e zero, where e is affine in v.
func solveFor(e, v Expr) Expr {
	rest, coefficient := without(e, v), e.Diff(v)
	if c, _ := coefficient.Number(); c < 0 {
		return formula.Div(rest, formula.Num(-c))
	}
	return formula.Div(negated(rest), coefficient)
}

// negated is −e with the sign taken into a sum, as a person would write it.
func negated(e Expr) Expr {
	switch args := e.Args(); e.Op() {
	case "+":
		return formula.Sub(negated(args[0]), args[1])
	case "-":
		return formula.Add(negated(args[0]), args[1])
	}
	return formula.Neg(e)
}

func abs(e Expr) Expr { return formula.Call("abs", e) }

package problem

import (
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
	patches    []patch

	// data is the range of the start and the boundary values together.
	startExtent, data extent
	// state is inside's points with typical values of the unknown and its derivatives.
	state points
	// solved is Rate with each second derivative a variable of its own.
	solved    Expr
	diffusion []Term // ∂solved/∂u_IJ as the weights
	// peaks are points where a source is strongest, which samples may miss.
	peaks []points
}

// build reuses domain if there is one, since it remembers its surfaces and no fitted constant changes it.
func build(s *statement, source Source, domain *sampler.Domain) (*Problem, error) {
	fit, err := s.fit.valued(source.Values)
	if err != nil {
		return nil, err
	}
	p := &Problem{
		Source: source, Document: s.doc, Unknown: s.unknown, Fit: fit, statement: s,
		Space: slices.Clone(s.space), Parameters: s.parameters, Time: s.time, Backward: s.startKey == finalKey,
		U: s.u, Gradient: s.gradient, Domain: domain,
	}
	b := &builder{Problem: p, statement: s, kinds: maps.Clone(s.kinds), inputs: p.Inputs(), position: map[Expr]int{}, given: p.fittedValues()}
	for i, a := range b.inputs {
		b.position[a.Var] = i
	}
	if p.Backward {
		t := p.Time
		b.given[t.Var] = formula.Sub(formula.Num(t.High), formula.Sub(t.Var, formula.Num(t.Low)))
		b.given[s.rate] = formula.Neg(s.rate)
	}
	err = inOrder(
		b.makeDomain, b.sampleInside, b.makeStart, b.makeBoundaries, b.makeRate, b.checkConditions, b.checkDiffusion, b.makeScales,
		b.findRoughEdges, b.findKinks, b.findInterfaces, b.findBreaks, b.makeExact)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Problem) fittedValues() map[Expr]Expr {
	values := map[Expr]Expr{}
	if p.Fit != nil {
		for _, c := range p.Fit.Constants {
			values[formula.Var(c.Name)] = formula.Num(c.Value)
		}
	}
	return values
}

// own turns a formula of the statement into one of the problem.
func (b *builder) own(e Expr) Expr {
	if len(b.given) == 0 {
		return e
	}
	return e.Substitute(b.given)
}

func (b *builder) makeStart() error {
	start := b.own(b.start)
	if err := b.checkFormula(b.startKey, start, b.inside.atTime(b.Time.Var, b.Time.Low)); err != nil {
		return err
	}
	b.Start = replace(start, b.Time.Var, formula.Num(b.Time.Low))
	b.startExtent = b.extentOf(b.Start, b.inside)
	b.data = b.startExtent
	return nil
}

func (b *builder) makeExact() error {
	if !b.exact.Valid() {
		return nil
	}
	b.Exact = b.own(b.exact)
	return b.checkFormula(exactKey, b.Exact, b.inside)
}

var zero, one = formula.Num(0), formula.Num(1)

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

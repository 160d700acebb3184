package problem

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"pinn/internal/formula"
)

const (
	// maxKnots is how many of a table's knots count as surfaces.
	maxKnots = 32
	// sameLevel is how near zero, relative to its size, a level is on a surface that is its own.
	sameLevel = 1e-9
	// sharpTip is the share of the amplitude from which the tip of a cone counts as a kink.
	sharpTip = 1e-3
)

func (b *builder) findKinks() error {
	b.Kinks = b.surfaces(append(b.kinds.switches(b.Start), b.tips()...))
	return nil
}

// tips rings each point at which a root in the start touches zero and leaves a cone, as
// sqrt(x^2 + y^2) does. Its own level never crosses the domain.
func (b *builder) tips() (rings []formula.Switch) {
	roots := 0
	b.Start.Walk(func(root Expr) {
		radicand := radicandOf(root)
		if !radicand.Valid() || !b.kinds.uses(radicand, onSpace) || len(radicand.Switches()) > 0 {
			return
		}
		if roots++; roots > maxHazards {
			return
		}
		ring := formula.Sub(radicand, formula.Num(rounding*largest(b.inside.eval(radicand))))
		h := b.exceeds(formula.Neg(ring), b.inside, 0)
		if h.found() && b.differs(h.at.eval(b.Start.Diff(root))[0]*largest(b.inside.eval(root)), sharpTip) {
			rings = append(rings, formula.Switch{Level: ring})
		}
	})
	return rings
}

func (b *builder) findInterfaces() error {
	switches := b.kinds.switches(b.solved)
	for _, s := range switches {
		if b.kinds.uses(s.Level, onSpace) && b.kinds.uses(s.Level, onTime) && !b.kinds.uses(s.Level, onSolution) && !slices.Contains(b.Moving, s.Level) {
			b.Moving = append(b.Moving, s.Level)
		}
	}
	divided := b.own(b.divided)
	terms := b.kinds.vars(divided, onDivergence)
	var stepped []Expr
	for _, v := range terms {
		if of := b.fluxes[v].of; b.kinds.uses(of, onStep) {
			stepped = append(stepped, b.own(of))
		}
	}
	// A jump in the flux alone, as in div(grad(u) + where(…)*grad(x)), leaves no trace in Rate.
	switches = append(switches, formula.Add(stepped...).Switches()...)
	jumps := b.surfaces(slices.DeleteFunc(slices.Clone(switches), func(s formula.Switch) bool { return !s.Jump }))
	periodic := slices.ContainsFunc(b.Space, func(a Axis) bool { return a.Periodic })
	flux, err := b.flux(divided, terms)
	if err != nil {
		if len(jumps) > 0 || periodic {
			return err
		}
		flux = b.Gradient // nothing jumps, so the gradient is continuous too
	}
	b.Flux, b.Interfaces = flux, jumps
	for _, level := range b.surfaces(switches) {
		if !slices.Contains(jumps, level) {
			b.Creases = append(b.Creases, level)
		}
	}
	return nil
}

// flux adds the vectors inside div() and what the other second derivatives contribute. Weights are
// relative to the div() that jumps, since a heat capacity that divides them all is no part of the flux.
func (b *builder) flux(equation Expr, terms []Expr) ([]Expr, error) {
	if len(terms) == 0 {
		return b.Gradient, nil
	}
	if !b.kinds.affine(equation, onDivergence|onCurvature) {
		return nil, b.doc.Errorf(equationKey, "a jump is not supported in an equation that is nonlinear in div() or in second derivatives; smooth it with tanh")
	}
	lead := slices.IndexFunc(terms, func(v Expr) bool { return b.kinds.uses(b.fluxes[v].of, onStep) })
	unit := equation.Diff(terms[max(lead, 0)])
	flux := slices.Repeat([]Expr{zero}, len(b.Space))
	add := func(axis int, weight, of Expr) {
		flux[axis] = formula.Add(flux[axis], formula.Mul(formula.Div(weight, unit), of))
	}
	for _, v := range terms {
		add(b.fluxes[v].axis, equation.Diff(v), b.own(b.fluxes[v].of))
	}
	for _, v := range b.kinds.vars(equation, onCurvature) {
		axes, half := b.curvatures[v], formula.Div(equation.Diff(v), formula.Num(2))
		add(axes[0], half, b.Gradient[axes[1]])
		add(axes[1], half, b.Gradient[axes[0]])
	}
	if b.kinds.uses(formula.Add(flux...), onRate) {
		return nil, b.doc.Errorf(equationKey, "a jump is not supported where %s multiplies div(); write the equation as %[1]s = …", b.rate)
	}
	return flux, nil
}

// surface is a level with its values at the samples.
type surface struct {
	level  Expr
	vars   []Expr
	values []float64
}

// surfaces returns the distinct levels of switches that stand still and cross the domain.
func (b *builder) surfaces(switches []formula.Switch) (levels []Expr) {
	var kept []surface
	for _, s := range switches {
		if !b.kinds.uses(s.Level, onSpace) || b.kinds.uses(s.Level, onTime|onSolution) {
			continue
		}
		for _, level := range b.sheets(s) {
			next := surface{level, level.Vars(), b.inside.eval(level)}
			if b.crosses(next) && !slices.ContainsFunc(kept, func(old surface) bool { return b.coincide(old, next) }) {
				kept, levels = append(kept, next), append(levels, level)
			}
		}
	}
	return levels
}

// sheets returns a switch's level, or one for each of a table's sharpest knots in the domain.
func (b *builder) sheets(s formula.Switch) (levels []Expr) {
	if len(s.Knots) == 0 {
		return []Expr{s.Level}
	}
	bends := map[float64]float64{}
	read := b.extentOf(s.Level, b.inside)
	slack := read.width() / insideSamples // for the gap between the last sample and the edge
	for _, c := range b.tables {
		if !slices.Equal(c.x, s.Knots) {
			continue
		}
		slope := func(i int) float64 { return (c.y[i+1] - c.y[i]) / (c.x[i+1] - c.x[i]) }
		for i := 1; i < len(c.x)-1; i++ {
			bend := math.Abs(slope(i) - slope(i-1))
			if read.low-slack < c.x[i] && c.x[i] < read.high+slack && bend > sameLevel*math.Abs(slope(i)) {
				bends[c.x[i]] = max(bends[c.x[i]], bend)
			}
		}
	}
	knots := slices.SortedFunc(maps.Keys(bends), func(p, q float64) int { return cmp.Or(cmp.Compare(bends[q], bends[p]), cmp.Compare(p, q)) })
	for _, knot := range knots[:min(len(knots), maxKnots)] {
		levels = append(levels, formula.Sub(s.Level, formula.Num(knot)))
	}
	return levels
}

func (b *builder) crosses(s surface) bool {
	return (slices.ContainsFunc(s.values, positive) || b.above(s.level, b.inside, math.SmallestNonzeroFloat64).value > 0) &&
		(slices.ContainsFunc(s.values, negative) || b.above(formula.Neg(s.level), b.inside, math.SmallestNonzeroFloat64).value > 0)
}

// coincide reports whether two levels vanish in the same places.
func (b *builder) coincide(p, q surface) bool {
	if !slices.Equal(p.vars, q.vars) {
		return false
	}
	ratio := q.values[0] / p.values[0]
	proportional := true
	for i, v := range p.values {
		if (ratio*v > 0) != (q.values[i] > 0) {
			return p.level == q.level
		}
		proportional = proportional && math.Abs(ratio*v-q.values[i]) <= sameLevel*math.Abs(q.values[i])
	}
	if proportional {
		return true
	}
	on := b.inTime(b.Domain.Surface(evenly, faceSamples, q.level, nil))
	return on.n > 0 && largest(on.eval(p.level)) <= sameLevel*largest(p.values)
}

package problem

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/sampler"
)

// No finite basis follows a jump at every point, so the promise on the largest error leaves out its close
// neighbourhood. Distances are measured with each axis of the box scaled to unit length.
const (
	// A jump that diffuses away is exempt within suddenDistance of its place, for settlingShare of the span or until it has
	// diffused over settledDistance, whichever comes first.
	suddenDistance, settlingShare, settledDistance = 0.05, 0.005, 0.04
	// LastingDistance is how near a jump that stays, in a boundary's values, a point is exempt.
	LastingDistance = 0.01
)

func (b *builder) makeExempt() error {
	b.Settling = settlingShare * b.Span()
	for i, a := range b.Space {
		b.Settling = min(b.Settling, math.Pow(settledDistance*a.width(), 2)/b.Diffusivity[i])
	}
	var atStart, atJumps, lasting []Expr
	for _, u := range b.Unknowns {
		for _, s := range u.Start.Switches() {
			if u.Evolves && s.Jump {
				atStart = append(atStart, b.near(b.sheet(s), suddenDistance))
			}
		}
	}
	for axis, a := range b.Space {
		if a.Rough {
			atStart = append(atStart, b.nearFaces(suddenDistance, sampler.Face{Axis: axis}, sampler.Face{Axis: axis, High: true}))
		}
	}
	for i, p := range b.parts {
		if p.rough {
			atStart = append(atStart, b.nearPart(p, suddenDistance))
		}
		if p.jumps {
			atJumps = append(atJumps, b.nearPart(p, suddenDistance))
		}
		lasting = append(lasting, b.valueSteps(p)...)
		for _, other := range b.parts[:i] {
			lasting = append(lasting, b.mismatches(p, other)...)
		}
	}
	young := func(age Expr) Expr { return formula.Call("<=", age, formula.Num(b.Settling*(1+rounding))) }
	b.Exempt = anyOf(append(lasting,
		formula.Mul(young(formula.Sub(b.Time.Var, formula.Num(b.Time.Low))), anyOf(atStart...)), formula.Mul(young(Age), anyOf(atJumps...)))...)
	return nil
}

func anyOf(tests ...Expr) Expr { return formula.Call("max", append([]Expr{zero, zero}, tests...)...) }

// change returns about how much a formula changes over a distance.
func (b *builder) change(e Expr, distance float64) Expr {
	var squares []Expr
	for _, v := range b.kinds.vars(e, onSpace) {
		squares = append(squares, formula.Pow(formula.Mul(formula.Num(distance*b.inputs[b.position[v]].width()), e.Diff(v)), formula.Num(2)))
	}
	return formula.Call("sqrt", formula.Add(squares...))
}

// near tests whether a level's zero is within a distance.
func (b *builder) near(level Expr, distance float64) Expr {
	return formula.Call("<", abs(level), b.change(level, distance))
}

func (b *builder) nearFaces(distance float64, faces ...sampler.Face) Expr {
	tests := make([]Expr, len(faces))
	for i, f := range faces {
		tests[i] = b.near(b.Distance(f), distance)
	}
	return anyOf(tests...)
}

func (b *builder) nearPart(p part, distance float64) Expr {
	if p.level.Valid() {
		return b.near(p.level, distance)
	}
	return b.nearFaces(distance, b.Boundaries[p.boundary].Faces...)
}

// apart tests whether two values differ by more than their slopes can explain.
func (b *builder) apart(of int, first, second Expr) Expr {
	gap := formula.Sub(first, second)
	return formula.Call(">", abs(gap), formula.Add(b.change(gap, 2*LastingDistance), formula.Num(agreements[1].tolerance*b.Unknowns[of].Amplitude)))
}

// valueSteps returns a test for each place where a part's given value jumps along it.
func (b *builder) valueSteps(p part) (tests []Expr) {
	for _, c := range b.Boundaries[p.boundary].Conditions {
		if !c.Value.Valid() {
			continue
		}
		b.kinds.descend(c.Value, onStep, func(step Expr) bool {
			if !isStep(step) || !b.kinds.uses(step, onSpace) || step.Op() == "slope" {
				return true
			}
			switches, jumps := step.Switches(), one
			if len(switches) == 0 { // as in x < x
				return true
			} else if !slices.Contains([]string{"sign", "floor", "mod"}, step.Op()) { // a test, whose branches may meet
				jumps = b.apart(c.Of, replace(c.Value, step, one), replace(c.Value, step, zero))
			}
			tests = append(tests, formula.Mul(b.nearPart(p, LastingDistance), b.near(switches[len(switches)-1].Level, LastingDistance), jumps))
			return true
		})
	}
	return tests
}

// mismatches returns a test for each corner at which two parts give an unknown different values. A pressure is as singular
// as a velocity's slope, so where there is one, different formulas are enough.
func (b *builder) mismatches(p, q part) (tests []Expr) {
	for _, c := range b.Boundaries[p.boundary].Conditions {
		for _, other := range b.Boundaries[q.boundary].Conditions {
			if !c.Value.Valid() || !other.Value.Valid() || c.Of != other.Of || c.Value == other.Value {
				continue
			}
			corner := formula.Mul(b.nearPart(p, LastingDistance), b.nearPart(q, LastingDistance))
			if !b.hasPressure() {
				corner = formula.Mul(corner, b.apart(c.Of, c.Value, other.Value))
			}
			tests = append(tests, corner)
		}
	}
	return tests
}

// hasPressure reports a constraint on slopes alone, such as div(u) = 0, beside equations of second order.
func (b *builder) hasPressure() bool {
	second := func(e Equation) bool { return b.kinds.uses(e.Rate, onCurvature) }
	return slices.ContainsFunc(b.Equations, second) &&
		slices.ContainsFunc(b.Equations, func(e Equation) bool { return e.Stored.IsZero() && !second(e) && b.kinds.uses(e.Rate, onSlope) })
}

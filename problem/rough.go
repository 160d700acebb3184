package problem

import (
	"math"

	"pinn/internal/formula"
)

// agreements are the tests of whether the start meets a condition: on the boundary itself,
// and a hair inside and later, which sees a jump that sits exactly on it.
var agreements = []struct {
	step      float64 // relative to each range
	tolerance float64 // relative to the amplitude
}{{0, 1e-9}, {1e-13, 2e-7}}

func (b *builder) findRoughEdges() error {
	for _, p := range b.patches {
		edge := &b.Boundaries[p.boundary]
		edge.Rough = edge.Rough || b.disagrees(p)
	}
	for i, a := range b.Space {
		b.Space[i].Rough = a.Periodic && b.hasSeam(a)
	}
	return nil
}

// differs reports whether a difference in u is more than tolerance and rounding allow.
func (b *builder) differs(difference, tolerance float64) bool {
	return !(math.Abs(difference) <= tolerance*b.Scales.Amplitude+rounding*math.Abs(b.Scales.Offset))
}

func (b *builder) disagrees(p patch) bool {
	condition := b.Boundaries[p.boundary].Condition
	unknowns, starts := []Expr{b.U}, []Expr{b.Start}
	for _, v := range b.kinds.vars(condition, onSlope) {
		unknowns, starts = append(unknowns, v), append(starts, b.Start.Diff(b.Space[b.slopeAxis(v)].Var))
	}
	// The condition's response to a unit change of u across the domain puts it in the units of u.
	c, length := b.alongNormal(p), formula.Num(b.Space[p.across[0]].width())
	response := b.atStart(p).eval(formula.Add(abs(c.Diff(b.U)), formula.Div(abs(c.Diff(b.outward)), length)))
	for _, test := range agreements {
		at := p.with(b.Time.Var, b.Time.Low+test.step*b.Time.width())
		for i, column := range b.inward(p, test.step).evalAll(starts) {
			at.columns[unknowns[i]] = column
		}
		for i, residual := range at.eval(condition) {
			if residual != 0 && b.differs(residual/response[i], test.tolerance) {
				return true
			}
		}
	}
	return false
}

// inward moves a patch's points into the domain.
func (b *builder) inward(p patch, step float64) points {
	moved := p.first(p.n)
	for axis, a := range b.Space {
		x := make([]float64, p.n)
		for i, n := range p.columns[b.Normal[axis]] {
			x[i] = p.columns[a.Var][i] - step*a.width()*n
		}
		moved.columns[a.Var] = x
	}
	return moved
}

// hasSeam reports whether the start or its slope differs between the ends of a periodic axis.
func (b *builder) hasSeam(a Axis) bool {
	both := []Expr{b.Start, formula.Mul(formula.Num(a.width()), b.Start.Diff(a.Var))}
	for _, test := range agreements {
		for _, e := range both {
			low := replace(e, a.Var, formula.Num(a.Low+test.step*a.width()))
			high := replace(e, a.Var, formula.Num(a.High-test.step*a.width()))
			for _, difference := range b.inside.eval(formula.Sub(high, low)) {
				if b.differs(difference, test.tolerance) {
					return true
				}
			}
		}
	}
	return false
}

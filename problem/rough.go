package problem

import (
	"math"

	"pinn/internal/formula"
)

// seamSamples is the fewest points on each periodic seam.
const seamSamples = 4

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
	b.findSeams()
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

// findSeams marks the periodic axes between whose ends the start or its slope differs.
func (b *builder) findSeams() {
	var periodic []int
	outputs := []Expr{b.Start}
	for axis, a := range b.Space {
		if a.Periodic {
			periodic, outputs = append(periodic, axis), append(outputs, formula.Mul(formula.Num(a.width()), b.Start.Diff(a.Var)))
		}
	}
	if len(periodic) == 0 {
		return
	}
	at := b.inside.first(max(seamSamples, insideSamples/len(periodic)))
	var vars []Expr
	var in [][]float64
	for _, a := range b.inputs {
		vars, in = append(vars, a.Var), append(in, at.columns[a.Var])
	}
	m := compile(vars, outputs)
	for k, axis := range periodic {
		a := &b.Space[axis]
		valuesAndSlopes := func(x float64) []float64 {
			both, out := make([]float64, 2*at.n), make([][]float64, len(outputs))
			in[axis], out[0], out[k+1] = []float64{x}, both[:at.n], both[at.n:]
			m.Eval(in, out)
			return both
		}
		for _, test := range agreements {
			low := valuesAndSlopes(a.Low + test.step*a.width())
			for i, high := range valuesAndSlopes(a.High - test.step*a.width()) {
				a.Rough = a.Rough || b.differs(high-low[i], test.tolerance)
			}
		}
		in[axis] = at.columns[a.Var]
	}
}

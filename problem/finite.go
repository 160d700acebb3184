package problem

import (
	"math"
	"slices"

	"pinn/internal/formula"
)

const (
	// maxHazards limits the searches for one formula; a sum() repeats the same few.
	maxHazards = 32
	// A pole is a point where a formula is poleRatio times larger than at any sample,
	// and than it is a step of poleStep of each range away.
	poleRatio = 30
	poleStep  = 1e-7
)

// checkFormula refuses a formula that is not finite in r, or that reads a table beyond its ends.
func (b *builder) checkFormula(key string, e Expr, r region) error {
	if !b.strict {
		return nil
	}
	if where, bad := b.findNotFinite(e, r); bad {
		causes := "a division by zero, an overflow, or a root or logarithm of a negative number"
		if key == equationKey {
			causes += ", or an infinite slope inside a derivative"
		}
		return b.doc.Errorf(key, "not finite %s; look for %s, and change the formula or the domain", where, causes)
	}
	return b.checkTables(key, e, r)
}

func (b *builder) findNotFinite(e Expr, r region) (where string, bad bool) {
	values := r.eval(e)
	if i := slices.IndexFunc(values, notFinite); i >= 0 {
		return b.place(r.points, i, e), true
	}
	for _, danger := range b.hazards(e) {
		if h := b.above(danger, r, 0); h.found() && b.blowsUp(e, h.at, largest(values)) {
			return b.place(h.at, 0, danger), true
		}
	}
	return "", false
}

// hazards returns formulas of the inputs that are negative wherever e's operations are safe.
func (b *builder) hazards(e Expr) (dangers []Expr) {
	e.Walk(func(part Expr) {
		if len(dangers) == maxHazards {
			return
		}
		d := hazard(part)
		if b.kinds.uses(d, onInputs) && !b.kinds.uses(d, onSolution) && !slices.Contains(dangers, d) {
			dangers = append(dangers, d)
		}
	})
	return dangers
}

func hazard(e Expr) Expr {
	if radicand := radicandOf(e); radicand.Valid() {
		return formula.Neg(radicand)
	}
	switch args := e.Args(); e.Op() {
	case "/", "mod":
		return formula.Neg(abs(args[1]))
	case "^":
		if power, _ := args[1].Number(); power < 0 {
			return formula.Neg(abs(args[0]))
		}
	case "log", "log10":
		return formula.Neg(args[0])
	case "asin", "acos":
		return formula.Sub(abs(args[0]), one)
	case "tan":
		return formula.Neg(abs(formula.Call("cos", args[0])))
	}
	return Expr{}
}

// radicandOf returns what is under a root or a power that may be fractional, or none.
func radicandOf(e Expr) Expr {
	switch e.Op() {
	case "^":
		if power, ok := e.Args()[1].Number(); ok && power == math.Trunc(power) {
			return Expr{}
		}
	case "sqrt":
	default:
		return Expr{}
	}
	return e.Args()[0]
}

// blowsUp tells a pole from a point that where() guards, or where the numerator vanishes too.
func (b *builder) blowsUp(e Expr, at points, usual float64) bool {
	value := math.Abs(at.eval(e)[0])
	if !finite(value) {
		return true
	}
	if value <= poleRatio*usual {
		return false
	}
	near := at.first(1)
	for i, v := range b.kinds.vars(e, onInputs) {
		// Unequal steps leave a diagonal such as x = y too.
		near.columns[v] = []float64{at.value(v, 0) + poleStep*b.inputs[b.position[v]].width()/math.Sqrt(float64(i+1))}
	}
	return !(value < poleRatio*math.Abs(near.eval(e)[0]))
}

func (b *builder) checkTables(key string, e Expr, r region) error {
	if len(b.tables) == 0 {
		return nil
	}
	for _, s := range e.Switches() {
		if len(s.Knots) == 0 || b.kinds.uses(s.Level, onSolution) {
			continue
		}
		first, last := s.Knots[0], s.Knots[len(s.Knots)-1]
		beyond := formula.Call("max", formula.Sub(formula.Num(first), s.Level), formula.Sub(s.Level, formula.Num(last)))
		if h := b.exceeds(beyond, r, onEdge*(last-first)); h.found() {
			return b.doc.Errorf(key, "table() covers %g to %g but is read at %.6g; check the units, extend the table or narrow the domain",
				first, last, h.at.eval(s.Level)[0])
		}
	}
	return nil
}

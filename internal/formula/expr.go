// Package formula parses, differentiates and evaluates the formulas of a problem file.
package formula

import (
	"math"
	"slices"
	"strings"
	"unique"
)

// Expr is an immutable expression. Equal structures are stored once, so == compares
// structure and an Expr can be a map key. The zero Expr means "absent".
type Expr struct{ h unique.Handle[node] }

type node struct {
	op    op
	depth int32
	args  [maxArity]Expr
	bits  uint64                // a number's value, or a variable's slot in a filter
	text  unique.Handle[string] // a variable's name, or a table's packed rows
	vars  unique.Handle[filter]
}

var zero, one = Num(0), Num(1)

// Num is the constant v. There is one zero and one NaN.
func Num(v float64) Expr {
	switch {
	case v == 0:
		v = 0
	case math.IsNaN(v):
		v = math.NaN()
	}
	return Expr{unique.Make(node{op: opNum, bits: math.Float64bits(v), vars: noVars})}
}

// Var is the variable called name.
func Var(name string) Expr {
	slot, vars := filterOf(name)
	return Expr{unique.Make(node{op: opVar, bits: slot, text: unique.Make(name), vars: vars})}
}

// intern stores n with the given arguments, without simplifying.
func intern(n node, args ...Expr) Expr {
	n.vars = noVars
	for i, a := range args {
		n.args[i] = a
		n.depth = max(n.depth, a.h.Value().depth+1)
		n.vars = union(n.vars, a.h.Value().vars)
	}
	return Expr{unique.Make(n)}
}

func raw(o op, args ...Expr) Expr { return intern(node{op: o}, args...) }

func (e Expr) op() op {
	if !e.Valid() {
		return opAbsent
	}
	return e.h.Value().op
}

func (e Expr) arg(i int) Expr { return e.h.Value().args[i] }
func (e Expr) arity() int     { return ops[e.op()].arity }

// Valid reports whether e is present.
func (e Expr) Valid() bool { return e != Expr{} }

// IsZero reports whether e is the constant 0.
func (e Expr) IsZero() bool { return e == zero }

// Number returns the value of a constant.
func (e Expr) Number() (float64, bool) {
	if e.op() != opNum {
		return 0, false
	}
	return math.Float64frombits(e.h.Value().bits), true
}

// Name returns the name of a variable, and "" for anything else.
func (e Expr) Name() string {
	if e.op() != opVar {
		return ""
	}
	return e.h.Value().text.Value()
}

// Op names the outermost operation: "num", "var", "+", "-", "*", "/", "^", "neg", "table",
// "slope" (a table's derivative), or a name that [Call] takes.
func (e Expr) Op() string { return ops[e.op()].name }

// Args returns the operands of the outermost operation.
func (e Expr) Args() []Expr {
	args := make([]Expr, e.arity())
	for i := range args {
		args[i] = e.arg(i)
	}
	return args
}

// Walk visits each distinct subexpression once, children first.
func (e Expr) Walk(visit func(Expr)) { e.walk(map[Expr]bool{}, visit) }

// walk is Walk over what is not yet in seen.
func (e Expr) walk(seen map[Expr]bool, visit func(Expr)) {
	if !e.Valid() || seen[e] {
		return
	}
	seen[e] = true
	for _, arg := range e.h.Value().args {
		arg.walk(seen, visit)
	}
	visit(e)
}

// Size counts the distinct subexpressions.
func (e Expr) Size() int {
	size := 0
	e.Walk(func(Expr) { size++ })
	return size
}

// Vars lists the variables of e, sorted by name.
func (e Expr) Vars() []Expr {
	var vars []Expr
	e.Walk(func(s Expr) {
		if s.op() == opVar {
			vars = append(vars, s)
		}
	})
	slices.SortFunc(vars, func(a, b Expr) int { return strings.Compare(a.Name(), b.Name()) })
	return vars
}

// At evaluates e at one point, slowly. A variable without a value is NaN.
func (e Expr) At(values map[Expr]float64) float64 {
	known := map[Expr]float64{}
	e.Walk(func(s Expr) {
		v, ok := values[s]
		if !ok {
			v, ok = s.Number()
		}
		switch {
		case ok:
		case s.op() == opVar:
			v = math.NaN()
		default:
			n := s.h.Value()
			v = n.value(known[n.args[0]], known[n.args[1]], known[n.args[2]])
		}
		known[s] = v
	})
	return known[e]
}

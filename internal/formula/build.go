package formula

import (
	"fmt"
	"math"
)

// maxFactor bounds a collected numeric factor and its reciprocal. Collecting all of
// prod(6*x*(1-x)) in a thousand dimensions would overflow, though the product does not.
const maxFactor = 1e100

// Add sums its terms as a balanced tree.
func Add(terms ...Expr) Expr { return balanced(opAdd, zero, terms) }

// Mul multiplies its factors as a balanced tree.
func Mul(factors ...Expr) Expr { return balanced(opMul, one, factors) }

// Sub is a − b.
func Sub(a, b Expr) Expr { return apply(opSub, a, b) }

// Div is a / b.
func Div(a, b Expr) Expr { return apply(opDiv, a, b) }

// Pow is a to the power b.
func Pow(a, b Expr) Expr { return apply(opPow, a, b) }

// Neg is −a.
func Neg(a Expr) Expr { return apply(opNeg, a) }

// Call applies a function, a comparison, "and", "or" or "not". Truth is 1 and falsehood 0.
// It panics on a wrong name or number of arguments.
func Call(name string, args ...Expr) Expr {
	o := opNamed[name]
	if o < opAdd || !o.accepts(len(args)) {
		panic(fmt.Sprintf("formula: no function %q of %d arguments", name, len(args)))
	}
	if o.variadic() {
		return balanced(o, Expr{}, args)
	}
	return apply(o, args...)
}

func (o op) variadic() bool { return o == opMin || o == opMax || o == opAnd || o == opOr }

func (o op) accepts(n int) bool { return n == ops[o].arity || n > ops[o].arity && o.variadic() }

func balanced(o op, empty Expr, args []Expr) Expr {
	switch len(args) {
	case 0:
		return empty
	case 1:
		return args[0]
	}
	half := (len(args) + 1) / 2
	return apply(o, balanced(o, empty, args[:half]), balanced(o, empty, args[half:]))
}

func apply(o op, args ...Expr) Expr { return build(node{op: o}, args...) }

// build applies n's operation to args, folding constants and identities.
func build(n node, args ...Expr) Expr {
	var values [maxArity]float64
	constant := true
	for i, a := range args {
		v, ok := a.Number()
		values[i], constant = v, constant && ok
	}
	if constant {
		return Num(n.value(values[0], values[1], values[2]))
	}
	switch n.op {
	case opAdd:
		return add(args[0], args[1], 1)
	case opSub:
		return add(args[0], args[1], -1)
	case opMul:
		return multiply(args[0], args[1])
	case opDiv:
		return divide(args[0], args[1])
	case opNeg:
		return negate(args[0])
	case opPow:
		if args[1] == zero || args[0] == one {
			return one
		}
		if args[1] == one {
			return args[0]
		}
	case opWhere:
		if args[0] == zero {
			return args[2]
		}
		if args[0].op() == opNum || args[1] == args[2] {
			return args[1]
		}
	case opMin, opMax:
		if args[0] == args[1] {
			return args[0]
		}
	}
	return intern(n, args...)
}

// factor writes e as c·rest.
func (e Expr) factor() (c float64, rest Expr) {
	switch e.op() {
	case opNum:
		c, _ = e.Number()
		return c, one
	case opNeg:
		c, rest = e.arg(0).factor()
		return -c, rest
	case opMul:
		if c, ok := e.arg(0).Number(); ok {
			return c, e.arg(1)
		}
	case opDiv:
		if c, ok := e.arg(1).Number(); ok {
			return 1 / c, e.arg(0)
		}
	}
	return 1, e
}

// scaled is the inverse of factor.
func scaled(c float64, rest Expr) Expr {
	switch {
	case c == 0 || rest == one:
		return Num(c)
	case c == 1:
		return rest
	case c == -1:
		return raw(opNeg, rest)
	}
	return raw(opMul, Num(c), rest)
}

func moderate(c float64) bool { return 1/maxFactor <= math.Abs(c) && math.Abs(c) <= maxFactor }

func negate(a Expr) Expr {
	switch a.op() {
	case opNeg:
		return a.arg(0)
	case opNum, opMul:
		c, rest := a.factor()
		return scaled(-c, rest)
	}
	return raw(opNeg, a)
}

// add is a + sign·b.
func add(a, b Expr, sign float64) Expr {
	switch {
	case b == zero:
		return a
	case a == zero && sign > 0:
		return b
	case a == zero:
		return negate(b)
	}
	ca, ra := a.factor()
	cb, rb := b.factor()
	if ra == rb {
		return scaled(ca+sign*cb, ra)
	}
	if b.op() == opNeg || cb < 0 && b.op() != opDiv {
		b, sign = negate(b), -sign
	}
	if sign < 0 {
		return raw(opSub, a, b)
	}
	return raw(opAdd, a, b)
}

func multiply(a, b Expr) Expr {
	if b.op() == opNum {
		a, b = b, a
	}
	switch a {
	case zero:
		return zero
	case one:
		return b
	}
	ca, ra := a.factor()
	cb, rb := b.factor()
	switch c := ca * cb; {
	case !moderate(c):
		return raw(opMul, a, b)
	case ra == one:
		return scaled(c, rb)
	case ra.op() == opDiv && ra.arg(1) == rb:
		return multiply(Num(c), ra.arg(0))
	case rb.op() == opDiv && rb.arg(1) == ra:
		return multiply(Num(c), rb.arg(0))
	case ra == rb:
		return scaled(c, raw(opPow, ra, Num(2)))
	default:
		return scaled(c, raw(opMul, ra, rb))
	}
}

func divide(a, b Expr) Expr {
	switch {
	case b == zero:
		return multiply(Num(math.Inf(1)), a)
	case a == zero || b == one:
		return a
	case a == b:
		return one
	}
	ca, ra := a.factor()
	cb, rb := b.factor()
	switch c := ca / cb; {
	case !moderate(c):
		return raw(opDiv, a, b)
	case ra == rb:
		return Num(c)
	case rb == one && ca == 1 && cb != -1:
		return raw(opDiv, a, b) // x/L is exactly 1 at x = L, and (1/L)·x need not be
	case rb == one:
		return scaled(c, ra)
	case rb.op() == opDiv && rb.arg(0) == one: // a/(1/r) has no pole at r = 0, and must not seem to
		return scaled(c, multiply(ra, rb.arg(1)))
	default:
		return scaled(c, raw(opDiv, ra, rb))
	}
}

package formula

import (
	"cmp"
	"math"
	"slices"
)

// Matcher proves formulas equal from their structure. It sees through the order of operands, signs, numeric factors, the
// parity of functions, and the rounding of numbers. It evaluates nothing, so no feature is too narrow for it. Its zero
// value is ready.
type Matcher struct {
	sums  map[Expr]sum
	ranks map[Expr]int
	// sizes are the sizes of the numbers met so far, in order.
	sizes []float64
}

// sum is a formula as multiples of formulas that are no sums, in the order of their ranks.
type sum []multiple

// multiple is by·of. The sizes of the numbers that were added to make by add up to gross.
type multiple struct {
	of        Expr
	by, gross float64
}

// Same reports that two formulas are certainly equal.
func (m *Matcher) Same(a, b Expr) bool {
	if m.sums == nil {
		m.sums, m.ranks = map[Expr]sum{}, map[Expr]int{}
	}
	return a == b || m.form(a) == m.form(b)
}

// form returns the one spelling of all the formulas that match e.
func (m *Matcher) form(e Expr) Expr { return m.spell(m.sum(e)) }

func (m *Matcher) spell(s sum) Expr {
	total := zero
	for _, t := range s {
		term := t.of
		if by := m.snap(t.by, t.gross); by != 1 {
			term = raw(opMul, Num(by), term)
		}
		if total != zero {
			term = raw(opAdd, total, term)
		}
		total = term
	}
	return total
}

// roundings is the share of their sizes by which rounding may have changed a sum of numbers.
const roundings = 0x1p-49

// snap returns the number met before that differs from v only by rounding, or else v.
func (m *Matcher) snap(v, gross float64) float64 {
	at, _ := slices.BinarySearch(m.sizes, math.Abs(v)-roundings*gross)
	if at == len(m.sizes) || !(m.sizes[at] <= math.Abs(v)+roundings*gross) {
		m.sizes = slices.Insert(m.sizes, at, math.Abs(v))
	}
	return math.Copysign(m.sizes[at], v)
}

func (m *Matcher) compare(a, b Expr) int {
	for _, e := range []Expr{a, b} {
		if m.ranks[e] == 0 {
			m.ranks[e] = 1 + len(m.ranks)
		}
	}
	return cmp.Compare(m.ranks[a], m.ranks[b])
}

func times(by float64, of Expr) sum {
	if by == 0 {
		return nil
	}
	return sum{{of, by, math.Abs(by)}}
}

// add returns a + factor·b.
func (m *Matcher) add(a, b sum, factor float64) sum {
	total := slices.Clone(a)
	for _, t := range b {
		at, found := slices.BinarySearchFunc(total, t.of, func(own multiple, of Expr) int { return m.compare(own.of, of) })
		if !found {
			total = slices.Insert(total, at, multiple{of: t.of})
		}
		total[at].by, total[at].gross = total[at].by+factor*t.by, total[at].gross+math.Abs(factor)*t.gross
	}
	return slices.DeleteFunc(total, func(t multiple) bool { return math.Abs(t.by) <= roundings*t.gross && t.gross < math.Inf(1) })
}

// factor returns e as a number times a spelling that it shares with −e.
func (m *Matcher) factor(e Expr) (by float64, of Expr) {
	s := m.sum(e)
	switch len(s) {
	case 0:
		return 0, one
	case 1:
		return s[0].by, s[0].of
	}
	by = math.Copysign(1, s[0].by)
	return by, m.spell(m.add(nil, s, by))
}

// chain spells an operation whose operands may come in any order and grouping.
func (m *Matcher) chain(o op, operands ...Expr) Expr {
	for i := 0; i < len(operands); i++ {
		for operands[i].op() == o {
			operands = append(operands, operands[i].arg(1))
			operands[i] = operands[i].arg(0)
		}
	}
	slices.SortFunc(operands, m.compare)
	total := operands[0]
	for _, e := range operands[1:] {
		total = raw(o, total, e)
	}
	return total
}

func (m *Matcher) sum(e Expr) sum {
	s, ok := m.sums[e]
	if !ok {
		s = m.expand(e)
		m.sums[e] = s
	}
	return s
}

func (m *Matcher) expand(e Expr) sum {
	a, b := e.arg(0), e.arg(1)
	switch o := e.op(); o {
	case opNum:
		v, _ := e.Number()
		return times(v, one)
	case opNeg:
		return m.add(nil, m.sum(a), -1)
	case opAdd:
		return m.add(m.sum(a), m.sum(b), 1)
	case opSub:
		return m.add(m.sum(a), m.sum(b), -1)
	case opMul, opDiv:
		return m.product(o, a, b)
	case opPow:
		if n, ok := b.Number(); ok && n == math.Round(n) && math.Abs(n) < 1<<10 {
			by, of := m.factor(a)
			return times(math.Pow(math.Copysign(1, by), n), raw(o, m.spell(times(math.Abs(by), of)), b))
		}
	case opGreater, opGreaterEqual:
		return m.sum(raw(o-opGreater+opLess, b, a))
	case opLess, opLessEqual:
		return times(1, raw(o, m.spell(m.add(m.sum(a), m.sum(b), -1)), zero))
	case opAnd, opOr, opMin, opMax:
		return times(1, m.chain(o, m.form(a), m.form(b)))
	case opWhere:
		holds := raw(opNot, raw(opNot, a))
		return m.add(m.product(opMul, holds, b), m.product(opMul, raw(opNot, a), e.arg(2)), 1)
	case opAbs, opCos, opCosh:
		by, of := m.factor(a)
		return times(1, raw(o, m.spell(times(math.Abs(by), of))))
	case opSin, opTan, opSinh, opTanh, opAsin, opAtan, opAsinh, opSign, opErf:
		by, of := m.factor(a)
		return times(math.Copysign(1, by), raw(o, m.spell(times(math.Abs(by), of))))
	}
	if e.arity() == 0 {
		return times(1, e)
	}
	args := e.Args()
	for i, arg := range args {
		args[i] = m.form(arg)
	}
	return times(1, intern(node{op: e.op(), text: e.h.Value().text}, args...))
}

func (m *Matcher) product(o op, a, b Expr) sum {
	first, left := m.factor(a)
	second, right := m.factor(b)
	if o == opDiv {
		if second = 1 / second; right != one {
			right = raw(opDiv, one, right)
		}
	}
	switch {
	case right == one:
		return m.add(nil, m.sum(a), second)
	case left == one && o == opMul:
		return m.add(nil, m.sum(b), first)
	case left == one:
		return times(first*second, right)
	}
	return times(first*second, m.chain(opMul, left, right))
}

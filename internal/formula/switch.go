package formula

import "math"

// Switch is a place where an expression is not smooth: where Level is zero or, if there are
// Knots, where it equals one of them.
type Switch struct {
	Level Expr
	Jump  bool // the value itself may jump, and not only a derivative
	Knots []float64
}

// Switches lists where e is not smooth, innermost first. A level without knots is listed once.
func (e Expr) Switches() []Switch {
	var list []Switch
	place := map[Expr]int{}
	e.Walk(func(s Expr) {
		if s.op().tabular() {
			list = append(list, Switch{s.arg(0), s.op() == opSlope, unpack(s.h.Value().text).X})
			return
		}
		level, jump := s.level()
		if !level.Valid() || level.op() == opNum {
			return
		}
		if i, ok := place[level]; ok {
			list[i].Jump = list[i].Jump || jump
			return
		}
		place[level] = len(list)
		list = append(list, Switch{Level: level, Jump: jump})
	})
	return list
}

// level is zero where the outermost operation is not smooth, and absent if it always is.
func (e Expr) level() (level Expr, jump bool) {
	n := e.h.Value()
	a, b := n.args[0], n.args[1]
	atIntegers := func(v Expr) Expr { return apply(opSin, Mul(Num(math.Pi), v)) }
	switch n.op {
	case opMin, opMax:
		return Sub(a, b), false
	case opAbs, opSqrt:
		return a, false
	case opSign:
		return a, true
	case opFloor:
		return atIntegers(a), true
	case opMod:
		return atIntegers(Div(a, b)), true
	case opPow:
		if p, ok := b.Number(); !ok || !whole(p) {
			return a, false
		}
	}
	if n.op.compares() {
		return Sub(a, b), true
	}
	return Expr{}, false
}

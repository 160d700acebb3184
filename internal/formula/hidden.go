package formula

import (
	"math"
	"slices"
)

// Samples of a formula in a box show all that it does there, unless one of its operations turns a gentle change in its
// operands into a sharp one: exp of an argument that sweeps over 100, a quotient whose divisor comes near zero, a test
// that changes its answer. Each operation has a rule for when it is sharp, as it has one for its derivative. The
// change in a sharp operation's value is carried to the outputs by the chain rule, in interval arithmetic, and
// bounds what samples may miss. Nothing here depends on how a pulse is spelt.

// MaxAxes is the most axes that a box of [Machine.Hidden] has. One axis may stand for many variables.
const MaxAxes = 5

// Range describes an input over a box.
type Range struct {
	Low, High float64
	// Change is by how much the input grows from one end of each axis to the other. The first axis is time.
	Change [MaxAxes]float64
	// Aligned reports that samples are cut along every switch that reads only such inputs.
	Aligned bool
	// Overhangs reports that the box reaches beyond the domain along this input, so that a pole may lie in it.
	Overhangs bool
}

// Hidden bounds how far an output may be, in a box, from what samples there suggest.
type Hidden struct {
	// Missed is the part that samples can miss altogether.
	Missed float64
	// Edge is the height of a lone jump or kink that sweeps through the box. Samples see it, but place it only roughly.
	Edge float64
	// Cutting the box along Axis, at the share At of its width, does most to lower Missed.
	Axis int
	At   float64
}

const (
	// An operation is sharp where its argument changes by more than gentle times the scale on which it turns.
	gentle = 24.0
	// An operand that is steep in places changes, for that purpose, by up to mostTurns times its range: gentle operations
	// in a row can be sharp together. Bounds on slopes are taken to be slack times too large.
	mostTurns, slack = 8, 4
	// An edge sweeps through a box if neither time nor space makes less than the share oblique of its argument's change.
	oblique = 0.1
	// tableSamples is how many samples a table is compared with.
	tableSamples = 9
	// unbounded stands for an infinite height, so that callers can square it, and multiply it by zero.
	unbounded = 1e100
	// severalEdges stands for more than one edge, between which there may be a narrow strip.
	severalEdges = -1
)

// trace is what is known of one step over the box.
type trace struct {
	Hidden
	change  [MaxAxes]interval
	aligned bool
	edge    int // 1 + the step of the lone edge, or severalEdges
	// For a division: the steps through which it varies, and whether its pole is only apparent.
	path      []int
	removable bool
	// For a table: the last argument, and how far the rows in it are from their samples.
	argument        interval
	deviation, knot float64
}

// Hidden fills out, one for each output.
func (m *Machine) Hidden(in []Range, out []Hidden) {
	steps := m.program.steps
	if m.traces == nil {
		m.traces, m.intervals = make([]trace, len(steps)), make([]interval, len(steps))
	}
	sharp := false
	m.followed, m.overhangs = false, slices.ContainsFunc(in, func(r Range) bool { return r.Overhangs })
	for i := range steps {
		switch s, t := &steps[i], &m.traces[i]; s.op {
		case opNum:
			m.intervals[i], t.aligned = hull(s.constant, s.constant), true
		case opVar:
			m.intervals[i], t.aligned = hull(in[s.slot].Low, in[s.slot].High), in[s.slot].Aligned
		default:
			args := m.operands(s)
			m.intervals[i], t.aligned = s.encloseOpen(args[0], args[1], args[2]), true
			for _, a := range s.args {
				t.aligned = t.aligned && m.traces[a].aligned
			}
			t.removable = s.op == opDiv && m.removePole(i)
			sharp = sharp || m.own(i, args, [2]float64{mostTurns * args[0].width(), mostTurns * args[1].width()}) > 0
		}
	}
	if clear(out); !sharp {
		return
	}
	m.followed = true
	for i := range steps {
		if s := &steps[i]; s.op == opVar {
			for axis, change := range in[s.slot].Change {
				m.traces[i].change[axis] = hull(change, change)
			}
		} else if s.op != opNum {
			m.follow(i)
		}
	}
	for o, at := range m.program.outputs {
		out[o] = m.traces[at].Hidden
		out[o].Missed = min(out[o].Missed, unbounded)
	}
}

func (m *Machine) operands(s *step) (args [maxArity]interval) {
	for j, a := range s.args {
		args[j] = m.intervals[a]
	}
	return args
}

// own returns how much step i itself can hide, if its first two operands change by the given amounts.
func (m *Machine) own(i int, args [maxArity]interval, change [2]float64) float64 {
	s, t, a, b, width := &m.program.steps[i], &m.traces[i], args[0], args[1], m.intervals[i].width()
	// A pole on the box's face is no hidden feature: it looks the same at every distance. One within it may lie just outside the domain.
	nearPole := func(operand int, change float64) bool {
		x := args[operand]
		return change > gentle*x.least() && (x.lo != 0 && x.hi != 0 || m.overhangs && m.turns(s.args[operand]))
	}
	sharp := false
	switch s.op {
	case opExp, opSinh, opCosh, opTanh, opErf, opErfc:
		sharp = change[0] > gentle
	case opSin, opCos:
		sharp = change[0] > gentle*math.Pi/2
	case opAtan, opAsinh:
		sharp = change[0] > gentle*max(1, a.least())
	case opAtan2:
		sharp = a.least()+b.least() > 0 && change[0]+change[1] > gentle*max(a.least(), b.least())
	case opSqrt:
		sharp = m.kinked(s, a)
	case opTan:
		sharp = width > gentle
	case opLog, opLog10:
		sharp = nearPole(0, change[0])
	case opDiv:
		sharp = nearPole(1, change[1]) && !t.removable
	case opPow:
		sharp = b.largest()*change[0] > gentle*a.largest() || b.lo < 0 && nearPole(0, change[0]*max(1, -b.lo/2)) ||
			change[1]*math.Abs(math.Log(a.largest())) > gentle || b.lo > 0 && b.hi < 2 && m.kinked(s, a)
	case opTable, opSlope:
		if m.Still && change[0] == 0 {
			return 0
		} else if t.argument != a {
			t.argument = a
			t.deviation, t.knot = s.table.deviation(s.op, a.inner())
		}
		return t.deviation
	case opAbs:
		if !t.aligned && !s.settled(a, b) {
			return 2 * min(-a.lo, a.hi)
		}
	case opMin, opMax:
		if !t.aligned && !s.settled(a, b) {
			return min(a.hi-b.lo, b.hi-a.lo)
		}
	default:
		sharp = s.op.switches() && !t.aligned && !s.settled(a, b)
	}
	if sharp {
		return width
	}
	return 0
}

// kinked reports a root whose argument turns round near zero inside the box, as in sqrt(x² + ε), which is an abs.
func (m *Machine) kinked(s *step, a interval) bool {
	return a.lo >= 0 && a.hi > gentle*a.lo && m.turns(s.args[0])
}

// turns reports a step that both rises and falls along some axis. Until the chain rule has been followed, it reports that it may.
func (m *Machine) turns(i int) bool {
	return !m.followed || slices.ContainsFunc(m.traces[i].change[:], func(c interval) bool { return min(-c.lo, c.hi) > margin*c.width() })
}

// follow applies the chain rule to step i, and adds what the step itself hides.
func (m *Machine) follow(i int) {
	s, t := &m.program.steps[i], &m.traces[i]
	args := m.operands(s)
	slopes, gains := s.partials(args, m.intervals[i])
	t.Hidden, t.change, t.edge = Hidden{}, [MaxAxes]interval{}, 0
	var changes [2]float64
	strongest := 0.0
	for j, a := range s.args {
		from := &m.traces[a]
		for axis, change := range from.change {
			t.change[axis] = t.change[axis].plus(slopes[j].times(change))
		}
		if j < len(changes) {
			width, bySlope := args[j].width(), total(from.change)
			changes[j] = max(min(width, bySlope), min(mostTurns*width, bySlope/slack))
		}
		missed, edge := product(gains[j], from.Missed), product(gains[j], from.Edge)
		if missed > strongest || strongest == 0 && edge > 0 {
			strongest, t.Axis, t.At = missed, from.Axis, from.At
		}
		if t.Missed, t.Edge = t.Missed+missed, t.Edge+edge; edge > 0 {
			t.meet(from.edge)
		}
	}
	if own := m.own(i, args, changes); own > 0 {
		argument := m.argumentChange(s, args)
		if s.op.switches() && sweeps(argument, m.Still) && (s.op != opFloor && s.op != opMod || m.oneTurn(s, args)) {
			t.Edge += own
			t.meet(i + 1)
		} else {
			t.Missed += own
		}
		if own >= strongest {
			t.Axis, t.At = steepest(argument), 0.5
			if change := argument[t.Axis]; s.op.tabular() && change.least() >= (1-margin)*args[0].width() {
				t.At = 0.5 + sign(change.lo)*((t.knot-args[0].lo)/args[0].width()-0.5)
			}
		}
	}
	if t.edge == severalEdges {
		t.Missed, t.Edge, t.edge = t.Missed+t.Edge, 0, 0
	}
	width := m.intervals[i].width()
	t.Missed, t.Edge = min(t.Missed, width), min(t.Edge, width)
}

func (t *trace) meet(edge int) {
	if t.edge != 0 && t.edge != edge {
		edge = severalEdges
	}
	t.edge = edge
}

// argumentChange returns the change along each axis of what makes a step sharp.
func (m *Machine) argumentChange(s *step, args [maxArity]interval) [MaxAxes]interval {
	change := m.traces[s.args[0]].change
	if len(s.args) < 2 || s.op == opPow && args[1].width() == 0 {
		return change
	}
	other := m.traces[s.args[1]].change
	if s.op == opDiv {
		return other
	}
	for axis, c := range other {
		change[axis] = change[axis].plus(hull(-c.lo, -c.hi))
	}
	return change
}

// oneTurn reports that floor or mod jumps just once in the box.
func (m *Machine) oneTurn(s *step, args [maxArity]interval) bool {
	turns := args[0]
	if s.op == opMod {
		turns = encloseBinary(opDiv, turns, args[1])
	}
	return math.Floor(turns.hi)-math.Floor(turns.lo) == 1
}

func total(change [MaxAxes]interval) (sum float64) {
	for _, c := range change {
		sum += c.largest()
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return sum
}

func steepest(change [MaxAxes]interval) (axis int) {
	for a, c := range change {
		if c.largest() >= change[axis].largest() {
			axis = a
		}
	}
	return axis
}

// sweeps reports an argument that is monotone along some axis, and changes with both time and place unless it may be still.
func sweeps(change [MaxAxes]interval, still bool) bool {
	all, inTime, monotone := total(change), change[0].largest(), false
	for _, c := range change {
		monotone = monotone || c.least() >= oblique*all
	}
	return monotone && all > 0 && finite(all) && (still || min(inTime, all-inTime) >= oblique*all)
}

// partials encloses a step's derivative by each operand, and bounds the factor by which it passes on a change in each.
func (s *step) partials(args [maxArity]interval, result interval) (slopes [maxArity]interval, gains [maxArity]float64) {
	a, b, unit := args[0], args[1], hull(1, 1)
	switch {
	case s.op == opWhere:
		yes, no := a.canBe()
		slopes[1], slopes[2] = hull(truth(yes), truth(!no)), hull(truth(no), truth(!yes))
		return slopes, [maxArity]float64{truth(yes && no) * max(b.hi-args[2].lo, args[2].hi-b.lo, 0), truth(yes), truth(no)}
	case s.op.logical() || s.op == opSign || s.op == opFloor || s.op == opSlope:
		if s.op == opAnd || s.op == opOr || s.op == opNot {
			gains = [maxArity]float64{1, 1}
		}
		return slopes, gains
	case s.op == opAdd:
		slopes[0], slopes[1] = unit, unit
	case s.op == opSub:
		slopes[0], slopes[1] = unit, hull(-1, -1)
	case s.op == opMul:
		slopes[0], slopes[1] = b, a
	case s.op == opTable:
		slopes[0] = s.table.enclose(opSlope, a.inner())
	case s.op == opIntegral:
		slopes[0] = enclosed(s.integral.integrand, s.integral.variable, a, b)
	case s.op == opPow && b.width() == 0:
		slopes[0] = b.times((&step{op: opPow}).encloseOpen(a, hull(b.lo-1, b.lo-1), b))
	case s.op == opExp:
		slopes[0] = result
	default:
		for j := range s.args {
			slopes[j] = enclosed(derivatives[s.op][j], placeholders[0], a, b)
		}
	}
	for j, slope := range slopes {
		gains[j] = slope.largest()
	}
	return slopes, gains
}

var placeholders = [2]Expr{Var("first operand"), Var("second operand")}

// derivatives holds each function's derivatives by its operands, as formulas of the placeholders.
var derivatives [opCount][2]Expr

func init() {
	for o := opAdd; o < opCount; o++ {
		for j := 0; o != opWhere && j < ops[o].arity; j++ {
			derivatives[o][j] = raw(o, placeholders[:ops[o].arity]...).Diff(placeholders[j])
		}
	}
}

// enclosed encloses a small formula in which first lies in a, and any other variable in b.
func enclosed(e, first Expr, a, b interval) interval {
	s := stepOf(e)
	switch {
	case e == first:
		return a
	case s.op == opVar:
		return b
	case s.op == opNum:
		return hull(s.constant, s.constant)
	}
	var args [maxArity]interval
	for j := range e.arity() {
		args[j] = enclosed(e.arg(j), first, a, b)
	}
	return s.encloseOpen(args[0], args[1], args[2])
}

// deviation returns how far the rows within a lie from the polynomial through a few samples of the table, and the row
// that bends most, in proportion to its distance from the ends.
func (t table) deviation(o op, a interval) (worst, knot float64) {
	first, last := t.above(a.lo), t.above(a.hi)
	if first == last || !a.bounded() {
		return 0, 0
	}
	samples := newChebyshev(a.lo, a.hi, tableSamples, func(x float64) float64 { return t.at(o, x) })
	worst = max(math.Abs(t.at(o, a.lo)-samples.at(a.lo)), math.Abs(t.at(o, a.hi)-samples.at(a.hi)))
	sharpest, before := -1.0, t.at(opSlope, a.lo)
	for i := first; i < last; i++ {
		x, value, slope := t.X[i], t.Y[i], 0.0
		if i+1 < len(t.X) {
			slope = (t.Y[i+1] - value) / (t.X[i+1] - x)
		}
		if o == opSlope {
			value = slope
		}
		worst = max(worst, math.Abs(value-samples.at(x)))
		if bend := math.Abs(slope-before) * (x - a.lo) * (a.hi - x); bend > sharpest {
			sharpest, knot = bend, x
		}
		before = slope
	}
	return worst, knot
}

// MayHide reports whether [Machine.Hidden] can ever find anything in e, where the given variables are aligned.
func (e Expr) MayHide(aligned []Expr) (may bool) {
	e.Walk(func(part Expr) {
		may = may || part.TurnsSharply() && (!part.op().switches() || slices.ContainsFunc(part.Vars(), func(v Expr) bool { return !slices.Contains(aligned, v) }))
	})
	return may
}

// TurnsSharply reports whether e's outermost operation can make a sharp change of a gentle one.
func (e Expr) TurnsSharply() bool {
	switch o := e.op(); o {
	case opDiv:
		return e.arg(1).op() != opNum
	case opPow:
		b, constant := e.arg(1).Number()
		return !constant || b < 2 || b > gentle/2
	default:
		return o.switches() || o.tabular() || o > opWhere
	}
}

package formula

import (
	"fmt"

	"pinn/internal/kernel"
)

// chunk is how many points go through the program at a time, which keeps registers in cache.
const chunk = 1024

// Machine is the scratch space in which one goroutine runs a [Program].
type Machine struct {
	// Still makes [Machine.Hidden] serve a caller that follows edges itself, and holds inputs still by giving them no change:
	// a lone switch is an edge even if it does not sweep, and a table hides nothing unless its argument changes.
	Still bool

	program   *Program
	values    [][]float64 // by step: a register, an input or a constant
	registers [][]float64
	tiled     [maxArity][]float64
	wanted    []bool // by output
	needed    []bool // by step
	intervals []interval
	scalars   []float64
	traces    []trace
	// followed reports that the traces have the changes along each axis, and overhangs a box that leaves the domain.
	followed, overhangs bool
}

// Machine returns new scratch space for p.
func (p *Program) Machine() *Machine {
	m := &Machine{
		program:   p,
		values:    make([][]float64, len(p.steps)),
		registers: make([][]float64, p.registers),
		wanted:    make([]bool, len(p.outputs)),
		needed:    make([]bool, len(p.steps)),
	}
	for i, s := range p.steps {
		if s.op == opNum {
			m.values[i] = []float64{s.constant}
		}
	}
	return m
}

// Eval fills every out[i], all of one length N; a nil out[i] is not computed. Each in[j] has
// length N, or 1, or one shorter length that divides N, and then repeats. An input that no wanted
// output uses may be nil. A subexpression is computed at the longest length among its own inputs.
// Outputs must not overlap inputs.
func (m *Machine) Eval(in, out [][]float64) {
	n := m.want(out)
	if n == 0 {
		return
	}
	size := chunk
	for i := range m.program.steps {
		if s := &m.program.steps[i]; s.op == opVar && m.needed[i] {
			length := len(in[s.slot])
			if length == 0 || n%length != 0 {
				panic(fmt.Sprintf("formula: input %d has length %d, which does not divide %d", s.slot, length, n))
			}
			if 1 < length && length < n {
				size = n
			}
		}
	}
	for from := 0; from < n; from += size {
		m.run(in, out, from, min(from+size, n), n)
	}
}

// want marks the steps that the non-nil outputs need, and returns those outputs' length.
func (m *Machine) want(out [][]float64) (n int) {
	changed := false
	for i, o := range out {
		n = max(n, len(o))
		changed = changed || m.wanted[i] != (len(o) > 0)
		m.wanted[i] = len(o) > 0
	}
	if !changed {
		return n
	}
	clear(m.needed)
	for i, at := range m.program.outputs {
		m.needed[at] = m.needed[at] || m.wanted[i]
	}
	for i := len(m.needed) - 1; i >= 0; i-- {
		for _, a := range m.program.steps[i].args {
			m.needed[a] = m.needed[a] || m.needed[i]
		}
	}
	return n
}

// run computes the points [from, to) out of n.
func (m *Machine) run(in, out [][]float64, from, to, n int) {
	for i := range m.program.steps {
		if !m.needed[i] {
			continue
		}
		s := &m.program.steps[i]
		switch s.op {
		case opNum:
		case opVar:
			m.values[i] = in[s.slot]
			if len(in[s.slot]) == n {
				m.values[i] = in[s.slot][from:to]
			}
		default:
			length := 0
			for _, a := range s.args {
				length = max(length, len(m.values[a]))
			}
			m.values[i] = sized(&m.registers[s.slot], length)
			if !m.withScalar(s, m.values[i]) {
				m.compute(s, m.values[i])
			}
		}
		for _, o := range s.outputs {
			if m.wanted[o] {
				tile(out[o][from:to], m.values[i])
			}
		}
	}
}

func sized(buffer *[]float64, n int) []float64 {
	if len(*buffer) < n {
		*buffer = make([]float64, n)
	}
	return (*buffer)[:n]
}

func tile(dst, src []float64) {
	if len(src) == 1 {
		kernel.Fill(dst, src[0])
		return
	}
	for len(dst) > 0 {
		dst = dst[copy(dst, src):]
	}
}

// operand is argument i of s, repeated to length n.
func (m *Machine) operand(s *step, i, n int) []float64 {
	v := m.values[s.args[i]]
	if len(v) == n {
		return v
	}
	long := sized(&m.tiled[i], n)
	tile(long, v)
	return long
}

// withScalar does the common steps with a single number as one operand, without repeating it.
func (m *Machine) withScalar(s *step, dst []float64) bool {
	if len(s.args) != 2 {
		return false
	}
	a, b := m.values[s.args[0]], m.values[s.args[1]]
	if len(a) == 1 && (s.op == opAdd || s.op == opMul) {
		a, b = b, a
	}
	switch {
	case len(b) != 1:
		return false
	case s.op == opAdd:
		kernel.Shift(dst, a, b[0])
	case s.op == opSub:
		kernel.Shift(dst, a, -b[0])
	case s.op == opMul:
		kernel.Scale(dst, a, b[0])
	case s.op == opPow && b[0] >= 2 && b[0] <= maxMultiplied && whole(b[0]):
		raise(dst, a, sized(&m.tiled[0], len(dst)), int(b[0]))
	default:
		return false
	}
	return true
}

// raise sets dst to a^n for n ≥ 2, multiplying in the same order as power.
func raise(dst, a, scratch []float64, n int) {
	if n == 2 {
		kernel.Product(dst, a, a)
		return
	}
	kernel.Fill(dst, 1)
	for ; n > 1; n, a = n/2, scratch {
		if n%2 == 1 {
			kernel.Product(dst, dst, a)
		}
		kernel.Product(scratch, a, a)
	}
	kernel.Product(dst, dst, a)
}

var (
	unaryKernels = [opCount]func(dst, a []float64){
		opSin: kernel.Sin, opCos: kernel.Cos, opExp: kernel.Exp, opTanh: kernel.Tanh,
		opNeg: func(dst, a []float64) { kernel.Scale(dst, a, -1) },
	}
	binaryKernels = [opCount]func(dst, a, b []float64){
		opAdd: kernel.Add, opSub: kernel.Sub, opMul: kernel.Product, opDiv: kernel.Quotient,
	}
)

func (m *Machine) compute(s *step, dst []float64) {
	a := m.operand(s, 0, len(dst))
	switch f := &ops[s.op]; {
	case unaryKernels[s.op] != nil:
		unaryKernels[s.op](dst, a)
	case binaryKernels[s.op] != nil:
		binaryKernels[s.op](dst, a, m.operand(s, 1, len(dst)))
	case f.unary != nil:
		for i, v := range a {
			dst[i] = f.unary(v)
		}
	case f.binary != nil:
		for i, v := range m.operand(s, 1, len(dst)) {
			dst[i] = f.binary(a[i], v)
		}
	case s.op == opWhere:
		b, c := m.operand(s, 1, len(dst)), m.operand(s, 2, len(dst))
		for i, test := range a {
			dst[i] = choose(test, b[i], c[i])
		}
	case s.op == opIntegral:
		for i, v := range a {
			dst[i] = s.integral.at(v)
		}
	default:
		for i, v := range a {
			dst[i] = s.table.at(s.op, v)
		}
	}
}

// At evaluates every output at one point.
func (m *Machine) At(in, out []float64) {
	values := sized(&m.scalars, len(m.program.steps))
	for i := range m.program.steps {
		s := &m.program.steps[i]
		switch f := &ops[s.op]; {
		case s.op == opNum:
			values[i] = s.constant
		case s.op == opVar:
			values[i] = in[s.slot]
		case f.binary != nil:
			values[i] = f.binary(values[s.args[0]], values[s.args[1]])
		case f.unary != nil:
			values[i] = f.unary(values[s.args[0]])
		case s.op == opWhere:
			values[i] = choose(values[s.args[0]], values[s.args[1]], values[s.args[2]])
		case s.op == opIntegral:
			values[i] = s.integral.at(values[s.args[0]])
		default:
			values[i] = s.table.at(s.op, values[s.args[0]])
		}
	}
	for o, at := range m.program.outputs {
		out[o] = values[at]
	}
}

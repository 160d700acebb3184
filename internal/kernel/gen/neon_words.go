package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (m *neon) register() reg.Register { return m.words.GP64() }

// slot is a register too: there are enough that no kernel needs a stack frame.
func (m *neon) slot() operand.Op { return m.register() }

// change emits an instruction that overwrites a word.
func (m *neon) change(opcode string, operands ...operand.Op) {
	clear(m.sums)
	m.emit(opcode, operands...)
}

// fetched is src, loaded into a register if it is in memory.
func (m *neon) fetched(src operand.Op) operand.Op {
	if !operand.IsMem(src) {
		return src
	}
	r := m.register()
	m.emit("MOVD", src, r)
	return r
}

func (m *neon) copyWord(src, dst operand.Op)             { m.change("MOVD", src, dst) }
func (m *neon) addWord(src, dst operand.Op)              { m.change("ADD", m.fetched(src), dst) }
func (m *neon) subWord(src, dst operand.Op)              { m.change("SUB", m.fetched(src), dst) }
func (m *neon) mulWord(src operand.Op, dst reg.Register) { m.change("MUL", m.fetched(src), dst) }

func (m *neon) shiftWord(bits int, dst reg.Register) {
	if bits < 0 {
		m.change("LSR", imm(-bits), dst)
	} else {
		m.change("LSL", imm(bits), dst)
	}
}

// shifted is the operand word·2^bits.
type shifted struct {
	word reg.Register
	bits int
}

func (s shifted) Asm() string { return fmt.Sprint(s.word.Asm(), "<<", s.bits) }

// addMultiple sets dst = base + n·index, with an addition for each bit of n.
func (m *neon) addMultiple(base, index operand.Op, n uint, dst operand.Op) {
	for ; n > 0; n, base = n&(n-1), dst {
		m.emit("ADD", shifted{index.(reg.Register), bits.TrailingZeros(n)}, base, dst)
	}
}

func (m *neon) advance(pointer, stride operand.Op, n int) {
	clear(m.sums)
	m.addMultiple(pointer, m.fetched(stride), uint(n), pointer)
}

func (m *neon) address(at operand.Mem, dst reg.Register) {
	clear(m.sums)
	m.addMultiple(at.Base, at.Index, uint(at.Scale), dst)
}

// reachable rewrites an address to have an offset or an unscaled index, but not both.
func (m *neon) reachable(mem operand.Mem) operand.Mem {
	if mem.Index == nil || mem.Scale == 1 && mem.Disp == 0 {
		return mem
	}
	start := mem.Offset(-mem.Disp)
	if m.sums[start] == nil {
		m.sums[start] = m.register()
		m.addMultiple(mem.Base, mem.Index, uint(mem.Scale), m.sums[start])
	}
	return at(m.sums[start]).Offset(mem.Disp)
}

func (m *neon) place(l operand.LabelRef) {
	clear(m.sums)
	m.lines = append(m.lines, line{label: l})
}

func (m *neon) jump(l operand.LabelRef) { m.emit("B", l) }

func (m *neon) jumpIf(a operand.Op, c condition, b operand.Op, l operand.LabelRef) {
	switch {
	case b == imm(0) && c == equal:
		m.emit("CBZ", m.fetched(a), l)
	case b == imm(0) && c == unequal:
		m.emit("CBNZ", m.fetched(a), l)
	default:
		m.emit("CMP", m.fetched(b), m.fetched(a))
		m.emit([]string{equal: "BEQ", unequal: "BNE", less: "BLT", greater: "BGT", below: "BLO"}[c], l)
	}
}

func (m *neon) jumpUnless(boolean operand.Mem, l operand.LabelRef) {
	r := m.register()
	m.emit("MOVBU", boolean, r)
	m.emit("CBZ", r, l)
}

func (m *neon) countDown(count operand.Op, l operand.LabelRef) { m.useUp(1, count, l) }

func (m *neon) useUp(n int, count operand.Op, l operand.LabelRef) {
	m.change("SUBS", imm(n), count)
	m.emit("BNE", l)
}

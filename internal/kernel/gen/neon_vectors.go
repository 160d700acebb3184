package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

// float names a vector register for loads and stores, and doubles names its two lanes.
func float(i int) literal   { return literal(fmt.Sprint("F", i)) }
func doubles(i int) literal { return literal(fmt.Sprintf("V%d.D2", i)) }

// encoding is an instruction that Go's assembler lacks, as it does most vector
// arithmetic on doubles. Its syntax is Arm's, and takes dst, left and right.
type encoding struct {
	bits   uint32
	syntax string
}

const threeVectors = " v%d.2d, v%d.2d, v%d.2d"

var (
	lanewise = map[instruction]encoding{
		plus:       {0x4e60d400, "fadd" + threeVectors},
		minus:      {0x4ee0d400, "fsub" + threeVectors},
		times:      {0x6e60dc00, "fmul" + threeVectors},
		over:       {0x6e60fc00, "fdiv" + threeVectors},
		addProduct: {0x4e60cc00, "fmla" + threeVectors},
		subProduct: {0x4ee0cc00, "fmls" + threeVectors},
		minimum:    {0x4ee0f400, "fmin" + threeVectors},
		maximum:    {0x4e60f400, "fmax" + threeVectors},
		and:        {0x4e201c00, "and v%d.16b, v%d.16b, v%d.16b"},
		xor:        {0x6e201c00, "eor v%d.16b, v%d.16b, v%d.16b"},
	}
	// These take the low lane of right for every lane, which saves a broadcast.
	timesLow      = encoding{0x4fc09000, "fmul v%d.2d, v%d.2d, v%d.d[0]"}
	addProductLow = encoding{0x4fc01000, "fmla v%d.2d, v%d.2d, v%d.d[0]"}

	zeroing      = encoding{0x6f00e400, "movi v%d.2d, #0"}
	squareRoot   = encoding{0x6ee1f800, "fsqrt v%d.2d, v%d.2d"}
	laneSum      = encoding{0x7e70d800, "faddp d%d, v%d.2d"}
	indexedLoad  = encoding{0x3ce06800, "ldr q%d, [x%d, x%d]"}
	indexedStore = encoding{0x3ca06800, "str q%d, [x%d, x%d]"}
)

// on is the operand of a WORD, given the registers in the order of the syntax.
func (e encoding) on(registers ...int) literal {
	fields := [...]int{0, 5, 16} // first bits of Rd, Rn and Rm
	var numbers []any
	for i, r := range registers {
		e.bits |= uint32(checked(r)) << fields[i]
		numbers = append(numbers, r)
	}
	return literal(fmt.Sprintf("$0x%08x // ", e.bits) + fmt.Sprintf(e.syntax, numbers...))
}

func checked(register int) int {
	if register >= neonRegisters {
		panic("out of vector registers")
	}
	return register
}

func (m *neon) encode(e encoding, registers ...int) { m.emit("WORD", e.on(registers...)) }

// indexed is a load or store that cannot be encoded until its address has registers.
type indexed struct {
	encoding
	operand.Mem
	vector int
}

func (m *neon) loadVector(mem operand.Mem, dst int) {
	mem = m.reachable(mem)
	if mem.Index != nil {
		m.emit("WORD", indexed{indexedLoad, mem, dst})
	} else if first, ok := m.takeNeighbour(mem, 0); ok {
		m.emit("FLDPQ", mem.Offset(-neonBytes), pair(first, dst))
	} else {
		m.emit("FMOVQ", mem, float(dst))
	}
}

func (m *neon) storeVector(src int, mem operand.Mem) {
	mem = m.reachable(mem)
	if mem.Index != nil {
		m.emit("WORD", indexed{indexedStore, mem, src})
	} else if first, ok := m.takeNeighbour(mem, 1); ok {
		m.emit("FSTPQ", pair(first, src), mem.Offset(-neonBytes))
	} else {
		m.emit("FMOVQ", float(src), mem)
	}
}

// takeNeighbour withdraws the last instruction if it moved the vector before
// mem, given as operand number side, and returns its register.
func (m *neon) takeNeighbour(mem operand.Mem, side int) (operand.Op, bool) {
	last := len(m.lines) - 1
	if last < 0 || m.lines[last].opcode != "FMOVQ" || m.lines[last].operands[side] != mem.Offset(-neonBytes) {
		return nil, false
	}
	register := m.lines[last].operands[1-side]
	m.lines = m.lines[:last]
	return register, true
}

func pair(first operand.Op, second int) literal {
	return literal(fmt.Sprintf("(%s, %s)", first.Asm(), float(second)))
}

func (m *neon) loadLow(mem operand.Mem, dst int)  { m.emit("FMOVD", m.reachable(mem), float(dst)) }
func (m *neon) storeLow(src int, mem operand.Mem) { m.emit("FMOVD", float(src), m.reachable(mem)) }
func (m *neon) zero(dst int)                      { m.encode(zeroing, dst) }
func (m *neon) sqrt(dst int)                      { m.encode(squareRoot, dst, dst) }
func (m *neon) sumLanes(dst, _ int)               { m.encode(laneSum, dst, dst) }

func (m *neon) shiftLanes(bits uint8, dst int) {
	m.emit("VSHL", imm(int(bits)), doubles(dst), doubles(dst))
}

func (m *neon) broadcast(mem operand.Mem, dst int) {
	m.loadLow(mem, dst)
	m.emit("VDUP", literal(fmt.Sprintf("V%d.D[0]", dst)), doubles(dst))
}

func (m *neon) addLow(mem operand.Mem, dst, spare int) {
	m.loadLow(mem, spare)
	m.emit("FADDD", float(spare), float(dst))
}

func (m *neon) apply(do instruction, right operand.Op, left, dst int) {
	r := int(right.(vector))
	if do == scaleAdd {
		// A fused product can only replace its addend.
		m.encode(lanewise[addProduct], r, left, dst)
		m.emit("VMOV", literal(fmt.Sprintf("V%d.B16", r)), literal(fmt.Sprintf("V%d.B16", dst)))
		return
	}
	m.encode(lanewise[do], dst, left, r)
}

// transposeBlock takes the block as four of 2×2.
func (m *neon) transposeBlock(from, to tall) {
	const side, low, high = 4, 8, 9
	for r := range 2 * side {
		m.loadVector(from.row(r/2).Offset(r%2*neonBytes), r)
	}
	for j := range side {
		zip := []string{"VZIP1", "VZIP2"}[j%2]
		m.emit(zip, doubles(2+j/2), doubles(j/2), doubles(low))
		m.emit(zip, doubles(6+j/2), doubles(4+j/2), doubles(high))
		m.storeVector(low, to.row(j))
		m.storeVector(high, to.row(j).Offset(neonBytes))
	}
}

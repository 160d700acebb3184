package main

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	neonLanes     = 2
	neonBytes     = neonLanes * elementBytes
	neonRegisters = 32
)

// neon is the machine for arm64. avo writes only x86, so this one takes just
// its operands, and prints the text itself.
type neon struct {
	text  bytes.Buffer
	words *reg.Collection

	// The rest concerns the function being written.
	lines    []line
	poolBase reg.Register // nil until a constant is used
	// sums remembers the addresses computed since a word last changed.
	sums map[operand.Mem]reg.Register
}

// line is an instruction or a label, with registers that are yet to be assigned.
type line struct {
	opcode   string
	operands []operand.Op
	label    operand.LabelRef
}

// literal is an operand that is printed as it stands.
type literal string

func (l literal) Asm() string { return string(l) }

func neonTarget() target {
	m := &neon{words: reg.NewCollection()}
	m.text.WriteString(preamble + "#include \"textflag.h\"\n")
	return target{
		machine: m, name: "neon", arch: "arm64", lanes: neonLanes, registers: neonRegisters,
		reach: 2, inFlight: 6,
		pairRowsA: 6, pairRowsB: 4, // 24 sums and 5 operands
	}
}

func (m *neon) begin(symbol string, signature *gotypes.Signature) {
	fmt.Fprintf(&m.text, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", symbol, signature, signature.Bytes())
	m.lines, m.poolBase, m.sums = nil, nil, map[operand.Mem]reg.Register{}
}

func (m *neon) end() {
	m.emit("RET")
	if m.poolBase != nil {
		m.lines = slices.Insert(m.lines, 0, line{opcode: "MOVD", operands: []operand.Op{literal("$constants<>(SB)"), m.poolBase}})
	}
	assigned := assignRegisters(m.lines)
	for _, l := range m.lines {
		m.text.WriteString(assigned.print(l) + "\n")
	}
}

func (m *neon) pool() operand.Mem {
	if m.poolBase == nil {
		m.poolBase = m.register()
	}
	return at(m.poolBase)
}

func (m *neon) assembly(constants []uint64) ([]byte, error) {
	m.text.WriteString("\n")
	for i := range len(constants) * neonLanes {
		fmt.Fprintf(&m.text, "DATA constants<>+%d(SB)/8, $0x%016x\n", i*elementBytes, constants[i/neonLanes])
	}
	fmt.Fprintf(&m.text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", len(constants)*neonBytes)
	return m.text.Bytes(), nil
}

func (m *neon) emit(opcode string, operands ...operand.Op) {
	m.lines = append(m.lines, line{opcode: opcode, operands: operands})
}

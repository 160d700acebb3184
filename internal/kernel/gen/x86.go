package main

import (
	"log"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// x86Registers is what AVX2 has. Keeping to them at every width also lets
// narrow instructions use the VEX encoding, which needs no AVX-512VL.
const x86Registers = 16

// x86 is the machine for AVX2 and AVX-512, which differ only in width.
type x86 struct {
	*build.Context
	spec reg.Spec
	data operand.Mem
}

func x86Target(name string, spec reg.Spec) target {
	m := &x86{Context: build.NewContext(), spec: spec}
	m.ConstraintExpr(constraint)
	m.data = m.StaticGlobal("constants")
	return target{
		machine: m, name: name, arch: "amd64", lanes: m.lanes(), registers: x86Registers,
		foldsLoads: true, reach: 3, inFlight: 4,
		pairRowsA: 4, pairRowsB: 3, // 12 sums and 4 operands
	}
}

func (m *x86) lanes() int { return int(m.spec.Size()) / elementBytes }

func (m *x86) begin(symbol string, signature *gotypes.Signature) {
	m.Function(symbol)
	m.Attributes(attr.NOSPLIT)
	m.Signature(signature)
}

func (m *x86) end() {
	m.VZEROUPPER()
	m.RET()
}

func (m *x86) pool() operand.Mem { return m.data }

func (m *x86) assembly(constants []uint64) ([]byte, error) {
	m.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, pattern := range constants {
		for range m.lanes() {
			m.AppendDatum(operand.U64(pattern))
		}
	}
	file, err := m.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: generatorName}).Print(file)
}

func (m *x86) register() reg.Register                   { return m.GP64() }
func (m *x86) slot() operand.Op                         { return m.AllocLocal(elementBytes) }
func (m *x86) copyWord(src, dst operand.Op)             { m.MOVQ(src, dst) }
func (m *x86) addWord(src, dst operand.Op)              { m.ADDQ(src, dst) }
func (m *x86) subWord(src, dst operand.Op)              { m.SUBQ(src, dst) }
func (m *x86) mulWord(src operand.Op, dst reg.Register) { m.IMULQ(src, dst) }
func (m *x86) address(at operand.Mem, dst reg.Register) { m.LEAQ(at, dst) }
func (m *x86) place(l operand.LabelRef)                 { m.Label(string(l)) }
func (m *x86) jump(l operand.LabelRef)                  { m.JMP(l) }

func (m *x86) shiftWord(bits int, dst reg.Register) {
	if bits < 0 {
		m.SHRQ(operand.U8(-bits), dst)
	} else {
		m.SHLQ(operand.U8(bits), dst)
	}
}

func (m *x86) advance(pointer, stride operand.Op, n int) {
	step := m.GP64()
	m.IMUL3Q(imm(n), stride, step)
	m.ADDQ(step, pointer)
}

func (m *x86) jumpIf(a operand.Op, c condition, b operand.Op, l operand.LabelRef) {
	m.CMPQ(a, b)
	[]func(operand.Op){equal: m.JEQ, unequal: m.JNE, less: m.JLT, greater: m.JGT, below: m.JCS}[c](l)
}

func (m *x86) jumpUnless(boolean operand.Mem, l operand.LabelRef) {
	m.CMPB(boolean, operand.U8(0))
	m.JEQ(l)
}

func (m *x86) countDown(count operand.Op, l operand.LabelRef) {
	m.DECQ(count)
	m.JNZ(l)
}

func (m *x86) useUp(n int, count operand.Op, l operand.LabelRef) {
	m.SUBQ(imm(n), count)
	m.JNZ(l)
}

// v is vector register i at full width; x and y are its low 128 and 256 bits.
func (m *x86) v(i int) reg.Register { return x86Vector(i, m.spec) }
func x(i int) reg.Register          { return x86Vector(i, reg.S128) }
func y(i int) reg.Register          { return x86Vector(i, reg.S256) }

func x86Vector(i int, spec reg.Spec) reg.Register {
	if i >= x86Registers {
		log.Panicf("out of vector registers")
	}
	return reg.Vector.Lookup(reg.Index(i), spec)
}

func (m *x86) loadVector(at operand.Mem, dst int)  { m.VMOVUPD(at, m.v(dst)) }
func (m *x86) storeVector(src int, at operand.Mem) { m.VMOVUPD(m.v(src), at) }
func (m *x86) loadLow(at operand.Mem, dst int)     { m.VMOVSD(at, x(dst)) }
func (m *x86) storeLow(src int, at operand.Mem)    { m.VMOVSD(x(src), at) }
func (m *x86) broadcast(at operand.Mem, dst int)   { m.VBROADCASTSD(at, m.v(dst)) }
func (m *x86) zero(dst int)                        { m.VXORPD(x(dst), x(dst), x(dst)) }
func (m *x86) sqrt(dst int)                        { m.VSQRTPD(m.v(dst), m.v(dst)) }
func (m *x86) shiftLanes(bits uint8, dst int)      { m.VPSLLQ(operand.U8(bits), m.v(dst), m.v(dst)) }
func (m *x86) addLow(at operand.Mem, dst, _ int)   { m.VADDSD(at, x(dst), x(dst)) }

func (m *x86) apply(do instruction, right operand.Op, left, dst int) {
	if r, ok := right.(vector); ok {
		right = m.v(int(r))
	}
	[]func(...operand.Op){
		plus: m.VADDPD, minus: m.VSUBPD, times: m.VMULPD, over: m.VDIVPD,
		addProduct: m.VFMADD231PD, subProduct: m.VFNMADD231PD, scaleAdd: m.VFMADD213PD,
		minimum: m.VMINPD, maximum: m.VMAXPD, and: m.VANDPD, xor: m.VXORPD,
	}[do](right, m.v(left), m.v(dst))
}

func (m *x86) sumLanes(dst, spare int) {
	if m.spec == reg.S512 {
		m.VEXTRACTF64X4(operand.U8(1), m.v(dst), y(spare))
		m.VADDPD(y(spare), y(dst), y(dst))
	}
	m.VEXTRACTF128(operand.U8(1), y(dst), x(spare))
	m.VADDPD(x(spare), x(dst), x(dst))
	m.VUNPCKHPD(x(dst), x(dst), x(spare))
	m.VADDSD(x(spare), x(dst), x(dst))
}

func (m *x86) transposeBlock(from, to tall) {
	for half := range 2 {
		for i := range 2 {
			m.VMOVUPD(from.row(i).Offset(2*half*elementBytes), x(i))
			m.VINSERTF128(operand.U8(1), from.row(i+2).Offset(2*half*elementBytes), y(i), y(i))
		}
		m.VUNPCKLPD(y(1), y(0), y(2))
		m.VUNPCKHPD(y(1), y(0), y(3))
		m.VMOVUPD(y(2), to.row(2*half))
		m.VMOVUPD(y(3), to.row(2*half+1))
	}
}

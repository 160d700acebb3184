package main

import (
	"fmt"
	"go/types"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	elementBytes = 8
	// registers is what AVX2 has. Keeping to them at every width also lets
	// narrow instructions use the VEX encoding, which needs no AVX-512VL.
	registers = 16
)

type generator struct {
	*build.Context
	width
	operands  *types.Package
	fields    []string
	labels    int
	pool      operand.Mem
	constants []uint64
}

// function emits the implementation of one field of the kernels struct.
func (g *generator) function(field, signature string, body func()) {
	sig, err := gotypes.ParseSignatureInPackage(g.operands, "func"+signature)
	if err != nil {
		log.Fatal(err)
	}
	g.fields, g.labels = append(g.fields, field), 0
	g.Function(g.symbol(field))
	g.Attributes(attr.NOSPLIT)
	g.Pragma("noescape")
	g.Signature(sig)
	body()
	g.VZEROUPPER()
	g.RET()
}

// v is vector register i at full width; x and y are its low 128 and 256 bits.
func (g *generator) v(i int) reg.Register { return vector(i, g.spec) }
func x(i int) reg.Register                { return vector(i, reg.S128) }
func y(i int) reg.Register                { return vector(i, reg.S256) }

func vector(i int, spec reg.Spec) reg.Register {
	if i >= registers {
		log.Panicf("out of vector registers")
	}
	return reg.Vector.Lookup(reg.Index(i), spec)
}

func (g *generator) zero(i int) { g.VXORPD(x(i), x(i), x(i)) }

// constant is a vector in memory with the value in every lane.
func (g *generator) constant(value float64) operand.Mem { return g.bits(math.Float64bits(value)) }

func (g *generator) bits(pattern uint64) operand.Mem {
	if !slices.Contains(g.constants, pattern) {
		g.constants = append(g.constants, pattern)
	}
	return g.nth(g.pool, slices.Index(g.constants, pattern))
}

func (g *generator) writeConstants() {
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, pattern := range g.constants {
		for range g.lanes {
			g.AppendDatum(operand.U64(pattern))
		}
	}
}

// nth is the i-th vector from m.
func (g *generator) nth(m operand.Mem, i int) operand.Mem {
	return m.Offset(i * g.lanes * elementBytes)
}

func at(pointer reg.Register) operand.Mem { return operand.Mem{Base: pointer} }

func element(pointer, index reg.Register) operand.Mem { return at(pointer).Idx(index, elementBytes) }

// rowAt is row i, up to 2, from a pointer whose rows are stride bytes apart.
func rowAt(pointer, stride reg.Register, i int) operand.Mem {
	if i == 0 {
		return at(pointer)
	}
	return at(pointer).Idx(stride, uint8(i))
}

func imm(n int) operand.Constant { return operand.U32(n) }

// arg locates a word of an argument, as in "a.Data.base" or "bias.len".
func (g *generator) arg(path string) operand.Mem {
	names := strings.Split(path, ".")
	return locate(g.Param(names[0]), names[1:])
}

// field locates a word of the named struct that pointer points to.
func (g *generator) field(pointer reg.Register, path string) operand.Mem {
	names := strings.Split(path, ".")
	return locate(gotypes.NewComponent(g.operands.Scope().Lookup(names[0]).Type(), at(pointer)), names[1:])
}

func (g *generator) sizeOf(name string) int {
	return int(gotypes.Sizes.Sizeof(g.operands.Scope().Lookup(name).Type()))
}

var sliceBytes = int(gotypes.Sizes.Sizeof(types.NewSlice(types.Typ[types.Float64])))

func locate(c gotypes.Component, names []string) operand.Mem {
	for _, name := range names {
		switch name {
		case "base":
			c = c.Base()
		case "len":
			c = c.Len()
		default:
			c = c.Field(name)
		}
	}
	word, err := c.Resolve()
	if err != nil {
		log.Panic(err)
	}
	return word.Addr
}

// word copies src into a new register.
func (g *generator) word(src operand.Op) reg.Register {
	r := g.GP64()
	g.MOVQ(src, r)
	return r
}

// local copies src to the stack, for values that inner loops do not need.
func (g *generator) local(src operand.Op) operand.Mem {
	m := g.AllocLocal(elementBytes)
	g.MOVQ(g.word(src), m)
	return m
}

// bytes loads a count of elements as a count of bytes.
func (g *generator) bytes(count operand.Op) reg.Register {
	r := g.word(count)
	g.SHLQ(operand.U8(3), r)
	return r
}

// advance adds n·stride to pointer.
func (g *generator) advance(pointer, stride operand.Op, n int) {
	step := g.GP64()
	g.IMUL3Q(imm(n), stride, step)
	g.ADDQ(step, pointer)
}

func (g *generator) label(name string) operand.LabelRef {
	g.labels++
	return operand.LabelRef(fmt.Sprint(name, g.labels))
}

func (g *generator) place(l operand.LabelRef) { g.Label(string(l)) }

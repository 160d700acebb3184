package main

import (
	"fmt"
	"go/types"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const elementBytes = 8

type generator struct {
	target
	operands  *types.Package
	functions []function
	signature *gotypes.Signature // of the function being written
	labels    int
	constants []uint64
}

type function struct{ field, signature string }

// function emits the implementation of one field of the kernels struct.
func (g *generator) function(field, signature string, body func()) {
	sig, err := gotypes.ParseSignatureInPackage(g.operands, "func"+signature)
	if err != nil {
		log.Fatal(err)
	}
	g.functions = append(g.functions, function{field, sig.String()})
	g.signature, g.labels = sig, 0
	g.begin(g.symbol(field), sig)
	body()
	g.end()
}

// constant is a vector in memory with the value in every lane.
func (g *generator) constant(value float64) operand.Mem { return g.bits(math.Float64bits(value)) }

func (g *generator) bits(pattern uint64) operand.Mem {
	if !slices.Contains(g.constants, pattern) {
		g.constants = append(g.constants, pattern)
	}
	return g.nth(g.pool(), slices.Index(g.constants, pattern))
}

// nth is the i-th vector from m.
func (g *generator) nth(m operand.Mem, i int) operand.Mem {
	return m.Offset(i * g.lanes * elementBytes)
}

func at(pointer reg.Register) operand.Mem { return operand.Mem{Base: pointer} }

func element(pointer, index reg.Register) operand.Mem { return at(pointer).Idx(index, elementBytes) }

func imm(n int) operand.Constant { return operand.U32(n) }

// arg locates a word of an argument, as in "a.Data.base" or "bias.len".
func (g *generator) arg(path string) operand.Mem {
	names := strings.Split(path, ".")
	return locate(g.signature.Params().Lookup(names[0]), names[1:])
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
	r := g.register()
	g.copyWord(src, r)
	return r
}

// local copies src into a new slot.
func (g *generator) local(src operand.Op) operand.Op {
	m := g.slot()
	g.copyWord(g.word(src), m)
	return m
}

// bytes loads a count of elements as a count of bytes.
func (g *generator) bytes(count operand.Op) reg.Register {
	r := g.word(count)
	g.shiftWord(3, r)
	return r
}

func (g *generator) label(name string) operand.LabelRef {
	g.labels++
	return operand.LabelRef(fmt.Sprint(name, g.labels))
}

package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// machine is what the kernels ask of an instruction set. Operands come in Go's
// order, the result last. A word is a register, memory or, as a source, a constant.
type machine interface {
	begin(symbol string, signature *gotypes.Signature)
	end()
	// pool is where assembly puts the constants.
	pool() operand.Mem
	assembly(constants []uint64) ([]byte, error)

	wordMachine
	vectorMachine

	// These two have too little in common between instruction sets to be written once.
	mul(g *generator)
	transposeBlock(from, to tall)
}

// wordMachine has the counters, pointers and branches.
type wordMachine interface {
	register() reg.Register
	// slot holds a word that inner loops do not need.
	slot() operand.Op
	copyWord(src, dst operand.Op)
	addWord(src, dst operand.Op)
	subWord(src, dst operand.Op)
	mulWord(src operand.Op, dst reg.Register)
	// shiftWord shifts to the right if bits is negative.
	shiftWord(bits int, dst reg.Register)
	// advance adds n·stride to pointer.
	advance(pointer, stride operand.Op, n int)
	address(m operand.Mem, dst reg.Register)

	place(l operand.LabelRef)
	jump(l operand.LabelRef)
	jumpIf(a operand.Op, c condition, b operand.Op, l operand.LabelRef)
	jumpUnless(boolean operand.Mem, l operand.LabelRef)
	// countDown takes one from count and useUp takes n; both jump unless none is left.
	countDown(count operand.Op, l operand.LabelRef)
	useUp(n int, count operand.Op, l operand.LabelRef)
}

// vectorMachine has the arithmetic, on numbered registers.
type vectorMachine interface {
	loadVector(m operand.Mem, dst int)
	storeVector(src int, m operand.Mem)
	// loadLow zeroes the other lanes.
	loadLow(m operand.Mem, dst int)
	storeLow(src int, m operand.Mem)
	broadcast(m operand.Mem, dst int)
	zero(dst int)
	// apply takes a vector for right, or memory on a target that folds loads.
	apply(do instruction, right operand.Op, left, dst int)
	sqrt(dst int)
	shiftLanes(bits uint8, dst int)
	// sumLanes leaves the sum of dst in its low lane, and addLow adds an element to that lane.
	sumLanes(dst, spare int)
	addLow(m operand.Mem, dst, spare int)
}

// vector is a vector register as an operand.
type vector int

func (v vector) Asm() string { return fmt.Sprint("V", int(v)) }

// instruction is an operation on every lane: dst = left op right, unless it says otherwise.
type instruction int

const (
	plus instruction = iota
	minus
	times
	over
	addProduct // dst += left·right
	subProduct // dst −= left·right
	scaleAdd   // dst = dst·left + right, which may overwrite right
	minimum    // a NaN in right comes through
	maximum    // likewise
	and
	xor
)

type condition int

const (
	equal condition = iota
	unequal
	less
	greater
	below // less, for addresses
)

package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// step emits instructions for vector i, whose registers start at r. The
// register numbers that make a step count from there.
type step func(i, r int)

// relay is the register that constants pass through on a target that does not fold loads.
const relay = 4

// interleave emits each step for every vector of a span before the next step,
// so that independent chains overlap. Vector i owns registers from i·each.
func (g *generator) interleave(s span, each int, steps ...step) {
	for _, do := range steps {
		for i := range s.vectors {
			do(i, i*each)
		}
	}
}

// op is the step dst = left op right.
func (g *generator) op(do instruction, right, left, dst int) step {
	return func(_, r int) { g.apply(do, vector(r+right), r+left, r+dst) }
}

// with is the step dst = left op constant.
func (g *generator) with(do instruction, constant float64, left, dst int) step {
	return g.withBits(do, math.Float64bits(constant), left, dst)
}

func (g *generator) withBits(do instruction, pattern uint64, left, dst int) step {
	var constant operand.Op // one load serves the whole span
	return func(i, r int) {
		if i == 0 {
			constant = g.source(oneVector, g.bits(pattern), 0, relay)
		}
		g.apply(do, constant, r+left, r+dst)
	}
}

func (g *generator) set(constant float64, dst int) step {
	return func(_, r int) { g.loadVector(g.constant(constant), r+dst) }
}

func (g *generator) shiftLeft(bits uint8, dst int) step {
	return func(_, r int) { g.shiftLanes(bits, r+dst) }
}

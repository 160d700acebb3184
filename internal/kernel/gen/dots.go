package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile pairs up to 4 rows of a with 3 of b: 12 sums and 4 operands.
const pairRowsA, pairRowsB = 4, 3

// pairing is one such tile: its first rows, and their strides in bytes.
type pairing struct {
	a, b             operand.Mem
	aStride, bStride reg.Register
	aRows, bRows     int
}

// eachPairing visits the tiles of the arguments a and b. The output pointer
// moves by aStep bytes for a row of a and by bStep for a row of b.
func (g *generator) eachPairing(output, aStep, bStep operand.Op, body func(p pairing, out operand.Mem)) {
	p := pairing{
		a: g.local(g.arg("a.Data.base")), aStride: g.bytes(g.arg("a.Stride")),
		b: g.AllocLocal(elementBytes), bStride: g.bytes(g.arg("b.Stride")),
	}
	outRow, out, bLeft := g.local(output), g.AllocLocal(elementBytes), g.AllocLocal(elementBytes)
	g.tiles(g.local(g.arg("a.Rows")), pairRowsA, func(aRows int) {
		g.MOVQ(g.word(g.arg("b.Data.base")), p.b)
		g.MOVQ(g.word(g.arg("b.Rows")), bLeft)
		g.MOVQ(g.word(outRow), out)
		g.tiles(bLeft, pairRowsB, func(bRows int) {
			p.aRows, p.bRows = aRows, bRows
			body(p, out)
			g.advance(p.b, p.bStride, bRows)
			g.advance(out, bStep, bRows)
		})
		g.advance(p.a, p.aStride, aRows)
		g.advance(outRow, aStep, aRows)
	})
}

// pairSums leaves Σ a[i]·b[j], lane by lane, in register i·bRows + j. The sum is
// over one vector in every step bytes, from the byte offset start to the end of a's rows.
func (g *generator) pairSums(p pairing, start, step operand.Op) {
	const factor = registers - 1
	sums := p.aRows * p.bRows
	for r := range sums {
		g.zero(r)
	}
	a, b := g.tall(p.a, p.aStride, p.aRows), g.tall(p.b, p.bStride, p.bRows)
	end := g.bytes(g.arg("a.Cols"))
	g.ADDQ(a.pointers[0], end)
	g.move(a, start)
	g.move(b, start)
	loop := g.label("sum")
	g.place(loop)
	for j := range p.bRows {
		g.VMOVUPD(b.row(j), g.v(sums+j))
	}
	for i := range p.aRows {
		g.VMOVUPD(a.row(i), g.v(factor))
		for j := range p.bRows {
			g.VFMADD231PD(g.v(sums+j), g.v(factor), g.v(i*p.bRows+j))
		}
	}
	g.move(a, step)
	g.move(b, step)
	g.CMPQ(a.pointers[0], end)
	g.JCS(loop)
}

func (g *generator) dots() {
	g.function("dots", "(c, a, b Matrix)", func() {
		cStride := g.bytes(g.arg("c.Stride"))
		g.eachPairing(g.arg("c.Data.base"), cStride, g.local(imm(elementBytes)), func(p pairing, out operand.Mem) {
			g.pairSums(p, imm(0), imm(g.lanes*elementBytes))
			c := g.tall(out, cStride, p.aRows)
			for r := range p.aRows * p.bRows {
				sum := c.row(r / p.bRows).Offset(r % p.bRows * elementBytes)
				g.sumLanes(r, registers-1)
				g.VADDSD(sum, x(r), x(r))
				g.VMOVSD(x(r), sum)
			}
		})
	})
}

// sumLanes leaves the sum of register r in its low lane.
func (g *generator) sumLanes(r, spare int) {
	if g.spec == reg.S512 {
		g.VEXTRACTF64X4(operand.U8(1), g.v(r), y(spare))
		g.VADDPD(y(spare), y(r), y(r))
	}
	g.VEXTRACTF128(operand.U8(1), y(r), x(spare))
	g.VADDPD(x(spare), x(r), x(r))
	g.VUNPCKHPD(x(r), x(r), x(spare))
	g.VADDSD(x(spare), x(r), x(r))
}

func (g *generator) outer() {
	g.function("outer", "(dst, a, b Matrix, add bool)", func() {
		stride, segment := g.bytes(g.arg("dst.Stride")), g.bytes(g.arg("dst.Cols"))
		aStep := g.word(g.arg("b.Rows"))
		g.IMULQ(stride, aStep)
		g.eachPairing(g.arg("dst.Data.base"), aStep, stride, func(p pairing, out operand.Mem) {
			offset, loop := g.word(imm(0)), g.label("points")
			g.place(loop)
			g.pairSums(p, offset, segment)
			eachSum := func(do func(sum reg.Register, m operand.Mem)) {
				dst := g.word(out)
				g.ADDQ(offset, dst)
				for i := range p.aRows {
					for j := range p.bRows {
						do(g.v(i*p.bRows+j), rowAt(dst, stride, j))
					}
					g.ADDQ(aStep, dst)
				}
			}
			store := g.label("store")
			g.CMPB(g.arg("add"), operand.U8(0))
			g.JEQ(store)
			eachSum(func(sum reg.Register, m operand.Mem) { g.VADDPD(m, sum, sum) })
			g.place(store)
			eachSum(func(sum reg.Register, m operand.Mem) { g.VMOVUPD(sum, m) })
			g.ADDQ(imm(g.lanes*elementBytes), offset)
			g.CMPQ(offset, segment)
			g.JLT(loop)
		})
	})
}

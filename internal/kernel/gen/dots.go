package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// pairing is a tile that pairs some rows of a with some of b: its first rows, and their strides in bytes.
type pairing struct {
	a, b             operand.Op
	aStride, bStride reg.Register
	aRows, bRows     int
}

// eachPairing visits the tiles of the arguments a and b. The output pointer
// moves by aStep bytes for a row of a and by bStep for a row of b.
func (g *generator) eachPairing(output, aStep, bStep operand.Op, body func(p pairing, out operand.Op)) {
	p := pairing{
		a: g.local(g.arg("a.Data.base")), aStride: g.bytes(g.arg("a.Stride")),
		b: g.slot(), bStride: g.bytes(g.arg("b.Stride")),
	}
	outRow, out, bLeft := g.local(output), g.slot(), g.slot()
	g.tiles(g.local(g.arg("a.Rows")), g.pairRowsA, func(aRows int) {
		g.copyWord(g.word(g.arg("b.Data.base")), p.b)
		g.copyWord(g.word(g.arg("b.Rows")), bLeft)
		g.copyWord(g.word(outRow), out)
		g.tiles(bLeft, g.pairRowsB, func(bRows int) {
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
	sums, factor := p.aRows*p.bRows, g.registers-1
	for r := range sums {
		g.zero(r)
	}
	a, b := g.tall(p.a, p.aStride, p.aRows), g.tall(p.b, p.bStride, p.bRows)
	end := g.bytes(g.arg("a.Cols"))
	g.addWord(a.pointers[0], end)
	g.move(a, start)
	g.move(b, start)
	loop := g.label("sum")
	g.place(loop)
	for j := range p.bRows {
		g.loadVector(b.row(j), sums+j)
	}
	for i := range p.aRows {
		g.loadVector(a.row(i), factor)
		for j := range p.bRows {
			g.apply(addProduct, vector(sums+j), factor, i*p.bRows+j)
		}
	}
	g.move(a, step)
	g.move(b, step)
	g.jumpIf(a.pointers[0], below, end, loop)
}

func (g *generator) dots() {
	g.function("dots", "(c, a, b Matrix)", func() {
		cStride := g.bytes(g.arg("c.Stride"))
		g.eachPairing(g.arg("c.Data.base"), cStride, g.local(imm(elementBytes)), func(p pairing, out operand.Op) {
			g.pairSums(p, imm(0), imm(g.lanes*elementBytes))
			c := g.tall(out, cStride, p.aRows)
			for r := range p.aRows * p.bRows {
				sum := c.row(r / p.bRows).Offset(r % p.bRows * elementBytes)
				g.sumLanes(r, g.registers-1)
				g.addLow(sum, r, g.registers-1)
				g.storeLow(r, sum)
			}
		})
	})
}

func (g *generator) outer() {
	g.function("outer", "(dst, a, b Matrix, add bool)", func() {
		stride, segment := g.bytes(g.arg("dst.Stride")), g.bytes(g.arg("dst.Cols"))
		aStep := g.word(g.arg("b.Rows"))
		g.mulWord(stride, aStep)
		g.eachPairing(g.arg("dst.Data.base"), aStep, stride, func(p pairing, out operand.Op) {
			offset, loop := g.word(imm(0)), g.label("points")
			g.place(loop)
			g.pairSums(p, offset, segment)
			eachSum := func(do func(sum int, m operand.Mem)) {
				dst := g.word(out)
				g.addWord(offset, dst)
				for i := range p.aRows {
					for j := range p.bRows {
						do(i*p.bRows+j, rowAt(dst, stride, j))
					}
					g.addWord(aStep, dst)
				}
			}
			store := g.label("store")
			g.jumpUnless(g.arg("add"), store)
			eachSum(func(sum int, m operand.Mem) { g.apply(plus, g.source(oneVector, m, 0, g.registers-1), sum, sum) })
			g.place(store)
			eachSum(g.storeVector)
			g.addWord(imm(g.lanes*elementBytes), offset)
			g.jumpIf(offset, less, segment, loop)
		})
	})
}

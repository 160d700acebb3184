package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86TileVectors is the width of the product's register tile for each height:
// 8 to 12 sums, enough to keep two FMA units busy.
var x86TileVectors = [...]int{1: 8, 2: 4, 3: 3, 4: 3, 5: 2, 6: 2}

// x86Product holds the state of mul: byte steps, and the current tile's corners.
type x86Product struct {
	rowStep, depthStep, bStride, cStride reg.Register
	a                                    operand.Op
	b, c                                 reg.Register
}

// mul multiplies broadcast elements of a into vectors of b.
func (m *x86) mul(g *generator) {
	p := x86Product{
		rowStep: g.bytes(g.arg("rowStep")), depthStep: g.bytes(g.arg("depthStep")),
		bStride: g.bytes(g.arg("b.Stride")), cStride: g.bytes(g.arg("c.Stride")),
		a: g.local(g.arg("a.base")),
	}
	cRow := g.local(g.arg("c.Data.base"))
	g.tiles(g.local(g.arg("c.Rows")), len(x86TileVectors)-1, func(rows int) {
		p.b, p.c = g.word(g.arg("b.Data.base")), g.word(cRow)
		g.sweep(g.word(g.arg("c.Cols")), allSpans(x86TileVectors[rows]), []reg.Register{p.b, p.c}, func(s span) {
			m.mulSums(g, p, rows, s)
			m.mulStore(g, p, rows, s)
		})
		g.advance(p.a, p.rowStep, rows)
		g.advance(cRow, p.cStride, rows)
	})
}

// mulSums leaves vector j of the tile's row i in register i·s.vectors + j.
func (m *x86) mulSums(g *generator, p x86Product, rows int, s span) {
	const factor = x86Registers - 1
	sums := rows * s.vectors
	c := g.tall(p.c, p.cStride, rows)
	for i := range rows {
		m.PREFETCHT0(c.row(i))
	}
	for r := range sums {
		g.zero(r)
	}
	a, b := g.tall(p.a, p.rowStep, rows), g.word(p.b)
	g.repeat(g.word(g.arg("b.Rows")), func() {
		column := make([]operand.Op, s.vectors)
		for j := range column {
			if rows == 1 {
				column[j] = g.source(s, at(b), j, sums)
			} else {
				g.load(s, at(b), j, sums+j)
				column[j] = vector(sums + j)
			}
		}
		for i := range rows {
			g.broadcast(a.row(i), factor)
			for j := range column {
				g.apply(addProduct, column[j], factor, i*s.vectors+j)
			}
		}
		g.move(a, p.depthStep)
		g.addWord(p.bStride, b)
	})
}

func (m *x86) mulStore(g *generator, p x86Product, rows int, s span) {
	const mode, spare = x86Registers - 1, x86Registers - 2
	c := g.tall(p.c, p.cStride, rows)
	g.ifZero(g.word(g.arg("mode")), func() {}, func() {
		g.broadcast(g.arg("mode"), mode)
		for r := range rows * s.vectors {
			g.apply(scaleAdd, g.source(s, c.row(r/s.vectors), r%s.vectors, spare), mode, r)
		}
	})
	for r := range rows * s.vectors {
		g.store(s, r, c.row(r/s.vectors), r%s.vectors)
	}
}

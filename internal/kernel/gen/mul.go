package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileVectors is the width of the product's register tile for each height:
// 8 to 12 sums, enough to keep two FMA units busy.
var tileVectors = [...]int{1: 8, 2: 4, 3: 3, 4: 3, 5: 2, 6: 2}

// tall addresses up to six rows with two pointers, three rows apart.
type tall struct {
	pointers []reg.Register
	stride   reg.Register
}

func (g *generator) tall(first operand.Op, stride reg.Register, rows int) tall {
	t := tall{[]reg.Register{g.word(first)}, stride}
	if rows > 3 {
		fourth := g.GP64()
		g.LEAQ(rowAt(t.pointers[0], stride, 2), fourth)
		g.ADDQ(stride, fourth)
		t.pointers = append(t.pointers, fourth)
	}
	return t
}

func (t tall) row(i int) operand.Mem { return rowAt(t.pointers[i/3], t.stride, i%3) }

func (g *generator) move(t tall, bytes operand.Op) {
	for _, p := range t.pointers {
		g.ADDQ(bytes, p)
	}
}

// product holds the state of mul: byte steps, and the current tile's corners.
type product struct {
	rowStep, depthStep, bStride, cStride reg.Register
	a                                    operand.Mem
	b, c                                 reg.Register
}

// mul multiplies broadcast elements of a into vectors of b.
func (g *generator) mul() {
	g.function("mul", "(c Matrix, a []float64, rowStep, depthStep int, b Matrix, mode float64)", func() {
		p := product{
			rowStep: g.bytes(g.arg("rowStep")), depthStep: g.bytes(g.arg("depthStep")),
			bStride: g.bytes(g.arg("b.Stride")), cStride: g.bytes(g.arg("c.Stride")),
			a: g.local(g.arg("a.base")),
		}
		cRow := g.local(g.arg("c.Data.base"))
		g.tiles(g.local(g.arg("c.Rows")), len(tileVectors)-1, func(rows int) {
			p.b, p.c = g.word(g.arg("b.Data.base")), g.word(cRow)
			g.sweep(g.word(g.arg("c.Cols")), allSpans(tileVectors[rows]), []reg.Register{p.b, p.c}, func(s span) {
				g.mulSums(p, rows, s)
				g.mulStore(p, rows, s)
			})
			g.advance(p.a, p.rowStep, rows)
			g.advance(cRow, p.cStride, rows)
		})
	})
}

// mulSums leaves vector j of the tile's row i in register i·s.vectors + j.
func (g *generator) mulSums(p product, rows int, s span) {
	const factor = registers - 1
	sums := rows * s.vectors
	c := g.tall(p.c, p.cStride, rows)
	for i := range rows {
		g.PREFETCHT0(c.row(i))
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
				column[j] = g.v(sums + j)
			}
		}
		for i := range rows {
			g.VBROADCASTSD(a.row(i), g.v(factor))
			for j := range column {
				g.VFMADD231PD(column[j], g.v(factor), g.v(i*s.vectors+j))
			}
		}
		g.move(a, p.depthStep)
		g.ADDQ(p.bStride, b)
	})
}

func (g *generator) mulStore(p product, rows int, s span) {
	const mode, spare = registers - 1, registers - 2
	c := g.tall(p.c, p.cStride, rows)
	g.ifZero(g.word(g.arg("mode")), func() {}, func() {
		g.VBROADCASTSD(g.arg("mode"), g.v(mode))
		for r := range rows * s.vectors {
			g.VFMADD213PD(g.source(s, c.row(r/s.vectors), r%s.vectors, spare), g.v(mode), g.v(r))
		}
	})
	for r := range rows * s.vectors {
		g.store(s, r, c.row(r/s.vectors), r%s.vectors)
	}
}

// transpose moves 4×4 blocks at every width: it is a small part of any job.
func (g *generator) transpose() {
	const side = 4
	g.function("transpose", "(dst, a Matrix)", func() {
		aStride, dstStride := g.bytes(g.arg("a.Stride")), g.bytes(g.arg("dst.Stride"))
		aRow, dstColumn := g.word(g.arg("a.Data.base")), g.word(g.arg("dst.Data.base"))
		blocks := func(count string) reg.Register {
			n := g.word(g.arg(count))
			g.SHRQ(operand.U8(2), n)
			return n
		}
		g.repeat(blocks("a.Rows"), func() {
			from, to := g.tall(aRow, aStride, side), g.tall(dstColumn, dstStride, side)
			g.repeat(blocks("a.Cols"), func() {
				for half := range 2 {
					for i := range 2 {
						g.VMOVUPD(from.row(i).Offset(2*half*elementBytes), x(i))
						g.VINSERTF128(operand.U8(1), from.row(i+2).Offset(2*half*elementBytes), y(i), y(i))
					}
					g.VUNPCKLPD(y(1), y(0), y(2))
					g.VUNPCKHPD(y(1), y(0), y(3))
					g.VMOVUPD(y(2), to.row(2*half))
					g.VMOVUPD(y(3), to.row(2*half+1))
				}
				g.move(from, imm(side*elementBytes))
				for _, p := range to.pointers {
					g.LEAQ(at(p).Idx(dstStride, side), p)
				}
			})
			g.advance(aRow, aStride, side)
			g.ADDQ(imm(side*elementBytes), dstColumn)
		})
	})
}

package main

import "github.com/mmcloughlin/avo/reg"

// transpose moves 4×4 blocks at every width: it is a small part of any job.
func (g *generator) transpose() {
	const side = 4
	g.function("transpose", "(dst, a Matrix)", func() {
		aStride, dstStride := g.bytes(g.arg("a.Stride")), g.bytes(g.arg("dst.Stride"))
		aRow, dstColumn := g.word(g.arg("a.Data.base")), g.word(g.arg("dst.Data.base"))
		blocks := func(count string) reg.Register {
			n := g.word(g.arg(count))
			g.shiftWord(-2, n)
			return n
		}
		g.repeat(blocks("a.Rows"), func() {
			from, to := g.tall(aRow, aStride, side), g.tall(dstColumn, dstStride, side)
			g.repeat(blocks("a.Cols"), func() {
				g.transposeBlock(from, to)
				g.move(from, imm(side*elementBytes))
				for _, p := range to.pointers {
					g.address(rowAt(p, dstStride, side), p)
				}
			})
			g.advance(aRow, aStride, side)
			g.addWord(imm(side*elementBytes), dstColumn)
		})
	})
}

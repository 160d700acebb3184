package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The product's register tile is up to 6×8: 24 sums, which keep four FMA units
// busy, a factor for each row, and a pair of vectors of b or c.
const (
	neonTileRows, neonTileCols = 6, 8

	firstFactor = neonTileRows * neonTileCols / neonLanes
	firstLoaded = firstFactor + neonTileRows
)

// neonWideTiles are for heights at which eight columns give too few sums to hide latency.
var neonWideTiles = map[int][]span{1: {{vectors: 16}, {vectors: 8}}, 2: {{vectors: 8}}, 3: {{vectors: 8}}}

// neonProduct holds the state of mul: byte steps, and pointers to the current tile.
type neonProduct struct {
	*generator
	arm                *neon
	depthStep, bStride reg.Register
	a, c               []reg.Register // one for each row
	b                  reg.Register
}

// mul has a tile for every height and width, so a ragged edge takes one pass.
func (m *neon) mul(g *generator) {
	p := neonProduct{generator: g, arm: m, depthStep: g.bytes(g.arg("depthStep")), bStride: g.bytes(g.arg("b.Stride"))}
	aRow, cRow := g.word(g.arg("a.base")), g.word(g.arg("c.Data.base"))
	g.tiles(g.word(g.arg("c.Rows")), neonTileRows, func(rows int) {
		p.a, p.c = p.takeRows(aRow, "rowStep", rows), p.takeRows(cRow, "c.Stride", rows)
		p.b = g.word(g.arg("b.Data.base"))
		left, done := g.word(g.arg("c.Cols")), g.label("done")
		if wide := neonWideTiles[rows]; wide != nil {
			g.cover(left, wide, func(s span) { p.tile(g.elements(s)) })
			g.jumpIf(left, equal, imm(0), done)
		}
		g.tiles(left, neonTileCols, p.tile)
		g.place(done)
	})
}

// takeRows returns pointers to some rows from next, and moves next past them.
func (p *neonProduct) takeRows(next reg.Register, stride string, rows int) []reg.Register {
	step, pointers := p.bytes(p.arg(stride)), make([]reg.Register, rows)
	for i := range pointers {
		pointers[i] = p.word(next)
		p.addWord(step, next)
	}
	return pointers
}

func (p *neonProduct) tile(cols int) {
	for _, row := range p.c {
		p.arm.emit("PRFM", at(row), literal("PSTL1KEEP"))
	}
	// The first term starts the sums: zeroing them would cost a tenth of a shallow product.
	b, depth, offset := p.word(p.b), p.word(p.arg("b.Rows")), p.word(imm(0))
	p.term(timesLow, offset, b, cols)
	p.subWord(imm(1), depth)
	p.repeatAny(depth, func() {
		p.addWord(p.depthStep, offset)
		p.addWord(p.bStride, b)
		p.term(addProductLow, offset, b, cols)
	})
	p.ifZero(p.arg("mode"), func() { p.overwrite(cols) }, func() { p.update(cols) })
	for _, row := range p.c {
		p.addWord(imm(cols*elementBytes), row)
	}
	p.addWord(imm(cols*elementBytes), p.b)
}

// sum is the register of the tile's vector j in row i.
func (p *neonProduct) sum(i, j int) int { return j*len(p.a) + i }

// piece is vector j of a row of the tile, and the register that it is loaded into.
type piece struct {
	span
	j, loaded int
}

func (q piece) in(row reg.Register) operand.Mem { return at(row).Offset(q.j * neonBytes) }

// pairs cuts a row into vectors, two at a time. An odd last column is a vector of its own.
func pairs(cols int) [][]piece {
	all := make([][]piece, (cols+2*neonLanes-1)/(2*neonLanes))
	for j := 0; j*neonLanes < cols; j++ {
		all[j/2] = append(all[j/2], piece{span{1, cols-j*neonLanes == 1}, j, firstLoaded + j%2})
	}
	return all
}

func (p *neonProduct) loadPair(pair []piece, row reg.Register) {
	for _, q := range pair {
		p.load(q.span, q.in(row), 0, q.loaded)
	}
}

// term multiplies the column of a at offset into the row b.
func (p *neonProduct) term(do encoding, offset, b reg.Register, cols int) {
	for i, row := range p.a {
		p.loadLow(at(row).Idx(offset, 1), firstFactor+i)
	}
	for _, pair := range pairs(cols) {
		p.loadPair(pair, b)
		for i := range p.a {
			for _, q := range pair {
				p.arm.encode(do, p.sum(i, q.j), q.loaded, firstFactor+i)
			}
		}
	}
}

func (p *neonProduct) overwrite(cols int) {
	for i, row := range p.c {
		for _, pair := range pairs(cols) {
			for _, q := range pair {
				p.store(q.span, p.sum(i, q.j), q.in(row), 0)
			}
		}
	}
}

// update adds mode times the sums to c.
func (p *neonProduct) update(cols int) {
	const mode = firstFactor
	p.loadLow(p.arg("mode"), mode)
	for i, row := range p.c {
		for _, pair := range pairs(cols) {
			p.loadPair(pair, row)
			for _, q := range pair {
				p.arm.encode(addProductLow, q.loaded, p.sum(i, q.j), mode)
			}
			for _, q := range pair {
				p.store(q.span, q.loaded, q.in(row), 0)
			}
		}
	}
}

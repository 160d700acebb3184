package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// repeat runs body count times, at least once, and uses up count.
func (g *generator) repeat(count operand.Op, body func()) {
	loop := g.label("loop")
	g.place(loop)
	body()
	g.countDown(count, loop)
}

// repeatAny is repeat for a count that may be zero.
func (g *generator) repeatAny(count operand.Op, body func()) {
	done := g.label("done")
	g.jumpIf(count, equal, imm(0), done)
	g.repeat(count, body)
	g.place(done)
}

// ifZero branches on a word.
func (g *generator) ifZero(word operand.Op, then, otherwise func()) {
	other, done := g.label("else"), g.label("done")
	g.jumpIf(word, unequal, imm(0), other)
	then()
	g.jump(done)
	g.place(other)
	otherwise()
	g.place(done)
}

// span is a run of whole vectors, or one element in the low lane of a vector
// whose other lanes are zero. Both go through the same arithmetic, so an
// element's result does not depend on its position.
type span struct {
	vectors int
	single  bool
}

var oneVector = span{vectors: 1}

// wholeSpans covers any number of vectors, the given number at a time where it can.
func wholeSpans(vectors int) []span {
	var spans []span
	for ; vectors > 1; vectors = (vectors + 1) / 2 {
		spans = append(spans, span{vectors: vectors})
	}
	return append(spans, oneVector)
}

// allSpans covers any number of elements.
func allSpans(vectors int) []span {
	return append(wholeSpans(vectors), span{vectors: 1, single: true})
}

func (g *generator) elements(s span) int {
	if s.single {
		return 1
	}
	return s.vectors * g.lanes
}

// load reads the i-th vector from m into register r.
func (g *generator) load(s span, m operand.Mem, i, r int) {
	if s.single {
		g.loadLow(m, r)
	} else {
		g.loadVector(g.nth(m, i), r)
	}
}

// source is the i-th vector from m as an operand, by way of spare if need be.
func (g *generator) source(s span, m operand.Mem, i, spare int) operand.Op {
	if s.single || !g.foldsLoads {
		g.load(s, m, i, spare)
		return vector(spare)
	}
	return g.nth(m, i)
}

// store writes register r to the i-th vector from m.
func (g *generator) store(s span, r int, m operand.Mem, i int) {
	if s.single {
		g.storeLow(r, m)
	} else {
		g.storeVector(r, g.nth(m, i))
	}
}

// cover uses up left elements, running body on the widest span that fits.
func (g *generator) cover(left operand.Op, spans []span, body func(span)) {
	finished := g.label("covered")
	for _, s := range spans {
		loop, next := g.label("span"), g.label("next")
		g.place(loop)
		g.jumpIf(left, less, imm(g.elements(s)), next)
		body(s)
		g.useUp(g.elements(s), left, loop)
		g.jump(finished)
		g.place(next)
	}
	g.place(finished)
}

// sweep is cover with pointers that move along.
func (g *generator) sweep(left operand.Op, spans []span, pointers []reg.Register, body func(span)) {
	g.cover(left, spans, func(s span) {
		body(s)
		for _, p := range pointers {
			g.addWord(imm(g.elements(s)*elementBytes), p)
		}
	})
}

// tiles uses up left rows, at least one, in tiles of up to tallest. Low tiles
// have too few sums to hide latency, so a short remainder borrows from the tile before it.
func (g *generator) tiles(left operand.Op, tallest int, body func(rows int)) {
	choose, done := g.label("choose"), g.label("tiled")
	entry := make([]operand.LabelRef, tallest+1)
	for rows := 1; rows <= tallest; rows++ {
		entry[rows] = g.label("tile")
	}
	borrow := tallest / 3
	g.place(choose)
	g.jumpIf(left, greater, imm(tallest+borrow), entry[tallest])
	g.jumpIf(left, greater, imm(tallest), entry[tallest-borrow])
	for rows := 1; rows < tallest; rows++ {
		g.jumpIf(left, equal, imm(rows), entry[rows])
	}
	for rows := tallest; rows > 0; rows-- {
		g.place(entry[rows])
		body(rows)
		g.useUp(rows, left, choose)
		g.jump(done)
	}
	g.place(done)
}

// eachRow runs body once for each row of some matrix arguments of one height,
// with a pointer to that row of each.
func (g *generator) eachRow(matrices []string, body func(rows []reg.Register)) {
	rows := make([]reg.Register, len(matrices))
	for i, name := range matrices {
		rows[i] = g.word(g.arg(name + ".Data.base"))
	}
	g.repeat(g.local(g.arg(matrices[0]+".Rows")), func() {
		body(rows)
		for i, name := range matrices {
			g.addWord(g.bytes(g.arg(name+".Stride")), rows[i])
		}
	})
}

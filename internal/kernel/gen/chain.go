package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The chain-rule kernels take as many vectors of points through every channel
// as can each have these registers.
const (
	d1, d2     = 0, 1  // σ′ and σ″
	linear     = 2     // Σ dh·z over the derivative channels
	quadratic  = 3     // Σ Weight·z_I·z_J; going backward, times dh_S
	adjoint    = relay // of the current sum, during which no constant is used
	t0, t1, t2 = 5, 6, 7

	chainRegisters = 8
)

// walker emits the walk over a jet's channels for one span of points.
type walker struct {
	*generator
	fromTanh bool // derive σ′, σ″ and σ‴ from h rather than read them
	s        span

	chain, h, z, dh, dz reg.Register
	point               reg.Register // first column of the span
	column              reg.Register // the same in the current channel
}

func (g *generator) chainRule() {
	for _, suffix := range []string{"", "Tanh"} {
		w := &walker{generator: g, fromTanh: suffix != ""}
		g.function("forward"+suffix, "(c *chain, h, z Matrix)", func() {
			w.chain = g.word(g.arg("c"))
			g.eachRow([]string{"h", "z"}, func(rows []reg.Register) {
				w.h, w.z, w.point = rows[0], rows[1], g.word(imm(0))
				w.points(w.read("slopes"), w.forward)
			})
		})
		g.function("backward"+suffix, "(c *chain, dz, dh, z, h Matrix)", func() {
			w.chain = g.word(g.arg("c"))
			g.eachRow([]string{"dz", "dh", "z", "h"}, func(rows []reg.Register) {
				w.dz, w.dh, w.z, w.h, w.point = rows[0], rows[1], rows[2], rows[3], g.word(imm(0))
				w.points(w.read("slopes"), w.backward)
				rest := g.word(w.read("values"))
				g.subWord(w.point, rest)
				w.points(rest, w.backwardValues)
			})
		})
	}
}

func (w *walker) read(path string) operand.Mem { return w.field(w.chain, "chain."+path) }

func (w *walker) each(steps ...step) { w.interleave(w.s, chainRegisters, steps...) }

// from is the step dst = left op row[column], by way of spare if need be.
func (w *walker) from(do instruction, row, column reg.Register, spare, left, dst int) step {
	var sources []operand.Op // loaded together, so that neighbours can pair up
	return func(i, r int) {
		for k := len(sources); k < w.s.vectors; k++ {
			sources = append(sources, w.source(w.s, element(row, column), k, k*chainRegisters+spare))
		}
		w.apply(do, sources[i], r+left, r+dst)
	}
}

func (w *walker) get(row, column reg.Register, dst int) step {
	return func(i, r int) { w.load(w.s, element(row, column), i, r+dst) }
}

func (w *walker) put(src int, row, column reg.Register) step {
	return func(i, r int) { w.store(w.s, r+src, element(row, column), i) }
}

func (w *walker) clear(dst int) step { return func(_, r int) { w.zero(r + dst) } }

func (w *walker) points(count operand.Op, body func()) {
	w.cover(w.local(count), wholeSpans(w.registers/chainRegisters), func(s span) {
		w.s = s
		body()
		w.addWord(imm(w.elements(s)), w.point)
	})
}

// firstDerivative sets d1; for tanh it is 1 − h², and h is left in d2.
func (w *walker) firstDerivative() {
	if w.fromTanh {
		w.each(w.get(w.h, w.point, d2), w.set(1, d1), w.op(subProduct, d2, d2, d1))
	} else {
		w.each(w.get(w.word(w.read("d1.base")), w.point, d1))
	}
}

// begin sets d1 and d2, and moves to the first direction. For tanh σ″ = −2·h·σ′.
func (w *walker) begin() {
	w.firstDerivative()
	if w.fromTanh {
		w.each(w.with(times, -2, d2, d2), w.op(times, d1, d2, d2))
	} else {
		w.each(w.get(w.word(w.read("d2.base")), w.point, d2))
	}
	w.each(w.clear(quadratic))
	w.column = w.word(w.read("values"))
	w.addWord(w.point, w.column)
}

// thirdDerivative sets dst = σ‴, which for tanh is σ′·(4 − 6σ′).
func (w *walker) thirdDerivative(dst int) {
	if w.fromTanh {
		w.each(w.set(4, dst), w.with(subProduct, 6, d1, dst), w.op(times, d1, dst, dst))
	} else {
		w.each(w.get(w.word(w.read("d3.base")), w.point, dst))
	}
}

// channels visits a channel for each slice in a list of the chain, with a pointer to that slice.
func (w *walker) channels(list string, count operand.Op, body func(header reg.Register)) {
	header := w.word(w.read(list + ".base"))
	w.repeatAny(count, func() {
		body(header)
		w.addWord(imm(sliceBytes), header)
		w.addWord(w.read("slopes"), w.column)
	})
}

func (w *walker) directions(body func(diagonal reg.Register)) {
	w.channels("diagonal", w.word(w.read("diagonal.len")), body)
}

func (w *walker) sums(body func(terms reg.Register)) {
	w.channels("sums", w.word(w.read("sums.len")), body)
}

// terms visits the terms of a sum, given a pointer to their slice.
func (w *walker) terms(header reg.Register, body func(weight, i, j reg.Register)) {
	const lengthOffset = 8
	term := w.word(at(header))
	w.repeatAny(w.word(at(header).Offset(lengthOffset)), func() {
		i, j := w.word(w.field(term, "term.i")), w.word(w.field(term, "term.j"))
		w.addWord(w.point, i)
		w.addWord(w.point, j)
		body(w.word(w.field(term, "term.weight.base")), i, j)
		w.addWord(imm(w.sizeOf("term")), term)
	})
}

// diagonal adds the direction in t0 to the quadratic sum and leaves Weight·z in t1.
func (w *walker) diagonal(header reg.Register) {
	w.each(w.from(times, w.word(at(header)), w.point, t1, t0, t1), w.op(addProduct, t0, t1, quadratic))
}

func (w *walker) forward() {
	w.begin()
	slope := func(reg.Register) {
		w.each(w.get(w.z, w.column, t0), w.op(times, d1, t0, t1), w.put(t1, w.h, w.column))
	}
	w.ifZero(w.read("sums.len"), func() { w.directions(slope) }, func() {
		w.directions(func(header reg.Register) {
			slope(header)
			w.diagonal(header)
		})
		w.sums(func(header reg.Register) {
			w.terms(header, func(weight, i, j reg.Register) {
				w.each(w.get(weight, w.point, t0), w.from(times, w.z, i, t1, t0, t0),
					w.from(addProduct, w.z, j, t1, t0, quadratic))
			})
			w.each(w.from(times, w.z, w.column, t0, d1, t0), w.op(addProduct, d2, quadratic, t0),
				w.put(t0, w.h, w.column), w.clear(quadratic))
		})
	})
}

// backward reads each channel of dh before it writes that channel of dz:
//
//	dz_S = σ′·dh_S
//	dz_k = σ′·dh_k + σ″·Σ dh_S·∂(Σ Weight·z_I·z_J)/∂z_k
//	dz   = σ′·dh + σ″·linear + σ‴·quadratic
func (w *walker) backward() {
	w.begin()
	w.each(w.clear(linear))
	// slope leaves z in t0 and σ′·dh in t2.
	slope := func() {
		w.each(w.get(w.z, w.column, t0), w.get(w.dh, w.column, t2),
			w.op(addProduct, t0, t2, linear), w.op(times, d1, t2, t2))
	}
	plain := func(reg.Register) {
		slope()
		w.each(w.put(t2, w.dz, w.column))
	}
	w.ifZero(w.read("sums.len"), func() { w.directions(plain) }, func() {
		firstSum := w.word(w.read("diagonal.len"))
		w.mulWord(w.read("slopes"), firstSum)
		w.addWord(w.column, firstSum)
		w.each(w.from(times, w.dh, firstSum, t0, d2, adjoint), w.op(plus, adjoint, adjoint, adjoint))
		w.directions(func(header reg.Register) {
			slope()
			w.diagonal(header)
			w.each(w.op(addProduct, adjoint, t1, t2), w.put(t2, w.dz, w.column))
		})
		w.each(w.from(times, w.dh, w.column, t0, quadratic, quadratic))
		w.sums(func(header reg.Register) {
			w.each(w.get(w.dh, w.column, adjoint))
			plain(header)
			w.terms(header, w.backwardTerm)
		})
	})
	w.thirdDerivative(t1)
	w.each(w.from(times, w.dh, w.point, t0, d1, t0), w.op(addProduct, d2, linear, t0),
		w.op(addProduct, t1, quadratic, t0), w.put(t0, w.dz, w.point))
}

func (w *walker) backwardTerm(weight, i, j reg.Register) {
	w.each(
		w.from(times, weight, w.point, t0, adjoint, t0),
		w.from(times, w.z, i, t1, t0, t1), w.from(times, w.z, j, t2, t0, t2),
		w.from(addProduct, w.z, j, t0, t1, quadratic),
		w.from(scaleAdd, w.dz, j, t0, d2, t1), w.put(t1, w.dz, j),
		w.from(scaleAdd, w.dz, i, t0, d2, t2), w.put(t2, w.dz, i),
	)
}

// backwardValues handles points that carry no derivatives.
func (w *walker) backwardValues() {
	w.firstDerivative()
	w.each(w.from(times, w.dh, w.point, t0, d1, t0), w.put(t0, w.dz, w.point))
}

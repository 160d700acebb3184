package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The chain-rule kernels take two vectors of points through every channel,
// with these registers for each.
const (
	d1, d2     = 0, 1 // σ′ and σ″
	linear     = 2    // Σ dh·z over the derivative channels
	quadratic  = 3    // Σ Weight·z_I·z_J; going backward, times dh_S
	adjoint    = 4    // of the current sum
	t0, t1, t2 = 5, 6, 7

	chainRegisters = 8
	chainVectors   = registers / chainRegisters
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
				g.SUBQ(w.point, rest)
				w.points(rest, w.backwardValues)
			})
		})
	}
}

func (w *walker) read(path string) operand.Mem { return w.field(w.chain, "chain."+path) }

func (w *walker) each(steps ...step) { w.interleave(w.s, chainRegisters, steps...) }

// from is the step dst = left op row[column].
func (w *walker) from(do instruction, row, column reg.Register, left, dst int) step {
	return func(i, r int) { do(w.nth(element(row, column), i), w.v(r+left), w.v(r+dst)) }
}

func (w *walker) get(row, column reg.Register, dst int) step {
	return func(i, r int) { w.load(w.s, element(row, column), i, r+dst) }
}

func (w *walker) put(src int, row, column reg.Register) step {
	return func(i, r int) { w.store(w.s, r+src, element(row, column), i) }
}

func (w *walker) clear(dst int) step { return func(_, r int) { w.zero(r + dst) } }

func (w *walker) points(count operand.Op, body func()) {
	w.cover(w.local(count), wholeSpans(chainVectors), func(s span) {
		w.s = s
		body()
		w.ADDQ(imm(w.elements(s)), w.point)
	})
}

// firstDerivative sets d1; for tanh it is 1 − h², and h is left in d2.
func (w *walker) firstDerivative() {
	if w.fromTanh {
		w.each(w.get(w.h, w.point, d2), w.set(1, d1), w.op(w.VFNMADD231PD, d2, d2, d1))
	} else {
		w.each(w.get(w.word(w.read("d1.base")), w.point, d1))
	}
}

// begin sets d1 and d2, and moves to the first direction. For tanh σ″ = −2·h·σ′.
func (w *walker) begin() {
	w.firstDerivative()
	if w.fromTanh {
		w.each(w.with(w.VMULPD, -2, d2, d2), w.op(w.VMULPD, d1, d2, d2))
	} else {
		w.each(w.get(w.word(w.read("d2.base")), w.point, d2))
	}
	w.each(w.clear(quadratic))
	w.column = w.word(w.read("values"))
	w.ADDQ(w.point, w.column)
}

// thirdDerivative sets dst = σ‴, which for tanh is σ′·(4 − 6σ′).
func (w *walker) thirdDerivative(dst int) {
	if w.fromTanh {
		w.each(w.set(4, dst), w.with(w.VFNMADD231PD, 6, d1, dst), w.op(w.VMULPD, d1, dst, dst))
	} else {
		w.each(w.get(w.word(w.read("d3.base")), w.point, dst))
	}
}

// channels visits a channel for each slice in a list of the chain, with a pointer to that slice.
func (w *walker) channels(list string, count operand.Op, body func(header reg.Register)) {
	header := w.word(w.read(list + ".base"))
	w.times(count, func() {
		body(header)
		w.ADDQ(imm(sliceBytes), header)
		w.ADDQ(w.read("slopes"), w.column)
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
	w.times(w.word(at(header).Offset(lengthOffset)), func() {
		i, j := w.word(w.field(term, "term.i")), w.word(w.field(term, "term.j"))
		w.ADDQ(w.point, i)
		w.ADDQ(w.point, j)
		body(w.word(w.field(term, "term.weight.base")), i, j)
		w.ADDQ(imm(w.sizeOf("term")), term)
	})
}

// diagonal adds the direction in t0 to the quadratic sum and leaves Weight·z in t1.
func (w *walker) diagonal(header reg.Register) {
	w.each(w.from(w.VMULPD, w.word(at(header)), w.point, t0, t1), w.op(w.VFMADD231PD, t0, t1, quadratic))
}

func (w *walker) forward() {
	w.begin()
	slope := func(reg.Register) {
		w.each(w.get(w.z, w.column, t0), w.op(w.VMULPD, d1, t0, t1), w.put(t1, w.h, w.column))
	}
	w.ifZero(w.read("sums.len"), func() { w.directions(slope) }, func() {
		w.directions(func(header reg.Register) {
			slope(header)
			w.diagonal(header)
		})
		w.sums(func(header reg.Register) {
			w.terms(header, func(weight, i, j reg.Register) {
				w.each(w.get(weight, w.point, t0), w.from(w.VMULPD, w.z, i, t0, t0),
					w.from(w.VFMADD231PD, w.z, j, t0, quadratic))
			})
			w.each(w.from(w.VMULPD, w.z, w.column, d1, t0), w.op(w.VFMADD231PD, d2, quadratic, t0),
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
			w.op(w.VFMADD231PD, t0, t2, linear), w.op(w.VMULPD, d1, t2, t2))
	}
	plain := func(reg.Register) {
		slope()
		w.each(w.put(t2, w.dz, w.column))
	}
	w.ifZero(w.read("sums.len"), func() { w.directions(plain) }, func() {
		firstSum := w.word(w.read("diagonal.len"))
		w.IMULQ(w.read("slopes"), firstSum)
		w.ADDQ(w.column, firstSum)
		w.each(w.from(w.VMULPD, w.dh, firstSum, d2, adjoint), w.op(w.VADDPD, adjoint, adjoint, adjoint))
		w.directions(func(header reg.Register) {
			slope()
			w.diagonal(header)
			w.each(w.op(w.VFMADD231PD, adjoint, t1, t2), w.put(t2, w.dz, w.column))
		})
		w.each(w.from(w.VMULPD, w.dh, w.column, quadratic, quadratic))
		w.sums(func(header reg.Register) {
			w.each(w.get(w.dh, w.column, adjoint))
			plain(header)
			w.terms(header, w.backwardTerm)
		})
	})
	w.thirdDerivative(t1)
	w.each(w.from(w.VMULPD, w.dh, w.point, d1, t0), w.op(w.VFMADD231PD, d2, linear, t0),
		w.op(w.VFMADD231PD, t1, quadratic, t0), w.put(t0, w.dz, w.point))
}

func (w *walker) backwardTerm(weight, i, j reg.Register) {
	w.each(
		w.from(w.VMULPD, weight, w.point, adjoint, t0),
		w.from(w.VMULPD, w.z, i, t0, t1), w.from(w.VMULPD, w.z, j, t0, t2),
		w.from(w.VFMADD231PD, w.z, j, t1, quadratic),
		w.from(w.VFMADD213PD, w.dz, j, d2, t1), w.put(t1, w.dz, j),
		w.from(w.VFMADD213PD, w.dz, i, d2, t2), w.put(t2, w.dz, i),
	)
}

// backwardValues handles points that carry no derivatives.
func (w *walker) backwardValues() {
	w.firstDerivative()
	w.each(w.from(w.VMULPD, w.dh, w.point, d1, t0), w.put(t0, w.dz, w.point))
}

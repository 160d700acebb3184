package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// Adding rounder rounds to an integer and leaves it in the low bits.
	rounder      = 3 << 51
	exponentBias = 1023
	mantissaBits = 52
	signBit      = 1 << 63

	// perVector is the number of registers that each vector in flight may use.
	perVector = registers / unroll
)

// Constants split into doubles, so that subtracting a multiple loses no digits.
var (
	ln2Parts = []float64{math.Ln2, 2.3190468138462996e-17}
	piParts  = []float64{math.Pi, 1.2246467991473532e-16, -2.9947698097183397e-33}
)

func (g *generator) elementary() {
	unary := func(name string, steps func(s span, a operand.Mem) []step) {
		g.function(name, "(dst, a []float64)", func() {
			g.elementwise(unroll, []string{"dst", "a"}, func(s span, data []operand.Mem) {
				g.interleave(s, perVector, func(i, r int) { g.load(s, data[1], i, r) })
				g.interleave(s, perVector, steps(s, data[1])...)
				g.interleave(s, perVector, func(i, r int) { g.store(s, r, data[0], i) })
			})
		})
	}
	unary("tanh", g.tanh)
	unary("exp", func(span, operand.Mem) []step { return g.exp() })
	unary("sin", func(s span, a operand.Mem) []step { return append(g.sine(0), g.odd(s, a)) })
	unary("cos", func(span, operand.Mem) []step { return g.sine(0.5) })

	g.function("biasTanh", "(h, z Matrix, bias []float64)", func() {
		bias := g.word(g.arg("bias.base"))
		g.eachRow([]string{"h", "z"}, func(rows []reg.Register) {
			h, z := g.word(rows[0]), g.word(rows[1])
			g.sweep(g.word(g.arg("z.Cols")), wholeSpans(unroll), []reg.Register{h, z}, func(s span) {
				g.VBROADCASTSD(at(bias), g.v(1))
				g.interleave(s, perVector, func(i, r int) {
					g.VADDPD(g.nth(at(z), i), g.v(1), g.v(r))
					g.store(s, r, at(z), i)
				})
				g.interleave(s, perVector, g.tanh(s, at(z))...)
				g.interleave(s, perVector, func(i, r int) { g.store(s, r, at(h), i) })
			})
			g.ADDQ(imm(elementBytes), bias)
		})
	})
}

// The steps below take their argument in a vector's first register and leave
// the result there. Other register numbers count from that one.

// op is the step dst = left op right.
func (g *generator) op(do instruction, right, left, dst int) step {
	return func(_, r int) { do(g.v(r+right), g.v(r+left), g.v(r+dst)) }
}

// with is the step dst = left op constant.
func (g *generator) with(do instruction, constant float64, left, dst int) step {
	return func(_, r int) { do(g.constant(constant), g.v(r+left), g.v(r+dst)) }
}

func (g *generator) set(constant float64, dst int) step {
	return func(_, r int) { g.VMOVUPD(g.constant(constant), g.v(r+dst)) }
}

func (g *generator) shiftLeft(bits uint8, dst int) step {
	return func(_, r int) { g.VPSLLQ(operand.U8(bits), g.v(r+dst), g.v(r+dst)) }
}

func (g *generator) abs() step {
	return func(_, r int) { g.VANDPD(g.bits(signBit-1), g.v(r), g.v(r)) }
}

// odd flips the result's sign where the argument in a is negative.
func (g *generator) odd(s span, a operand.Mem) step {
	return func(i, r int) {
		g.load(s, a, i, r+1)
		g.VANDPD(g.bits(signBit), g.v(r+1), g.v(r+1))
		g.VXORPD(g.v(r+1), g.v(r), g.v(r))
	}
}

// clamp applies VMINPD or VMAXPD in the order that lets a NaN through.
func (g *generator) clamp(do instruction, limit float64) step {
	return func(_, r int) {
		g.VMOVUPD(g.constant(limit), g.v(r+1))
		do(g.v(r), g.v(r+1), g.v(r))
	}
}

// horner sets dst to a polynomial in arg; coefficients go from the constant up.
func (g *generator) horner(coefficients []float64, arg, dst int) []step {
	last := len(coefficients) - 1
	steps := []step{g.set(coefficients[last], dst)}
	for _, c := range slices.Backward(coefficients[:last]) {
		steps = append(steps, g.with(g.VFMADD213PD, c, arg, dst))
	}
	return steps
}

// reduce subtracts register n times a constant from the argument.
func (g *generator) reduce(parts []float64, n int) (steps []step) {
	for _, part := range parts {
		steps = append(steps, g.with(g.VFNMADD231PD, part, n, 0))
	}
	return steps
}

// tanh writes |x| = n·ln2/2 + y. The Padé approximant tanh y = u/q is good to
// 1e-18 there, and with m = (2ⁿ − 1)/2,
//
//	tanh |x| = (m·(q + u) + u) / (m·(q + u) + q).
func (g *generator) tanh(s span, a operand.Mem) []step {
	const (
		u, m, t, q = 0, 1, 2, 3
		saturation = 20 // tanh rounds to 1 from here on
		halfPower  = rounder + exponentBias - 1
	)
	return slices.Concat(
		[]step{
			g.abs(), g.clamp(g.VMINPD, saturation),
			g.set(halfPower, m), g.with(g.VFMADD231PD, 2/math.Ln2, u, m),
			g.with(g.VSUBPD, halfPower, m, t), g.with(g.VFNMADD231PD, math.Ln2/2, t, u),
			g.shiftLeft(mantissaBits, m), g.with(g.VSUBPD, 0.5, m, m),
			g.op(g.VMULPD, u, u, t),
		},
		g.horner([]float64{1, 4.0 / 33, 1.0 / 495}, t, q),
		[]step{g.op(g.VMULPD, q, u, u)},
		g.horner([]float64{1, 5.0 / 11, 2.0 / 99, 1.0 / 10395}, t, q),
		[]step{
			g.op(g.VADDPD, q, u, t),
			g.op(g.VFMADD231PD, m, t, u), g.op(g.VFMADD231PD, m, t, q),
			g.op(g.VDIVPD, q, u, u), g.odd(s, a),
		},
	)
}

// exp writes x = n·ln2 + y and sums the Taylor series in y. It applies 2ⁿ in
// two halves, so that overflow and gradual underflow come out of the last product.
func (g *generator) exp() []step {
	const (
		arg, n, half, p = 0, 1, 2, 3
		limit           = 750 // past both overflow and underflow
		degree          = 13  // (ln2/2)¹⁴/14! < 1e-17
		power           = rounder + exponentBias
	)
	taylor := []float64{1}
	for k := 1; k <= degree; k++ {
		taylor = append(taylor, 1/factorial(k))
	}
	return slices.Concat(
		[]step{
			g.clamp(g.VMINPD, limit), g.clamp(g.VMAXPD, -limit),
			g.set(rounder, n), g.with(g.VFMADD231PD, 1/math.Ln2, arg, n), g.with(g.VSUBPD, rounder, n, n),
		},
		g.reduce(ln2Parts, n),
		g.horner(taylor, arg, p),
		[]step{
			g.set(power, half), g.with(g.VFMADD231PD, 0.5, n, half),
			g.op(g.VSUBPD, half, n, n), g.with(g.VADDPD, 2*power, n, n),
			g.shiftLeft(mantissaBits, half), g.shiftLeft(mantissaBits, n),
			g.op(g.VMULPD, half, p, p), g.op(g.VMULPD, n, p, arg),
		},
	)
}

// sine computes sin(|x| + phase·π) as (−1)ⁿ·sin y, where |x| = (n − phase)·π + y.
func (g *generator) sine(phase float64) []step {
	const (
		arg, sign, t, p = 0, 1, 2, 3
		degree          = 21 // (π/2)²³/23! < 1e-17
	)
	var taylor []float64
	for k, alternate := 3, -1.0; k <= degree; k, alternate = k+2, -alternate {
		taylor = append(taylor, alternate/factorial(k))
	}
	return slices.Concat(
		[]step{
			g.abs(), g.set(phase, sign), g.with(g.VFMADD231PD, 1/math.Pi, arg, sign),
			g.with(g.VADDPD, rounder, sign, sign), g.with(g.VSUBPD, rounder, sign, t),
			g.with(g.VSUBPD, phase, t, t), g.shiftLeft(63, sign),
		},
		g.reduce(piParts, t),
		[]step{g.op(g.VMULPD, arg, arg, t)},
		g.horner(taylor, t, p),
		[]step{g.op(g.VMULPD, t, p, p), g.op(g.VFMADD231PD, p, arg, arg), g.op(g.VXORPD, sign, arg, arg)},
	)
}

func factorial(n int) float64 {
	f := 1.0
	for k := 2; k <= n; k++ {
		f *= float64(k)
	}
	return f
}

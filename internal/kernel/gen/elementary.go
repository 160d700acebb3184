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
)

// Constants split into doubles, so that subtracting a multiple loses no digits.
var (
	ln2Parts = []float64{math.Ln2, 2.3190468138462996e-17}
	piParts  = []float64{math.Pi, 1.2246467991473532e-16, -2.9947698097183397e-33}
)

func (g *generator) elementary() {
	perVector := g.registers / g.inFlight
	unary := func(name string, steps func(s span, a operand.Mem) []step) {
		g.function(name, "(dst, a []float64)", func() {
			g.elementwise(g.inFlight, []string{"dst", "a"}, func(s span, data []operand.Mem) {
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
			g.sweep(g.word(g.arg("z.Cols")), wholeSpans(g.inFlight), []reg.Register{h, z}, func(s span) {
				g.broadcast(at(bias), 1)
				g.interleave(s, perVector, func(i, r int) {
					g.apply(plus, g.source(s, at(z), i, r), 1, r)
					g.store(s, r, at(z), i)
				})
				g.interleave(s, perVector, g.tanh(s, at(z))...)
				g.interleave(s, perVector, func(i, r int) { g.store(s, r, at(h), i) })
			})
			g.addWord(imm(elementBytes), bias)
		})
	})
}

// The steps below take their argument in a vector's first register and leave
// the result there. They use four registers and the relay.

func (g *generator) abs() step { return g.withBits(and, signBit-1, 0, 0) }

// odd flips the result's sign where the argument in a is negative.
func (g *generator) odd(s span, a operand.Mem) step {
	return func(i, r int) {
		g.load(s, a, i, r+1)
		g.apply(and, g.source(oneVector, g.bits(signBit), 0, r+relay), r+1, r+1)
		g.apply(xor, vector(r+1), r, r)
	}
}

// clamp applies minimum or maximum in the order that lets a NaN through.
func (g *generator) clamp(do instruction, limit float64) step {
	return func(_, r int) {
		g.loadVector(g.constant(limit), r+1)
		g.apply(do, vector(r), r+1, r)
	}
}

// horner sets dst to a polynomial in arg; coefficients go from the constant up.
func (g *generator) horner(coefficients []float64, arg, dst int) []step {
	last := len(coefficients) - 1
	if g.foldsLoads {
		steps := []step{g.set(coefficients[last], dst)}
		for _, c := range slices.Backward(coefficients[:last]) {
			steps = append(steps, g.with(scaleAdd, c, arg, dst))
		}
		return steps
	}
	// Each coefficient is loaded anyway, so it takes the sum, in two registers by turns.
	sum := [2]int{dst, relay}
	steps := []step{g.set(coefficients[last], sum[last%2])}
	for k, c := range slices.Backward(coefficients[:last]) {
		steps = append(steps, g.set(c, sum[k%2]), g.op(addProduct, sum[(k+1)%2], arg, sum[k%2]))
	}
	return steps
}

// reduce subtracts register n times a constant from the argument.
func (g *generator) reduce(parts []float64, n int) (steps []step) {
	for _, part := range parts {
		steps = append(steps, g.with(subProduct, part, n, 0))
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
			g.abs(), g.clamp(minimum, saturation),
			g.set(halfPower, m), g.with(addProduct, 2/math.Ln2, u, m),
			g.with(minus, halfPower, m, t), g.with(subProduct, math.Ln2/2, t, u),
			g.shiftLeft(mantissaBits, m), g.with(minus, 0.5, m, m),
			g.op(times, u, u, t),
		},
		g.horner([]float64{1, 4.0 / 33, 1.0 / 495}, t, q),
		[]step{g.op(times, q, u, u)},
		g.horner([]float64{1, 5.0 / 11, 2.0 / 99, 1.0 / 10395}, t, q),
		[]step{
			g.op(plus, q, u, t),
			g.op(addProduct, m, t, u), g.op(addProduct, m, t, q),
			g.op(over, q, u, u), g.odd(s, a),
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
			g.clamp(minimum, limit), g.clamp(maximum, -limit),
			g.set(rounder, n), g.with(addProduct, 1/math.Ln2, arg, n), g.with(minus, rounder, n, n),
		},
		g.reduce(ln2Parts, n),
		g.horner(taylor, arg, p),
		[]step{
			g.set(power, half), g.with(addProduct, 0.5, n, half),
			g.op(minus, half, n, n), g.with(plus, 2*power, n, n),
			g.shiftLeft(mantissaBits, half), g.shiftLeft(mantissaBits, n),
			g.op(times, half, p, p), g.op(times, n, p, arg),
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
			g.abs(), g.set(phase, sign), g.with(addProduct, 1/math.Pi, arg, sign),
			g.with(plus, rounder, sign, sign), g.with(minus, rounder, sign, t),
			g.with(minus, phase, t, t), g.shiftLeft(63, sign),
		},
		g.reduce(piParts, t),
		[]step{g.op(times, arg, arg, t)},
		g.horner(taylor, t, p),
		[]step{g.op(times, t, p, p), g.op(addProduct, p, arg, arg), g.op(xor, sign, arg, arg)},
	)
}

func factorial(n int) float64 {
	f := 1.0
	for k := 2; k <= n; k++ {
		f *= float64(k)
	}
	return f
}

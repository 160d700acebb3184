package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unroll is the number of vectors that an elementwise loop takes at a time.
const unroll = 4

// elementwise sweeps the named slice arguments, the first of which sets the length.
func (g *generator) elementwise(vectors int, names []string, body func(s span, data []operand.Mem)) {
	var pointers []reg.Register
	var data []operand.Mem
	for _, name := range names {
		p := g.word(g.arg(name + ".base"))
		pointers, data = append(pointers, p), append(data, at(p))
	}
	g.sweep(g.word(g.arg(names[0]+".len")), allSpans(vectors), pointers, func(s span) { body(s, data) })
}

// instruction is an AVX instruction; operands come in Go's order, the result last.
type instruction func(...operand.Op)

func (g *generator) arithmetic() {
	const scalar = registers - 1
	g.function("fill", "(dst []float64, v float64)", func() {
		g.VBROADCASTSD(g.arg("v"), g.v(scalar))
		g.elementwise(unroll, []string{"dst"}, func(s span, data []operand.Mem) {
			for i := range s.vectors {
				g.store(s, scalar, data[0], i)
			}
		})
	})

	// combine sets dst = a op right, or adds that to dst.
	combine := func(s span, data []operand.Mem, op instruction, adds bool, right func(i int) operand.Op) {
		for i := range s.vectors {
			g.load(s, data[1], i, 0)
			if adds {
				g.load(s, data[0], i, 1)
			}
			op(right(i), g.v(0), g.v(1))
			g.store(s, 1, data[0], i)
		}
	}
	withScalar := func(name string, op instruction, adds bool) {
		g.function(name, "(dst, a []float64, v float64)", func() {
			g.VBROADCASTSD(g.arg("v"), g.v(scalar))
			g.elementwise(unroll, []string{"dst", "a"}, func(s span, data []operand.Mem) {
				combine(s, data, op, adds, func(int) operand.Op { return g.v(scalar) })
			})
		})
	}
	withVector := func(name string, op instruction, adds bool) {
		g.function(name, "(dst, a, b []float64)", func() {
			g.elementwise(unroll, []string{"dst", "a", "b"}, func(s span, data []operand.Mem) {
				combine(s, data, op, adds, func(i int) operand.Op { return g.source(s, data[2], i, 2) })
			})
		})
	}
	withScalar("shift", g.VADDPD, false)
	withScalar("scale", g.VMULPD, false)
	withScalar("addScaled", g.VFMADD231PD, true)
	withVector("add", g.VADDPD, false)
	withVector("sub", g.VSUBPD, false)
	withVector("product", g.VMULPD, false)
	withVector("quotient", g.VDIVPD, false)
	withVector("addProduct", g.VFMADD231PD, true)
}

func (g *generator) reductions() {
	const sums, spare = 8, registers - 2
	reduce := func(name, signature string, args []string, add func(s span, data []operand.Mem, i int)) {
		g.function(name, signature, func() {
			for r := range sums {
				g.zero(r)
			}
			g.elementwise(sums, args, func(s span, data []operand.Mem) {
				for i := range s.vectors {
					g.load(s, data[0], i, spare)
					add(s, data, i)
				}
			})
			for half := sums / 2; half > 0; half /= 2 {
				for r := range half {
					g.VADDPD(g.v(r+half), g.v(r), g.v(r))
				}
			}
			g.sumLanes(0, spare)
			g.VMOVSD(x(0), locate(g.ReturnIndex(0), nil))
		})
	}
	reduce("dot", "(a, b []float64) float64", []string{"a", "b"}, func(s span, data []operand.Mem, i int) {
		g.VFMADD231PD(g.source(s, data[1], i, spare+1), g.v(spare), g.v(i))
	})
	reduce("sum", "(a []float64) float64", []string{"a"}, func(_ span, _ []operand.Mem, i int) {
		g.VADDPD(g.v(spare), g.v(i), g.v(i))
	})
}

func (g *generator) adam() {
	const (
		theta, m, v, grad                         = 0, 1, 2, 3
		beta1, beta2, rate, epsilon, rest1, rest2 = 4, 5, 6, 7, 8, 9
	)
	g.function("adam", "(theta, m, v, grad []float64, beta1, beta2, rate, epsilon float64)", func() {
		for i, name := range []string{"beta1", "beta2", "rate", "epsilon"} {
			g.VBROADCASTSD(g.arg(name), g.v(beta1+i))
		}
		g.VMOVUPD(g.constant(1), g.v(rest2))
		g.VSUBPD(g.v(beta1), g.v(rest2), g.v(rest1))
		g.VSUBPD(g.v(beta2), g.v(rest2), g.v(rest2))
		g.elementwise(1, []string{"theta", "m", "v", "grad"}, func(s span, data []operand.Mem) {
			for r := range data {
				g.load(s, data[r], 0, r)
			}
			g.VMULPD(g.v(beta1), g.v(m), g.v(m))
			g.VFMADD231PD(g.v(rest1), g.v(grad), g.v(m))
			g.store(s, m, data[m], 0)
			g.VMULPD(g.v(grad), g.v(grad), g.v(grad))
			g.VMULPD(g.v(beta2), g.v(v), g.v(v))
			g.VFMADD231PD(g.v(rest2), g.v(grad), g.v(v))
			g.store(s, v, data[v], 0)
			g.VSQRTPD(g.v(v), g.v(v))
			g.VADDPD(g.v(epsilon), g.v(v), g.v(v))
			g.VDIVPD(g.v(v), g.v(m), g.v(m))
			g.VFNMADD231PD(g.v(rate), g.v(m), g.v(theta))
			g.store(s, theta, data[theta], 0)
		})
	})
}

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

func (g *generator) arithmetic() {
	scalar := g.registers - 1
	g.function("fill", "(dst []float64, v float64)", func() {
		g.broadcast(g.arg("v"), scalar)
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
			g.apply(op, right(i), 0, 1)
			g.store(s, 1, data[0], i)
		}
	}
	withScalar := func(name string, op instruction, adds bool) {
		g.function(name, "(dst, a []float64, v float64)", func() {
			g.broadcast(g.arg("v"), scalar)
			g.elementwise(unroll, []string{"dst", "a"}, func(s span, data []operand.Mem) {
				combine(s, data, op, adds, func(int) operand.Op { return vector(scalar) })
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
	withScalar("shift", plus, false)
	withScalar("scale", times, false)
	withScalar("addScaled", addProduct, true)
	withVector("add", plus, false)
	withVector("sub", minus, false)
	withVector("product", times, false)
	withVector("quotient", over, false)
	withVector("addProduct", addProduct, true)
}

func (g *generator) reductions() {
	const sums = 8
	spare := g.registers - 2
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
					g.apply(plus, vector(r+half), r, r)
				}
			}
			g.sumLanes(0, spare)
			g.storeLow(0, locate(g.signature.Results().At(0), nil))
		})
	}
	reduce("dot", "(a, b []float64) float64", []string{"a", "b"}, func(s span, data []operand.Mem, i int) {
		g.apply(addProduct, g.source(s, data[1], i, spare+1), spare, i)
	})
	reduce("sum", "(a []float64) float64", []string{"a"}, func(_ span, _ []operand.Mem, i int) {
		g.apply(plus, vector(spare), i, i)
	})
}

func (g *generator) adam() {
	const (
		theta, m, v, grad                         = 0, 1, 2, 3
		beta1, beta2, rate, epsilon, rest1, rest2 = 4, 5, 6, 7, 8, 9
	)
	g.function("adam", "(theta, m, v, grad []float64, beta1, beta2, rate, epsilon float64)", func() {
		for i, name := range []string{"beta1", "beta2", "rate", "epsilon"} {
			g.broadcast(g.arg(name), beta1+i)
		}
		g.loadVector(g.constant(1), rest2)
		g.apply(minus, vector(beta1), rest2, rest1)
		g.apply(minus, vector(beta2), rest2, rest2)
		g.elementwise(1, []string{"theta", "m", "v", "grad"}, func(s span, data []operand.Mem) {
			for r := range data {
				g.load(s, data[r], 0, r)
			}
			g.apply(times, vector(beta1), m, m)
			g.apply(addProduct, vector(rest1), grad, m)
			g.store(s, m, data[m], 0)
			g.apply(times, vector(grad), grad, grad)
			g.apply(times, vector(beta2), v, v)
			g.apply(addProduct, vector(rest2), grad, v)
			g.store(s, v, data[v], 0)
			g.sqrt(v)
			g.apply(plus, vector(epsilon), v, v)
			g.apply(over, vector(v), m, m)
			g.apply(subProduct, vector(rate), m, theta)
			g.store(s, theta, data[theta], 0)
		})
	})
}

package graph

import "pinn/internal/kernel"

// Slope says that one input of a network has a derivative in one channel of the jet.
type Slope struct{ Input, Channel int }

// Embedding describes the first layer, whose inputs' jets are sparse: a coordinate varies in one
// direction only. Using that keeps the cost linear in the dimension.
type Embedding struct {
	Jet    *kernel.Jet
	Slopes []Slope // sorted by channel
	// Unit j is Scale[j]·w·(input − Centre[j]) + bias, which keeps the weights of a narrow unit
	// near 1. Both are nil for a plain layer.
	Scale  []float64
	Centre [][]float64
}

// Embed adds the first layer. The rows of inputs are the values, the constant 1, and then a row
// for each of the embedding's slopes.
func (g *Graph) Embed(weights, inputs *Node, e Embedding) Layer {
	units, dense := weights.Rows, weights.Cols
	effective, gathered := like(weights.Matrix), Packed(units, max(1, len(e.Slopes)))
	values := func(m kernel.Matrix, rows int) kernel.Matrix { return m.View(0, 0, rows, e.Jet.Values) }
	// channels visits each channel's part of z, of the gathered weights and of the inputs.
	channels := func(z, in kernel.Matrix, visit func(z, w, in kernel.Matrix)) {
		for lo, hi := 0, 0; lo < len(e.Slopes); lo = hi {
			for hi < len(e.Slopes) && e.Slopes[hi].Channel == e.Slopes[lo].Channel {
				hi++
			}
			visit(z.View(0, e.offset(lo), units, e.Jet.Slopes),
				gathered.View(0, lo, units, hi-lo), in.View(dense+lo, 0, hi-lo, e.Jet.Slopes))
		}
	}
	forward := func(z kernel.Matrix, in []kernel.Matrix) {
		e.expand(effective, in[0])
		for j := range units {
			from, to := effective.Row(j), gathered.Row(j)
			for k, s := range e.Slopes {
				to[k] = from[s.Input]
			}
		}
		kernel.Mul(values(z, units), effective, values(in[1], dense), false)
		channels(z, in[1], func(z, w, in kernel.Matrix) { kernel.Mul(z, w, in, false) })
	}
	backward := func(out kernel.Matrix, in []kernel.Matrix) {
		kernel.MulTB(out, values(in[0], units), values(in[1], dense), false)
		channels(in[0], in[1], func(z, w, in kernel.Matrix) { kernel.MulTB(w, z, in, false) })
		for j := range units {
			from, to := gathered.Row(j), out.Row(j)
			for k, s := range e.Slopes {
				to[s.Input] += from[k]
			}
		}
		e.contract(kernel.Matrix{Rows: units * dense, Cols: 1, Stride: 1, Data: out.Data}, dense)
	}
	node := g.apply(&op{name: "embed", phase: Forward, out: kernel.NewMatrix(units, e.Jet.Cols()), varying: 1, do: forward,
		diff: func(_, grad *Node) []*Node {
			return []*Node{g.apply(&op{name: "embed∂weights", phase: Gradient, out: like(weights.Matrix), do: backward}, grad, inputs)}
		}}, weights, inputs)

	return Layer{node, func(dst, dz kernel.Matrix) {
		kernel.Outer(dst, values(dz, units), values(inputs.Matrix, dense))
		for j := range units {
			for k, s := range e.Slopes {
				row, from, in := dst.Row(j*dense+s.Input), dz.Row(j)[e.offset(k):], inputs.Row(dense+k)
				for at := 0; at < e.Jet.Slopes; at += dst.Cols {
					kernel.AddProduct(row, from[at:at+dst.Cols], in[at:at+dst.Cols])
				}
			}
		}
		e.contract(dst, dense)
	}}
}

func (e Embedding) offset(slope int) int {
	return e.Jet.Values + e.Slopes[slope].Channel*e.Jet.Slopes
}

// expand turns the weights of centred, scaled units into those of a plain layer.
func (e Embedding) expand(plain, weights kernel.Matrix) {
	copy(plain.Data, weights.Data)
	for j, centre := range e.Centre {
		row := plain.Row(j)
		for i, c := range centre {
			row[i] *= e.Scale[j]
			row[len(centre)] -= row[i] * c
		}
	}
}

// contract is the transpose of expand, on sensitivities held a row per weight.
func (e Embedding) contract(rows kernel.Matrix, dense int) {
	for j, centre := range e.Centre {
		bias := rows.Row(j*dense + len(centre))
		for i, c := range centre {
			row := rows.Row(j*dense + i)
			kernel.AddScaled(row, bias, -c)
			kernel.Scale(row, row, e.Scale[j])
		}
	}
}

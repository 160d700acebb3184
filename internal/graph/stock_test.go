package graph

import (
	"fmt"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"pinn/internal/kernel"
)

// stock builds graphs from Gorgonia's own ops. Its jets are a node per channel.
type stock struct{ *gorgonia.ExprGraph }

func binary(op func(a, b *gorgonia.Node) (*gorgonia.Node, error)) func(a, b *gorgonia.Node) *gorgonia.Node {
	return func(a, b *gorgonia.Node) *gorgonia.Node { return gorgonia.Must(op(a, b)) }
}

var plus, minus, times, matmul = binary(gorgonia.Add), binary(gorgonia.Sub), binary(gorgonia.HadamardProd), binary(gorgonia.Mul)

func (s stock) matrix(rows, cols int, at func(i, j int) float64) *gorgonia.Node {
	data := make([]float64, rows*cols)
	for k := range data {
		data[k] = at(k/cols, k%cols)
	}
	return gorgonia.NewMatrix(s.ExprGraph, tensor.Float64, gorgonia.WithName(fmt.Sprint("m", len(s.AllNodes()))),
		gorgonia.WithShape(rows, cols), gorgonia.WithValue(tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(data))))
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// embed is Scale·w·(input − Centre) + bias at the points from column `first` on.
func (s stock) embed(c *chain, w *gorgonia.Node, first int) (z [channels]*gorgonia.Node) {
	units, dense := c.sizes[0], inputCount+1
	if c.placed {
		w = times(w, s.matrix(units, dense, func(j, i int) float64 {
			if i == inputCount {
				return 1
			}
			return c.Scale[j]
		}))
	}
	z[0] = matmul(w, s.matrix(dense, c.points, func(i, p int) float64 { return c.inputs.Row(i)[first+p] }))
	if c.placed {
		centres := s.matrix(units, dense, func(j, i int) float64 { return append(slices.Clone(c.Centre[j]), 0)[i] })
		z[0] = minus(z[0], matmul(times(w, centres), s.matrix(dense, c.points, func(_, _ int) float64 { return 1 })))
	}
	for channel := range channels - 1 {
		z[1+channel] = matmul(w, s.matrix(dense, c.points, func(i, p int) float64 {
			if k := slices.Index(slopes, Slope{i, channel}); k >= 0 {
				return c.inputs.Row(dense + k)[p]
			}
			return 0
		}))
	}
	return z
}

// layer is w·tanh z + bias, with tanh′ = 1 − tanh² and tanh″ = −2·tanh·tanh′.
func (s stock) layer(c *chain, w *gorgonia.Node, z [channels]*gorgonia.Node) (next [channels]*gorgonia.Node) {
	units := z[0].Shape()[0]
	value := gorgonia.Must(gorgonia.Tanh(z[0]))
	slope := minus(s.matrix(units, c.points, func(_, _ int) float64 { return 1 }), gorgonia.Must(gorgonia.Square(value)))
	h := [channels]*gorgonia.Node{value, times(slope, z[1]), times(slope, z[2]), times(slope, z[3])}
	for _, pair := range c.Jet.Sums[0] {
		weight := s.matrix(units, c.points, func(_, p int) float64 { return -2 * pair.Weight[p] })
		h[3] = plus(h[3], times(times(times(weight, value), h[1+pair.I]), z[1+pair.J]))
	}
	pad := s.matrix(units+1, units, func(i, j int) float64 { return indicator(i == j) })
	for channel := range h {
		one := s.matrix(units+1, c.points, func(i, _ int) float64 { return indicator(channel == 0 && i == units) })
		next[channel] = matmul(w, plus(matmul(pad, h[channel]), one))
	}
	return next
}

// results returns the chain's formulas, each repeated in as many rows as the chain has.
func (s stock) results(c *chain, weights gorgonia.Nodes) (results gorgonia.Nodes) {
	outputs := c.data.Rows - 1
	var derived *gorgonia.Node
	for level := range c.levels {
		first := level * c.points
		u := s.embed(c, weights[0], first)
		for _, w := range weights[1:] {
			u = s.layer(c, w, u)
		}
		for channel, g := range u {
			u[channel] = matmul(s.matrix(c.mix.Rows, outputs, func(_, _ int) float64 { return 1 }),
				times(g, s.matrix(outputs, c.points, func(o, p int) float64 { return c.data.Row(o)[first+p] })))
		}
		lift := s.matrix(c.mix.Rows, c.points, func(_, p int) float64 { return c.data.Row(outputs)[first+p] })
		u[0] = plus(u[0], lift)
		results = append(results, gorgonia.Must(gorgonia.Square(u[0])))
		if level == 0 {
			derived = plus(plus(times(u[0], u[1]), gorgonia.Must(gorgonia.Sin(u[2]))), times(lift, u[3]))
		}
	}
	return append(results, derived)
}

// stockChain returns the rows of a tanh chain, and the gradient of Σ seed·rows by each layer's weights.
func stockChain(t *testing.T, c *chain) (rows []float64, gradients [][]float64) {
	t.Helper()
	s := stock{gorgonia.NewGraph()}
	copyOf := func(m kernel.Matrix) *gorgonia.Node {
		return s.matrix(m.Rows, m.Cols, func(i, j int) float64 { return m.Row(i)[j] })
	}
	var weights gorgonia.Nodes
	for _, w := range c.weights {
		weights = append(weights, copyOf(w))
	}
	mixed := s.matrix(c.mix.Rows, c.points, func(_, _ int) float64 { return 0 })
	for k, result := range s.results(c, weights) {
		mixed = plus(mixed, times(result, s.matrix(c.mix.Rows, c.points, func(r, _ int) float64 { return c.mix.Row(r)[k] })))
	}
	values := make([]gorgonia.Value, 1+len(weights))
	gorgonia.Read(mixed, &values[0])
	nodes, err := gorgonia.Grad(gorgonia.Must(gorgonia.Sum(times(copyOf(c.seed.Matrix), mixed))), weights...)
	if err != nil {
		t.Fatal(err)
	}
	for l, node := range nodes {
		gorgonia.Read(node, &values[1+l])
	}
	if err := gorgonia.NewTapeMachine(s.ExprGraph).RunAll(); err != nil {
		t.Fatal(err)
	}
	for _, v := range values[1:] {
		gradients = append(gradients, v.Data().([]float64))
	}
	return values[0].Data().([]float64), gradients
}

package kernel

import "math"

func biasTanhGo(h, z Matrix, bias []float64) {
	for i := range z.Rows {
		out, in := h.Row(i), z.Row(i)
		for p := range in {
			in[p] += bias[i]
			out[p] = math.Tanh(in[p])
		}
	}
}

func (c *chain) tanhDerivatives(h []float64) {
	for p, t := range h {
		s := 1 - t*t
		c.d1[p], c.d2[p], c.d3[p] = s, -2*t*s, s*(4-6*s)
	}
}

func forwardTanhGo(c *chain, h, z Matrix) {
	for i := range z.Rows {
		c.tanhDerivatives(h.Row(i)[:c.slopes])
		forwardGo(c, h.rowView(i), z.rowView(i))
	}
}

func backwardTanhGo(c *chain, dz, dh, z, h Matrix) {
	for i := range z.Rows {
		c.tanhDerivatives(h.Row(i)[:c.values])
		backwardGo(c, dz.rowView(i), dh.rowView(i), z.rowView(i), h.rowView(i))
	}
}

// channel is the first column of derivative channel k.
func (c *chain) channel(k int) int { return c.values + k*c.slopes }

// terms yields every term of sum s.
func (c *chain) terms(s int, yield func(term)) {
	if s == 0 {
		for k, weight := range c.diagonal {
			yield(term{c.channel(k), c.channel(k), weight})
		}
	}
	for _, t := range c.sums[s] {
		yield(t)
	}
}

// forwardGo takes one row.
func forwardGo(c *chain, h, z Matrix) {
	n, directions := c.slopes, len(c.diagonal)
	for k := range directions + len(c.sums) {
		at := c.channel(k)
		productGo(h.Data[at:][:n], c.d1, z.Data[at:])
	}
	for s := range c.sums {
		out, d2 := h.Data[c.channel(directions+s):][:n], c.d2[:n]
		c.terms(s, func(t term) {
			w, zi, zj := t.weight[:n], z.Data[t.i:][:n], z.Data[t.j:][:n]
			for p := range out {
				out[p] += d2[p] * w[p] * zi[p] * zj[p]
			}
		})
	}
}

// backwardGo takes one row. Each channel of dh is read for the last time
// before that channel of dz is first written.
func backwardGo(c *chain, dz, dh, z, _ Matrix) {
	n, directions := c.slopes, len(c.diagonal)
	productGo(dz.Data[:c.values], c.d1, dh.Data)
	value, d1, d2, d3 := dz.Data[:n], c.d1[:n], c.d2[:n], c.d3[:n]
	for k := range directions + len(c.sums) {
		at := c.channel(k)
		out, g, zk := dz.Data[at:][:n], dh.Data[at:][:n], z.Data[at:][:n]
		if k >= directions {
			c.terms(k-directions, func(t term) {
				w, zi, zj := t.weight[:n], z.Data[t.i:][:n], z.Data[t.j:][:n]
				di, dj := dz.Data[t.i:][:n], dz.Data[t.j:][:n]
				for p := range value {
					gw := g[p] * w[p]
					value[p] += d3[p] * gw * zi[p] * zj[p]
					di[p] += d2[p] * gw * zj[p]
					dj[p] += d2[p] * gw * zi[p]
				}
			})
		}
		for p := range value {
			value[p] += d2[p] * g[p] * zk[p]
			out[p] = d1[p] * g[p]
		}
	}
}

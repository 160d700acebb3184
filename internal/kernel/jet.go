package kernel

// Jet is the layout of a matrix row: Values columns of values, then Directions
// channels of first derivatives, then a second-order channel for each of Sums.
// A channel has Slopes columns, for the first Slopes points. Values and Slopes
// are multiples of Lanes.
type Jet struct {
	Values, Slopes, Directions int
	Sums                       [][]Pair
}

// Pair is the term Weight[p]·∂I∂J of a sum. Weight has a value for each of the
// Slopes points, and may be rewritten between calls.
type Pair struct {
	I, J   int
	Weight []float64
}

// Cols is the length of a row.
func (j *Jet) Cols() int { return j.Values + (j.Directions+len(j.Sums))*j.Slopes }

// Activator carries jets through an activation. It is for one goroutine.
type Activator struct {
	evaluate evaluator // nil for tanh
	jet      *Jet
	chain    chain
	value    []float64 // σ along one row, when only its derivatives are wanted
	zeros    []float64 // the weight of an absent term, and an absent bias
}

// NewActivator returns an Activator for rows laid out as j, which it reads at every call.
func NewActivator(a Activation, j *Jet) *Activator {
	return &Activator{evaluate: activations[a].evaluate, jet: j}
}

// Forward adds bias[row] into the values of z (nil means none) and sets
//
//	h = σ(z),  h_k = σ′·z_k,  h_S = σ′·z_S + σ″·Σ Weight·z_I·z_J.
//
// h must not share memory with z.
func (a *Activator) Forward(h, z Matrix, bias []float64) {
	require(z.is(z.Rows, a.jet.Cols()) && h.is(z.Rows, z.Cols))
	if z.empty() {
		return
	}
	c := a.arrange(z.Rows)
	if bias == nil {
		bias = a.zeros
	}
	if a.evaluate == nil {
		active.biasTanh(h.View(0, 0, z.Rows, c.values), z.View(0, 0, z.Rows, c.values), bias[:z.Rows])
		active.forwardTanh(c, h, z)
		return
	}
	for i := range z.Rows {
		values := z.Row(i)[:c.values]
		Shift(values, values, bias[i])
		a.evaluate(h.Row(i)[:c.values], c.d1, c.d2, c.d3, values)
		active.forward(c, h.rowView(i), z.rowView(i))
	}
}

// Backward writes the adjoint dz, given dh and the z and h that Forward left.
// dz may be dh.
func (a *Activator) Backward(dz, dh, z, h Matrix) {
	rows, cols := z.Rows, a.jet.Cols()
	require(z.is(rows, cols) && h.is(rows, cols) && dz.is(rows, cols) && dh.is(rows, cols))
	if z.empty() {
		return
	}
	c := a.arrange(rows)
	if a.evaluate == nil {
		active.backwardTanh(c, dz, dh, z, h)
		return
	}
	for i := range rows {
		a.evaluate(a.value, c.d1, c.d2, c.d3, z.Row(i)[:c.values])
		active.backward(c, dz.rowView(i), dh.rowView(i), z.rowView(i), h.rowView(i))
	}
}

// arrange brings the chain and the scratch up to date with the jet.
// It allocates only when a size has grown.
func (a *Activator) arrange(rows int) *chain {
	j, c := a.jet, &a.chain
	require(j.Values%Lanes == 0 && j.Slopes%Lanes == 0 && 0 <= j.Slopes && j.Slopes <= j.Values)
	c.values, c.slopes = j.Values, j.Slopes
	c.d1, c.d2, c.d3 = resize(c.d1, j.Values), resize(c.d2, j.Values), resize(c.d3, j.Values)
	a.value, a.zeros = resize(a.value, j.Values), resize(a.zeros, max(rows, j.Slopes))

	c.diagonal, c.sums = resize(c.diagonal, j.Directions), resize(c.sums, len(j.Sums))
	clear(c.diagonal)
	for s, pairs := range j.Sums {
		c.sums[s] = c.sums[s][:0]
		for _, p := range pairs {
			require(min(p.I, p.J) >= 0 && max(p.I, p.J) < j.Directions && len(p.Weight) >= j.Slopes)
			if s == 0 && p.I == p.J && c.diagonal[p.I] == nil {
				c.diagonal[p.I] = p.Weight
			} else {
				c.sums[s] = append(c.sums[s], term{c.channel(p.I), c.channel(p.J), p.Weight})
			}
		}
	}
	for k, weight := range c.diagonal {
		if weight == nil {
			c.diagonal[k] = a.zeros
		}
	}
	return c
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

package sampler

// A cloud is a set of points, a column per coordinate. A draw from a domain has unit
// coordinates, and one column more than the domain has axes, for [Points.Extra].
type cloud [][]float64

func newCloud(columns, n int) cloud {
	c, store := make(cloud, columns), make([]float64, columns*n)
	for j := range c {
		c[j] = store[j*n : (j+1)*n : (j+1)*n]
	}
	return c
}

// single returns the cloud of the one point x, sharing its storage.
func single(x []float64) cloud {
	c := make(cloud, len(x))
	for j := range c {
		c[j] = x[j : j+1 : j+1]
	}
	return c
}

func (c cloud) len() int {
	if len(c) == 0 {
		return 0
	}
	return len(c[0])
}

func (c cloud) point(i int) []float64 {
	x := make([]float64, len(c))
	for j, column := range c {
		x[j] = column[i]
	}
	return x
}

// pick copies the points at the given indices.
func (c cloud) pick(indices []int) cloud {
	out := newCloud(len(c), len(indices))
	for j, column := range c {
		to := out[j]
		for i, index := range indices {
			to[i] = column[index]
		}
	}
	return out
}

// join returns c followed by more. It takes over the storage of both.
func (c cloud) join(more cloud) cloud {
	if c.len() == 0 {
		return more
	}
	for j := range more {
		c[j] = append(c[j], more[j]...)
	}
	return c
}

// upTo returns the first n entries, or all if there are fewer.
func upTo(indices []int, n int) []int { return indices[:min(n, len(indices))] }

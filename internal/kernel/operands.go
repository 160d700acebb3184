package kernel

// The generator reads the layout of these types from this file, so it must
// compile alone.

// Matrix is a row-major matrix: element (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// chain is a Jet arranged for the chain-rule kernels.
type chain struct {
	values, slopes int
	// diagonal[k] is the weight of ∂k∂k in the first sum, which is accumulated
	// in the same pass as the directions. It has one entry for each direction.
	diagonal [][]float64
	// sums holds all other terms.
	sums [][]term
	// σ′, σ″ and σ‴ along one row. The tanh kernels derive them from h instead.
	d1, d2, d3 []float64
}

// term is a Pair whose directions are given by their first columns.
type term struct {
	i, j   int
	weight []float64
}

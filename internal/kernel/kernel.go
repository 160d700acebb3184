// Package kernel is the dense float64 arithmetic of training: matrix products,
// Cholesky factors, vector functions and the chain rule for jets.
//
// Data is feature-major: a matrix row is a network unit and columns are points.
// Results depend on the instruction set, but never on the number of threads or
// on alignment. Operands of the wrong shape are a bug in the caller and panic.
package kernel

//go:generate go -C gen run .

// Lanes is the number of elements in the widest vector. Column counts that are
// multiples of it are the fastest.
const Lanes = 8

// kernels is one implementation of the inner loops. They trust their callers
// to check shapes, and no matrix that they are given is empty.
type kernels struct {
	name string

	// mul updates c with A·b, where A[i][k] = a[i*rowStep+k*depthStep].
	mul func(c Matrix, a []float64, rowStep, depthStep int, b Matrix, mode float64)
	// dots adds a·bᵀ to c; a.Cols is a multiple of Lanes.
	dots func(c, a, b Matrix)
	// outer is Outer, or adds that to dst; dst.Cols is a multiple of Lanes.
	outer func(dst, a, b Matrix, add bool)
	// transpose needs sides that are multiples of transposeTile.
	transpose func(dst, a Matrix)

	// Operands are as long as the first one.
	dot                                     func(a, b []float64) float64
	sum                                     func(a []float64) float64
	fill                                    func(dst []float64, v float64)
	shift, scale, addScaled                 func(dst, a []float64, v float64)
	add, sub, product, quotient, addProduct func(dst, a, b []float64)
	tanh, exp                               func(dst, a []float64)
	// sin and cos need arguments below trigLimit.
	sin, cos func(dst, a []float64)
	adam     func(theta, m, v, grad []float64, beta1, beta2, rate, epsilon float64)

	// biasTanh adds bias[row] into z and sets h = tanh z.
	biasTanh func(h, z Matrix, bias []float64)
	// forward and forwardTanh fill the derivative channels of h.
	forward, forwardTanh   func(c *chain, h, z Matrix)
	backward, backwardTanh func(c *chain, dz, dh, z, h Matrix)
}

// The modes of mul. Other than overwrite, a mode is the factor on the product.
const (
	overwrite  = 0.0
	accumulate = 1.0
	subtract   = -1.0
)

// active is the fastest set that this processor runs.
var active = supported()[0]

func require(shapesAgree bool) {
	if !shapesAgree {
		panic("kernel: operands have the wrong shape")
	}
}

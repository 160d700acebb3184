package kernel

import (
	"math"

	"pinn/internal/team"
)

// choleskyBlock is the number of columns eliminated at a time. A block of
// choleskyBlock×stripWidth stays in the first-level cache.
const choleskyBlock = 64

// Cholesky writes into l the lower factor of a + diag(shift), and reports
// whether that matrix is positive definite. It reads only the lower triangle
// of a and leaves the upper triangle of l undefined. A nil shift is zero.
//
// Blocks are eliminated by substitution, never with an inverse, which keeps
// the factor backward stable at any condition number.
func Cholesky(t *team.Team, l, a Matrix, shift []float64) bool {
	n := a.Rows
	require(a.is(n, n) && l.is(n, n))
	for i := range n {
		row := l.Row(i)
		copy(row, a.Row(i)[:i+1])
		// Updates spill this far past the diagonal, where stale subnormals would be slow.
		clear(row[i+1 : min(n, i+choleskyBlock)])
		if shift != nil {
			row[i] += shift[i]
		}
	}
	w := acquire(t)
	defer w.release()
	for j := 0; j < n; j += choleskyBlock {
		size := min(choleskyBlock, n-j)
		corner := l.View(j, j, size, size)
		if !factorCorner(corner, w.scratch[0]) {
			return false
		}
		next, rest := j+size, n-j-size
		below := l.View(next, j, rest, size)
		w.c, w.a = below, corner
		worthwhile(t, rest, size, size).Run(ceilDiv(rest, stripWidth), w.solveTask)
		w.update(t, l.View(next, next, rest, rest), below, subtract)
	}
	return true
}

// factorCorner factors a diagonal block in place. It works on the transpose,
// where a column of the factor is contiguous.
func factorCorner(corner Matrix, scratch []float64) bool {
	n := corner.Rows
	u := Matrix{n, n, choleskyBlock, scratch}
	transpose(u, corner)
	for i := range n {
		from := roundDown(i, Lanes)
		row := u.View(i, from, 1, n-from)
		if i > 0 {
			active.mul(row, u.Data[i:], 0, u.Stride, u.View(0, from, i, n-from), subtract)
		}
		pivot := row.Data[i-from]
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		root := math.Sqrt(pivot)
		Scale(row.Row(0), row.Data, 1/root)
		clear(row.Data[:i-from])
		row.Data[i-from] = root
	}
	transpose(corner, u)
	return true
}

// solveStrip multiplies some rows of w.c by the inverse transpose of the factor w.a.
func (w *workspace) solveStrip(worker, strip int) {
	l, top := w.a, strip*stripWidth
	rows := w.c.View(top, 0, min(stripWidth, w.c.Rows-top), l.Rows)
	x := Matrix{l.Rows, ceilDiv(rows.Rows, Lanes) * Lanes, stripWidth, w.scratch[worker]}
	if x.Cols > rows.Rows {
		x.zero()
	}
	transpose(x, rows)
	for i := range l.Rows {
		if i > 0 {
			active.mul(x.View(i, 0, 1, x.Cols), l.Row(i), 0, 1, x.View(0, 0, i, x.Cols), subtract)
		}
		Scale(x.Row(i), x.Row(i), 1/l.Row(i)[i])
	}
	transpose(rows, x.View(0, 0, l.Rows, rows.Rows))
}

// Solve replaces x with (l·lᵀ)⁻¹ x, reading the lower triangle of l.
func Solve(l Matrix, x []float64) {
	for i := range l.Rows {
		row := l.Row(i)
		x[i] = (x[i] - Dot(row[:i], x)) / row[i]
	}
	for i := l.Rows - 1; i >= 0; i-- {
		row := l.Row(i)
		x[i] /= row[i]
		AddScaled(x[:i], row, -x[i])
	}
}

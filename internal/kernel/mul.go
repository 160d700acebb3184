package kernel

const (
	// mulBlock is the number of elements of b that stay in cache while every row of a passes.
	mulBlock = 3072
	// mulColumns is a multiple of the width of the common register tiles.
	mulColumns = 48
	// dotsDepth keeps the rows of one register tile in the first-level cache.
	dotsDepth = 512
	// dotsRows rows of that depth stay in the second-level cache.
	dotsRows = 64
	// outerSegments is the number of segments that repay one more pass over the result.
	outerSegments = 14
)

// Mul sets c = a·b, or adds the product to c.
func Mul(c, a, b Matrix, add bool) {
	require(a.is(c.Rows, b.Rows))
	multiply(c, a.Data, a.Stride, 1, b, add)
}

// MulTA sets c = aᵀ·b, or adds the product to c.
func MulTA(c, a, b Matrix, add bool) {
	require(a.is(b.Rows, c.Rows))
	multiply(c, a.Data, 1, a.Stride, b, add)
}

func multiply(c Matrix, a []float64, rowStep, depthStep int, b Matrix, add bool) {
	require(c.is(c.Rows, b.Cols) && b.is(b.Rows, c.Cols))
	if c.empty() || b.empty() {
		if !add {
			c.zero()
		}
		return
	}
	width := max(mulColumns, roundDown(mulBlock/b.Rows, mulColumns))
	for j := 0; j < c.Cols; j += width {
		n := min(width, c.Cols-j)
		active.mul(c.View(0, j, c.Rows, n), a, rowStep, depthStep, b.View(0, j, b.Rows, n), modeOf(add))
	}
}

func modeOf(add bool) float64 {
	if add {
		return accumulate
	}
	return overwrite
}

// MulTB sets c = a·bᵀ, or adds the product to c. It suits long rows of a and b.
func MulTB(c, a, b Matrix, add bool) {
	require(c.is(a.Rows, b.Rows) && a.is(c.Rows, b.Cols) && b.is(c.Cols, a.Cols))
	if !add {
		c.zero()
	}
	if c.empty() {
		return
	}
	whole := roundDown(a.Cols, Lanes)
	for k := 0; k < whole; {
		depth := evenBlock(whole-k, dotsDepth)
		for j := 0; j < b.Rows; j += dotsRows {
			n := min(dotsRows, b.Rows-j)
			active.dots(c.View(0, j, c.Rows, n), a.View(0, k, a.Rows, depth), b.View(j, k, n, depth))
		}
		k += depth
	}
	if rest := a.Cols - whole; rest > 0 {
		dotsGo(c, a.View(0, whole, a.Rows, rest), b.View(0, whole, b.Rows, rest))
	}
}

// Outer writes each point's outer product, summed over segments of n = dst.Cols
// columns: dst[i*b.Rows+j][p] = Σ_s a[i][s*n+p]·b[j][s*n+p].
func Outer(dst, a, b Matrix) {
	require(dst.is(a.Rows*b.Rows, dst.Cols) && a.is(a.Rows, b.Cols) && b.is(b.Rows, a.Cols))
	if dst.empty() || a.empty() {
		dst.zero()
		return
	}
	require(a.Cols%dst.Cols == 0)
	if dst.Cols%Lanes != 0 {
		outerGo(dst, a, b, false)
		return
	}
	segments := a.Cols / dst.Cols
	passes := ceilDiv(segments, max(outerSegments, dotsDepth/dst.Cols))
	depth := ceilDiv(segments, passes) * dst.Cols
	for k := 0; k < a.Cols; k += depth {
		n := min(depth, a.Cols-k)
		active.outer(dst, a.View(0, k, a.Rows, n), b.View(0, k, b.Rows, n), k > 0)
	}
}

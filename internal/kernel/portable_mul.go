package kernel

// The portable products work on tiles of 2×4 sums, which with their operands
// fit the registers of every 64-bit processor. An odd last row is paired with
// itself and stored once.

func mulGo(c Matrix, a []float64, rowStep, depthStep int, b Matrix, mode float64) {
	whole := roundDown(c.Cols, 4)
	for i := 0; i < c.Rows; i += 2 {
		rows := min(2, c.Rows-i)
		a0, a1 := a[i*rowStep:], a[(i+rows-1)*rowStep:]
		for j := 0; j < whole; j += 4 {
			sums := mulTile(a0, a1, depthStep, b.Data[j:], b.Stride, b.Rows)
			for r := range rows {
				out := c.Data[(i+r)*c.Stride+j:][:4]
				for q := range out {
					apply(&out[q], sums[r][q], mode)
				}
			}
		}
	}
	for j := whole; j < c.Cols; j++ {
		for i := range c.Rows {
			var s float64
			for k := range b.Rows {
				s += a[i*rowStep+k*depthStep] * b.Data[k*b.Stride+j]
			}
			apply(&c.Data[i*c.Stride+j], s, mode)
		}
	}
}

func apply(c *float64, product, mode float64) {
	if mode == overwrite {
		*c = product
	} else {
		*c += mode * product
	}
}

func mulTile(a0, a1 []float64, aStep int, b []float64, bStep, depth int) [2][4]float64 {
	var s0, s1, s2, s3, t0, t1, t2, t3 float64
	for i, j := 0, 0; depth > 0; i, j, depth = i+aStep, j+bStep, depth-1 {
		x, y, v := a0[i], a1[i], b[j:j+4:j+4]
		s0, t0 = s0+x*v[0], t0+y*v[0]
		s1, t1 = s1+x*v[1], t1+y*v[1]
		s2, t2 = s2+x*v[2], t2+y*v[2]
		s3, t3 = s3+x*v[3], t3+y*v[3]
	}
	return [2][4]float64{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

func dotsGo(c, a, b Matrix) {
	whole := roundDown(c.Cols, 4)
	for i := 0; i < c.Rows; i += 2 {
		rows := min(2, c.Rows-i)
		for j := 0; j < whole; j += 4 {
			sums := dotsTile(a.Row(i), a.Row(i+rows-1), b.Data[j*b.Stride:], b.Stride)
			for r := range rows {
				out := c.Row(i + r)[j : j+4]
				addGo(out, out, sums[r][:])
			}
		}
	}
	for j := whole; j < c.Cols; j++ {
		for i := range c.Rows {
			c.Row(i)[j] += dotGo(a.Row(i), b.Row(j))
		}
	}
}

func dotsTile(a0, a1, b []float64, stride int) [2][4]float64 {
	n := len(a0)
	a1 = a1[:n]
	b0, b1, b2, b3 := b[:n], b[stride:][:n], b[2*stride:][:n], b[3*stride:][:n]
	var s0, s1, s2, s3, t0, t1, t2, t3 float64
	for k, x := range a0 {
		y := a1[k]
		s0, t0 = s0+x*b0[k], t0+y*b0[k]
		s1, t1 = s1+x*b1[k], t1+y*b1[k]
		s2, t2 = s2+x*b2[k], t2+y*b2[k]
		s3, t3 = s3+x*b3[k], t3+y*b3[k]
	}
	return [2][4]float64{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

func outerGo(dst, a, b Matrix, add bool) {
	n := dst.Cols
	if !add {
		dst.zero()
	}
	for i := range a.Rows {
		for j := range b.Rows {
			out, x, y := dst.Row(i*b.Rows+j), a.Row(i), b.Row(j)
			for s := 0; s < a.Cols; s += n {
				addProductGo(out, x[s:s+n], y[s:s+n])
			}
		}
	}
}

func transposeGo(dst, a Matrix) {
	for i := range a.Rows {
		for j, x := range a.Row(i) {
			dst.Data[j*dst.Stride+i] = x
		}
	}
}

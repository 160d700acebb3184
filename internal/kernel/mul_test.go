package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func naiveDot(a, b []float64) (s float64) {
	for i := range a {
		s += a[i] * b[i]
	}
	return s
}

func transposed(rng *rand.Rand, m Matrix) Matrix {
	t := randomMatrix(rng, m.Cols, m.Rows)
	transposeGo(t, m)
	return t
}

func TestProductsMatchNaiveLoops(t *testing.T) {
	shapes := [][3]int{{64, 64, 200}, {20, 1100, 70}, {5, 2, 1700}, {33, 130, 97}}
	for rows := range 15 {
		for _, depth := range []int{0, 1, 2, 3, 8, 21} {
			for _, cols := range []int{0, 1, 2, 4, 7, 8, 24, 40, 127} {
				shapes = append(shapes, [3]int{rows, depth, cols})
			}
		}
	}
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		for _, shape := range shapes {
			a, b := randomMatrix(rng, shape[0], shape[1]), randomMatrix(rng, shape[1], shape[2])
			at, bt := transposed(rng, a), transposed(rng, b)
			for _, p := range []struct {
				name string
				do   func(c, a, b Matrix, add bool)
				a, b Matrix
			}{{"Mul", Mul, a, b}, {"MulTA", MulTA, at, b}, {"MulTB", MulTB, a, bt}} {
				c, aligned := randomMatrix(rng, a.Rows, b.Cols), NewMatrix(a.Rows, b.Cols)
				p.do(c, p.a, p.b, false)
				p.do(aligned, clone(p.a), clone(p.b), false)
				checkMatrix(t, p.name+" aligned", c, 0, func(i, j int) float64 { return aligned.Row(i)[j] })
				p.do(c, p.a, p.b, true)
				checkMatrix(t, p.name, c, 1e-12, func(i, j int) float64 { return 2 * naiveDot(a.Row(i), bt.Row(j)) })
			}
		}
	})
}

// The shapes reach every register tile and every ragged edge.
func TestMulAtEveryTileStepAndMode(t *testing.T) {
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		for rows := 1; rows <= 14; rows++ {
			for cols := 1; cols <= 75; cols++ {
				for _, mode := range []float64{overwrite, accumulate, subtract} {
					depth := []int{1, 2, 11}[rng.IntN(3)]
					steps := [][2]int{{depth + 1, 1}, {1, rows + 2}, {3 * depth, 3}, {0, 1}, {1, 0}}[rng.IntN(5)]
					a := randomVector(rng, rows*steps[0]+depth*steps[1])
					b, c := randomMatrix(rng, depth, cols), randomMatrix(rng, rows, cols)
					want := clone(c)
					mulGo(want, a, steps[0], steps[1], b, mode)
					if mode == overwrite {
						fillGo(c.Data, math.NaN())
					}
					active.mul(c, a, steps[0], steps[1], b, mode)
					checkMatrix(t, fmt.Sprint("mode ", mode, ", steps ", steps), c, 1e-14, func(i, j int) float64 { return want.Row(i)[j] })
				}
			}
		}
	})
}

func TestOuterMatchesNaiveLoops(t *testing.T) {
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		for shape := range 100 {
			for _, n := range []int{3, 8, 40} {
				segments := []int{0, 1, 2, 5, 70}[rng.IntN(5)]
				a, b := randomMatrix(rng, shape/10, n*segments), randomMatrix(rng, shape%10, n*segments)
				dst := randomMatrix(rng, a.Rows*b.Rows, n)
				Outer(dst, a, b)
				checkMatrix(t, "Outer", dst, 1e-13, func(row, p int) (sum float64) {
					for s := range segments {
						sum += a.Row(row / b.Rows)[s*n+p] * b.Row(row % b.Rows)[s*n+p]
					}
					return sum
				})
			}
		}
	})
}

func TestStrideIsAnOddNumberOfCacheLines(t *testing.T) {
	got := []int{Stride(1), Stride(8), Stride(9), Stride(24), Stride(512)}
	if want := []int{8, 8, 24, 24, 520}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

package kernel

// Vector views x as a matrix of one row.
func Vector(x []float64) Matrix { return Matrix{Rows: 1, Cols: len(x), Stride: len(x), Data: x} }

package sampler

import (
	"cmp"
	"slices"

	"pinn/internal/formula"
)

const (
	// rootDraws is enough draws to meet every root that Surface knows.
	rootDraws = 4096
	// sameRoot is the fraction of the line within which two roots are one.
	sameRoot = 1e-9
)

// Roots returns each place where level is zero, once and in order, in a domain of one axis.
func (d *Domain) Roots(level formula.Expr) Points {
	return d.roots.get(level, func() Points { return d.findRoots(level) })
}

func (d *Domain) findRoots(level formula.Expr) Points {
	all := d.Surface(Source{}, rootDraws, level, nil)
	order := make([]int, all.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(all.X[0][i], all.X[0][j]) })
	roots := Points{X: make([][]float64, 1), Normal: make([][]float64, 1)}
	for _, i := range order {
		if n := roots.Len(); n == 0 || all.X[0][i]-roots.X[0][n-1] > sameRoot*(d.High[0]-d.Low[0]) {
			roots.Weight = append(roots.Weight, 1)
			roots.X[0], roots.Normal[0] = append(roots.X[0], all.X[0][i]), append(roots.Normal[0], all.Normal[0][i])
		}
	}
	return roots
}

// Cycle returns n points of weight 1 that go round the roots, with fresh values of Extra.
func (p Points) Cycle(s Source, n int) Points {
	if p.Len() == 0 {
		return p
	}
	round := func(values []float64) [][]float64 { return [][]float64{slices.Repeat(values, n/len(values)+1)[:n]} }
	cycled := Points{X: round(p.X[0]), Normal: round(p.Normal[0]), Weight: slices.Repeat([]float64{1}, n), Extra: make([]float64, n)}
	for root := range min(n, p.Len()) { // each root gets evenly spread values of its own
		for k, u := range s.Split(uint64(root)).Unit(1, (n-root+p.Len()-1)/p.Len())[0] {
			cycled.Extra[root+k*p.Len()] = u
		}
	}
	return cycled
}

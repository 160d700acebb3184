// Package sampler draws points in a box cut by inequalities, on its faces and on level sets.
// Every draw is a pure function of its arguments, and everything is safe for concurrent use.
// Formulas passed to a [Domain] may use no variables but its own.
package sampler

import (
	"math"
	"sync"

	"pinn/internal/formula"
	"pinn/internal/input"
)

// Region is the part of a box where every cut is negative.
type Region struct {
	Low, High []float64
	Log       []bool // axes on which "uniform" means uniform in the logarithm; may be nil
	Vars      []formula.Expr
	Cuts      []formula.Expr
}

// Domain is a region prepared for sampling.
type Domain struct {
	Region
	*shape
	faces    memo[Face, *shape]
	surfaces memo[formula.Expr, *surface]
	roots    memo[formula.Expr, Points]
}

// Points is a sample, with a column per axis.
type Points struct {
	X      [][]float64
	Weight []float64   // the mean of Weight·f estimates the uniform mean of f
	Normal [][]float64 // unit normals, on boundaries only
	Extra  []float64   // one more coordinate in (0, 1) of the same low-discrepancy point
}

// Len returns the number of points.
func (p Points) Len() int { return len(p.Weight) }

// New prepares a region, and reports bad input if it is empty.
func New(r Region) (*Domain, error) {
	axes := make(frame, len(r.Low))
	for j, low := range r.Low {
		a := newAxis(low, r.High[j], r.Log != nil && r.Log[j])
		if !(a.low < a.high && finite(a.span)) || a.log && a.low <= 0 {
			return nil, input.Errorf("domain: axis %d runs from %g to %g; give finite ends, the lower first, "+
				"and positive ones on a logarithmic axis", j+1, a.low, a.high)
		}
		axes[j] = a
	}
	var cut *field
	if len(r.Cuts) > 0 {
		worst := r.Cuts[0]
		for _, c := range r.Cuts[1:] {
			worst = formula.Call("max", worst, c)
		}
		var err error
		if cut, err = newField(worst, r.Vars); err != nil {
			return nil, input.Errorf("domain.where may use only the space coordinates: %w", err)
		}
	}
	s := newShape(axes, cut)
	if s == nil {
		return nil, input.Errorf("domain.where: no point of the box was found that meets every inequality; " +
			"check their directions and the ranges of the axes")
	}
	return &Domain{Region: r, shape: s}, nil
}

// Contains reports whether x is in the closed domain, give or take 1e-9 of the box.
func (d *Domain) Contains(x []float64) bool {
	var inside [1]bool
	d.Inside(single(x), inside[:])
	return inside[0]
}

// Inside is [Domain.Contains] for a batch of points, given as a column per axis.
func (d *Domain) Inside(x [][]float64, inside []bool) {
	x = x[:len(d.frame)]
	inside = inside[:cloud(x).len()]
	for i := range inside {
		inside[i] = true
	}
	for j, a := range d.frame {
		low, high := a.low-a.slack(a.low), a.high+a.slack(a.high)
		for i, v := range x[j] {
			inside[i] = inside[i] && v >= low && v <= high
		}
	}
	if d.cut == nil {
		return
	}
	low, high := make([]float64, len(x)), make([]float64, len(x))
	for i, value := range d.cut.values(x) {
		if !inside[i] || value <= 0 {
			continue
		}
		for j, a := range d.frame {
			slack := a.slack(x[j][i])
			low[j], high[j] = x[j][i]-slack, x[j][i]+slack
		}
		least, _ := d.cut.bounds(low, high)
		inside[i] = least <= 0 && finite(least) && !math.IsNaN(value)
	}
}

// points turns a draw into a sample of weight 1, in the same storage.
func (d *Domain) points(u cloud) Points {
	dims := len(d.frame)
	if u.len() == 0 {
		return Points{X: newCloud(dims, 0)}
	}
	d.placeInto(u, u)
	p := Points{X: u[:dims:dims], Extra: u[dims], Weight: make([]float64, u.len())}
	for i := range p.Weight {
		p.Weight[i] = 1
	}
	return p
}

// A memo computes the value of each key once.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[K]V{}
		}
		value = compute()
		m.values[key] = value
	}
	return value
}

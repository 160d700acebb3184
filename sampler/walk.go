package sampler

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// walkers is the size of the pool that draws start from.
	walkers = 1024
	// Sweeps over the axes that spread the pool evenly, and that move a draw away from the pool.
	settlingSweeps, drawingSweeps = 32, 2
	// Caps on the steps in those sweeps, which keep the cost linear in the dimension.
	settlingSteps, drawingSteps = 3200, 40
	// wantedAcceptance is the best rate for Metropolis steps along one axis.
	wantedAcceptance = 0.44
	// innerMargin keeps points strictly inside the unit cube.
	innerMargin = 1e-12
)

// A walk samples a shape too small for rejection by Metropolis steps along one axis at a time.
// The steps keep the uniform measure, so a short walk from a uniform pool is uniform too.
type walk struct {
	shape  *shape
	pool   cloud
	stride []float64 // the longest step along each axis
}

// newWalk starts from the points found and from others pushed inside. It returns nil if there are none.
func newWalk(s *shape, found cloud) *walk {
	starts := cloud(Source{}.Unit(len(s.frame)+1, walkers))
	starts = starts.pick(s.enter(starts)).join(found)
	if starts.len() == 0 {
		return nil
	}
	w := &walk{shape: s, stride: slices.Repeat([]float64{1}, len(s.frame))}
	w.pool = starts.pick(cycle(0, walkers, starts.len()))
	x, random := s.place(w.pool), Source{}.random()
	for step := range min(settlingSweeps*len(s.free), settlingSteps) {
		j := s.free[step%len(s.free)]
		w.stride[j] = min(1, w.stride[j]*math.Exp(2*(w.step(w.pool, x, j, random)-wantedAcceptance)))
	}
	return w
}

// enter pushes points inside by overshooting the edge, and returns the indices of those that got in.
func (s *shape) enter(u cloud) []int {
	const overshoot = 1.5
	return s.newton(s.cut, u, overshoot, innerMargin, func(value, _ float64) bool { return value < 0 })
}

func (w *walk) draw(src Source, n int) cloud {
	s, random := w.shape, src.random()
	u, starts := cloud(src.Unit(len(w.pool), n)), w.pool.pick(cycle(random.IntN(walkers), n, walkers))
	for _, j := range s.free {
		u[j] = starts[j]
	}
	x, first := s.place(u), random.IntN(len(s.free))
	for step := range min(drawingSweeps*len(s.free), drawingSteps) {
		w.step(u, x, s.free[(first+step)%len(s.free)], random)
	}
	return u
}

// step tries to move every point along one axis, in both its unit coordinates u and its
// place x, and returns the share that moved.
func (w *walk) step(u, x cloud, axis int, random *rand.Rand) float64 {
	trial, before := newCloud(2, u.len()), x[axis]
	for i, v := range u[axis] {
		trial[0][i] = v + w.stride[axis]*(2*random.Float64()-1)
	}
	w.shape.frame[axis].place(trial[1], trial[0])
	x[axis] = trial[1]
	moved := 0
	for i, value := range w.shape.cut.values(x) {
		if v := trial[0][i]; value < 0 && v > 0 && v < 1 {
			u[axis][i], before[i] = v, trial[1][i]
			moved++
		}
	}
	x[axis] = before
	return float64(moved) / float64(u.len())
}

// cycle returns n consecutive indices from first on, wrapping at period.
func cycle(first, n, period int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = (first + i) % period
	}
	return indices
}

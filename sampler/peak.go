package sampler

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
)

// The budget of a search for a peak.
const (
	peakSamples   = 256
	peakDivisions = 400
	polishRounds  = 40
	polishTrials  = 24 // in each round, both uphill and at random
)

// A climb is the highest point of a formula seen so far, in unit coordinates.
type climb struct {
	domain *Domain
	f      *field
	at     []float64
	value  float64
}

// Peak searches for a point of the domain where f is greatest, by branch and bound on a fixed
// budget and then by climbing. The value is −Inf if f is nowhere a number.
func (d *Domain) Peak(f formula.Expr) (x []float64, value float64) {
	u, _ := d.draw(Source{}, peakSamples, nil)
	u = u[:len(d.frame)]
	c := &climb{d, must(newField(f, d.Vars)), u.point(0), math.Inf(-1)}
	axes := c.f.axes
	if d.cut != nil {
		axes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(axes, d.free))))
	}
	c.try(u)
	c.branch(axes)
	c.polish(axes)
	return d.placePoint(c.at), c.value
}

// try moves to the best of some points, once they are pushed inside, if it is higher.
func (c *climb) try(u cloud) {
	if c.domain.cut != nil {
		u = u.pick(c.domain.enter(u))
	}
	for i, value := range c.f.values(c.domain.place(u)) {
		if value > c.value {
			c.at, c.value = u.point(i), value
		}
	}
}

// branch divides the box with the highest bound, again and again.
func (c *climb) branch(axes []int) {
	d := c.domain
	pending := queue{new(d.piece(c.f, unitBox(len(d.frame)), 0))}
	centres := newCloud(len(d.frame), 0)
	for k := 0; k < peakDivisions && len(pending) > 0; k++ {
		halves, _, ok := d.divide(c.f, pending.pop(), axes)
		for _, half := range halves {
			if ok && !half.outside && half.most > c.value {
				centres = centres.join(single(half.centre()))
				pending.push(half, half.most)
			}
		}
	}
	c.try(centres)
}

// polish tries steps of many lengths uphill, and random ones, which get along ridges and edges.
func (c *climb) polish(axes []int) {
	const shrink = 0.3 // of the radius after a round without a gain
	d, random, radius := c.domain, Source{}.random(), 1.0
	for range polishRounds {
		before, x := c.at, d.placePoint(c.at)
		_, slopes := c.f.slopes(single(x))
		uphill := make([]float64, len(x))
		for k, j := range c.f.axes {
			uphill[j] = slopes[k][0] * d.frame[j].stretch(x[j])
		}
		steepness := floats.Norm(uphill, 2)
		u := single(before).pick(make([]int, 2*polishTrials))
		for _, j := range axes {
			for k := range polishTrials {
				if step := math.Ldexp(radius, 2-k) * uphill[j] / steepness; finite(step) {
					u[j][k] = min(max(before[j]+step, 0), 1)
				}
				u[j][polishTrials+k] = min(max(before[j]+math.Ldexp(radius, -k/4)*random.NormFloat64(), 0), 1)
			}
		}
		c.try(u)
		radius *= shrink
		radius = max(radius, 2*floats.Distance(before, c.at, 2))
	}
}

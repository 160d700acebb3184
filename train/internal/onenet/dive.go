package onenet

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"pinn/internal/formula"
	"pinn/loss"
	"pinn/sampler"
)

const (
	// Each check gets up to dives searches, of which each may make diveCuts cuts along each axis, and go back diveTurns times.
	dives, diveCuts, diveTurns = 16, 40, 100
	// A keen box is taken to be keenness times as wide.
	keenness = 100
)

// box has the ranges of time and of each axis.
type box struct {
	low, high []float64
	missed    float64
	// cuts counts those that have made it. A keen box counts gentle changes as sharp too.
	cuts int
	keen bool
}

// bound sets what may hide in a box.
func (d *data) bound(b box) box {
	in := make([]formula.Range, len(b.low))
	for i := range in {
		in[i] = formula.Range{Low: b.low[i], High: b.high[i]}
		if in[i].Change[min(i, 1)] = b.high[i] - b.low[i]; b.keen {
			in[i].Change[min(i, 1)] *= keenness
		}
		in[i].Overhangs = i > 0 && len(d.Domain.Cuts) > 0 && b.high[i]-b.low[i] > loss.PoleOnEdge*(d.Domain.High[i-1]-d.Domain.Low[i-1])
	}
	d.machine.Hidden(in, d.hidden)
	b.missed = 0
	for _, h := range d.hidden {
		b.missed = max(b.missed, h.Missed)
	}
	return b
}

// findSpots makes one search for each of some even points. One on a face of the box keeps to that face.
func (d *data) findSpots(even sampler.Points, check loss.Check) (spots sampler.Points) {
	for k := range even.Len() {
		root := box{low: append([]float64{d.Time.Low}, d.Domain.Low...), high: append([]float64{d.Time.High}, d.Domain.High...)}
		for axis := 0; check.Faces != nil && axis < len(even.Normal); axis++ {
			if even.Normal[axis][k] != 0 {
				root.low[1+axis], root.high[1+axis] = even.X[axis][k], even.X[axis][k]
			}
		}
		ends := d.dive(d.bound(root), rand.New(rand.NewPCG(uint64(k), 0)))
		if ends == nil && check.Faces == nil {
			break
		}
		for _, found := range ends {
			spots = spots.Join(d.spotAt(found, even.Pick([]int{k}), check))
		}
	}
	return spots
}

// spotAt moves a point to the middle of a box, along the inputs that are read. It returns none if that is outside the domain.
func (d *data) spotAt(found box, spot sampler.Points, check loss.Check) sampler.Points {
	spot.Extra[0] = math.NaN()
	for _, i := range d.used {
		if middle := (found.low[i] + found.high[i]) / 2; i == 0 {
			spot.Extra[0] = middle
		} else {
			spot.X[i-1][0] = middle
		}
	}
	if inside := []bool{false}; check.Level.Valid() {
		return d.Domain.Project(spot, check.Level)
	} else if d.Domain.Inside(spot.X, inside); inside[0] {
		return spot
	}
	return sampler.Points{}
}

// dive descends to a feature. A loose bound may lead it past one, so it also goes back to the halves that it has left. It returns
// the first end, and any that is smaller. Each is then narrowed to the top of its feature, from which a residual can be climbed.
func (d *data) dive(root box, random *rand.Rand) (ends []box) {
	left := []box{root}
	for turns := 0; len(left) > 0 && turns < diveTurns && root.missed > d.least; turns++ {
		end, passed := d.descend(left[len(left)-1], root, random)
		if left = left[:len(left)-1]; len(d.used) <= lowDimension+1 {
			left = append(left, passed...)
		}
		if len(ends) == 0 || end.cuts > ends[len(ends)-1].cuts+len(d.used) {
			ends = append(ends[:min(1, len(ends))], end)
		}
	}
	for i, end := range ends {
		end.keen = true
		ends[i], _ = d.descend(d.bound(end), root, random)
	}
	return ends
}

// descend follows the half of a box in which more may hide, until both halves show all that they hold. Cuts are at random, and
// so is the choice between halves that are alike, so that dives find different features.
func (d *data) descend(b, root box, random *rand.Rand) (end box, passed []box) {
	const narrowest = 1e-9
	share := func(i int) float64 { return (b.high[i] - b.low[i]) / cmp.Or(root.high[i]-root.low[i], 1) }
	for b.cuts < diveCuts*len(d.used) {
		axis := slices.MaxFunc(d.used, func(i, j int) int { return cmp.Compare(share(i), share(j)) })
		next, other := b, b
		next.high, other.low, next.cuts, other.cuts = slices.Clone(b.high), slices.Clone(b.low), b.cuts+1, b.cuts+1
		at := b.low[axis] + (0.3+0.4*random.Float64())*(b.high[axis]-b.low[axis])
		next.high[axis], other.low[axis] = at, at
		if next, other = d.bound(next), d.bound(other); other.missed*math.Exp(random.NormFloat64()/10) > next.missed {
			next, other = other, next
		}
		if next.missed <= d.least || share(axis) < narrowest {
			break
		}
		if b = next; other.missed > d.least {
			passed = append(passed, other)
		}
	}
	return b, passed
}

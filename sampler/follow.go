package sampler

import (
	"cmp"
	"math"
	"slices"

	"pinn/internal/formula"
)

const (
	// offCentre is where a box is divided. A peak on a dividing line would have to be chased
	// on both sides, and peaks are usually at round numbers.
	offCentre = 0.4871
	// trialAxes is how many of its widest axes a box considers dividing.
	trialAxes = 4
	// narrowest is the width below which rounding leaves nothing to divide.
	narrowest = 1e-13
	// unbounded stands in for an infinite bound, so that boxes still rank by their volume.
	unbounded = 1e150
)

// A piece is a box with bounds on a formula over it.
type piece struct {
	box
	least, most float64
	outside     bool // wholly removed by the cuts
	node        int
	axis        int // that its parent was divided along
	rank        float64
}

func (d *Domain) piece(f *field, b box, axis int) piece {
	if !d.reaches(b) {
		return piece{box: b, outside: true}
	}
	least, most := d.bounds(f, b)
	return piece{box: b, axis: axis, least: min(max(least, -unbounded), unbounded), most: min(max(most, -unbounded), unbounded)}
}

// doubt is the uncertainty of the integral over the piece.
func (p piece) doubt() float64 { return (p.most - p.least) * p.volume() }

// divide splits p along the one of axes that leaves the least doubt, and the widest of equals.
func (d *Domain) divide(f *field, p piece, axes []int) (halves [2]piece, axis int, ok bool) {
	const clearGain = 0.99
	axes = slices.Clone(axes)
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(p.width(b), p.width(a)) })
	lowest := math.Inf(1)
	for k, j := range axes {
		if k >= trialAxes && j != p.axis || p.width(j) < narrowest {
			continue
		}
		boxes := p.split(j, p.low[j]+offCentre*p.width(j))
		below, above := d.piece(f, boxes[0], j), d.piece(f, boxes[1], j)
		if doubt := below.doubt() + above.doubt(); doubt < clearGain*lowest {
			halves, axis, ok, lowest = [2]piece{below, above}, j, true, doubt
		}
	}
	return halves, axis, ok
}

// A queue holds pieces in ascending rank.
type queue []*piece

func (q *queue) push(p piece, rank float64) {
	p.rank = rank
	i, _ := slices.BinarySearchFunc(*q, rank, func(p *piece, rank float64) int { return cmp.Compare(p.rank, rank) })
	*q = slices.Insert(*q, i, &p)
}

func (q *queue) pop() piece {
	last := len(*q) - 1
	p := (*q)[last]
	*q = (*q)[:last]
	return *p
}

// Follow approximates a positive formula by a density of at most the given number of leaves.
// It divides the box where interval bounds differ most, so a narrow peak cannot be missed.
func (d *Domain) Follow(density formula.Expr, leaves int) *Density {
	f, t := must(newField(density, d.Vars)), tree{{}}
	var pending queue
	add := func(p piece, node int) {
		p.node = node
		t[node].Mass = d.typical(f, p) * p.volume()
		if p.doubt() > 0 {
			pending.push(p, p.doubt())
		}
	}
	add(d.piece(f, unitBox(len(d.frame)), 0), 0)
	for len(pending) > 0 && len(t)/2+1 < leaves {
		p := pending.pop()
		if halves, axis, ok := d.divide(f, p, f.axes); ok {
			below := t.fork(p.node, axis, halves[0].high[axis])
			add(halves[0], below)
			add(halves[1], below+1)
		}
	}
	return t.density(negligible)
}

// typical estimates the mean of f over a piece. The geometric mean of the bounds has the right
// size even where a ridge 1/(1 + (distance/δ)²) is much narrower than the piece.
func (d *Domain) typical(f *field, p piece) float64 {
	switch {
	case p.outside:
		return 0
	case p.least > 0 && p.most < unbounded:
		return math.Sqrt(p.least) * math.Sqrt(p.most)
	}
	return f.values(single(d.placePoint(p.centre())))[0]
}

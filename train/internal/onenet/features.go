package onenet

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
	"pinn/train/internal/estimate"
)

// features are the places and times at which the data do something that an even sample may miss. They are found by
// halving boxes for as long as [formula.Machine.Hidden] says that something that matters may hide in them.
type features struct {
	// spots has points on narrow features, by check. Their Extra is their time, or NaN if they stay.
	spots []sampler.Points
	// pace holds the ends of the intervals of time in which nothing hides, at the spots and at some other places.
	pace []float64
	// surfaces are the interfaces and the kinks of the start.
	surfaces []surface
}

const (
	// Each check gets up to dives searches, of which each may make diveCuts cuts along each axis, and go back diveTurns times.
	dives, diveCuts, diveTurns = 16, 40, 100
	// A keen box is taken to be keenness times as wide.
	keenness = 100
	// The pace is taken at pacePoints even points of each check too.
	pacePoints = 6
	// What hides matters from the share negligible of the accuracy on.
	negligible = 0.1
)

// data is one check's formulas with the unknowns at typical values, so that they read only time and the axes.
type data struct {
	*problem.Problem
	machine *formula.Machine
	hidden  []formula.Hidden
	// used lists the inputs that they read, with time as 0.
	used    []int
	least   float64
	mayHide bool
}

// box has the ranges of time and of each axis.
type box struct {
	low, high []float64
	missed    float64
	// cuts counts those that have made it. A keen box counts gentle changes as sharp too.
	cuts int
	keen bool
}

func findFeatures(p *problem.Problem, edges []loss.Edge, accuracy float64) (f *features, err error) {
	f = &features{pace: slices.Concat([]float64{p.Time.Low}, p.Breaks, []float64{p.Time.High})}
	if f.surfaces, err = findSurfaces(p); err != nil {
		return nil, err
	}
	whole := &model.Trial{Problem: p, Begin: p.Time.Low, End: p.Time.High}
	for i, check := range (loss.Builder{Trial: whole}).Checks(edges) {
		f.spots = append(f.spots, sampler.Points{})
		d, err := newData(p, slices.Concat(check.Formulas, check.AtStart), negligible*accuracy)
		if err != nil {
			return nil, err
		} else if check.Draw == nil {
			continue
		}
		even := check.Draw(sampler.Source{}, max(dives, len(check.Faces)), nil)
		if f.spots[i] = d.extremes(even, check); !d.mayHide {
			continue
		}
		places := d.findSpots(even, check)
		f.spots[i] = f.spots[i].Join(places)
		for k := range min(pacePoints, even.Len()) {
			places = places.Join(even.Pick([]int{k}))
		}
		f.pace = d.refinePace(f.pace, places)
	}
	return f, nil
}

func newData(p *problem.Problem, formulas []model.Expr, least float64) (*data, error) {
	inputs, typical := append([]model.Expr{p.Time.Var}, p.Domain.Vars...), map[model.Expr]model.Expr{}
	all := formula.Add(formulas...)
	for _, v := range all.Vars() {
		if d, ok := p.DerivativeOf(v); ok {
			value := p.Unknowns[d.Of].Amplitude / 2
			for _, along := range d.Along {
				axis := append([]problem.Axis{p.Time}, p.Inputs()...)[slices.Index(inputs, along)]
				value /= axis.High - axis.Low
			}
			if typical[v] = formula.Num(value); len(d.Along) == 0 {
				typical[v] = formula.Num(p.Unknowns[d.Of].Offset + value)
			}
		} else if !slices.Contains(inputs, v) { // a normal's component
			typical[v] = formula.Num(1)
		}
	}
	d := &data{Problem: p, hidden: make([]formula.Hidden, len(formulas)), least: least}
	var outputs []model.Expr
	for _, e := range formulas {
		outputs = append(outputs, e.Substitute(typical))
	}
	for i, v := range inputs {
		if slices.ContainsFunc(outputs, func(e model.Expr) bool { return e.Uses(v) }) {
			d.used = append(d.used, i)
		}
	}
	d.mayHide = slices.ContainsFunc(outputs, func(e model.Expr) bool { return e.MayHide(nil) })
	program, err := formula.Compile(inputs, outputs)
	if err == nil {
		d.machine = program.Machine()
	}
	return d, err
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

// extremes climbs to the highest and the lowest places of the formulas. In many dimensions even a product of the
// coordinates is large only in a corner, which no sample comes near.
func (d *data) extremes(even sampler.Points, check loss.Check) (tops sampler.Points) {
	from := even.Pick([]int{0, even.Len() / 2, even.Len() - 1})
	for f := 0; f < len(d.hidden) && len(d.used) > lowDimension; f++ {
		for _, sign := range []float64{1, -1} {
			height := func(at sampler.Points) []float64 {
				times, out := slices.Clone(at.Extra), make([][]float64, len(d.hidden))
				for i := range times {
					times[i] = d.Time.Along(times[i])
				}
				for k := range out {
					out[k] = make([]float64, at.Len())
				}
				d.machine.Eval(append([][]float64{times}, at.X...), out)
				floats.Scale(sign, out[f])
				return out[f]
			}
			trail, heights := d.Domain.Climb(from, check.Level, height)
			top := estimate.Highest(trail, heights, 1)
			top.Extra[0] = math.NaN()
			tops = tops.Join(top)
		}
	}
	return tops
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

// refinePace halves the intervals in which something may hide, at any of some places.
func (d *data) refinePace(ends []float64, places sampler.Points) []float64 {
	hides := func(begin, end float64) bool {
		for k := range places.Len() {
			b := box{low: []float64{math.Nextafter(begin, end)}, high: []float64{math.Nextafter(end, begin)}}
			for _, column := range places.X {
				b.low, b.high = append(b.low, column[k]), append(b.high, column[k])
			}
			// A residual acts for no longer than the interval.
			if d.bound(b).missed*min(1, (end-begin)*d.Rate) > d.least {
				return true
			}
		}
		return false
	}
	for i := 1; i < len(ends) && len(ends) < len(d.Breaks)+mostPieces && slices.Contains(d.used, 0); {
		if begin, end := ends[i-1], ends[i]; end-begin > shortest*d.Span() && hides(begin, end) {
			ends = slices.Insert(ends, i, (begin+end)/2)
		} else {
			i++
		}
	}
	return ends
}

// seeds returns the spots with their times as fractions of an interval.
func (f *features) seeds(begin, end float64) []sampler.Points {
	seeds := slices.Clone(f.spots)
	for i, spots := range seeds {
		seeds[i].Extra = make([]float64, spots.Len())
		for k, t := range spots.Extra {
			if seeds[i].Extra[k] = min(max((t-begin)/(end-begin), 0), 1); math.IsNaN(t) {
				seeds[i].Extra[k] = (float64(k) + 0.5) / float64(spots.Len())
			}
		}
	}
	return seeds
}

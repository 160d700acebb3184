package onenet

import (
	"math"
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

package problem

import (
	"math"
	"slices"

	"pinn/internal/formula"
)

const (
	// peakSlack is the share of its height by which a peak may be underestimated.
	peakSlack = 0.25
	// hiddenPeak is how many times higher than the samples a bound must be to suggest a peak that they missed.
	hiddenPeak = 10
	// halvings is how many widths, each half the last, are tried for a peak. One that is
	// narrower still is a singularity on an edge, whose height says nothing about the solution.
	halvings = 24
)

// peak is where a formula of the inputs is greatest.
type peak struct {
	at    points // one point, or none
	value float64
	// widths are the full widths at half height, by input. Those left out are unlimited.
	widths map[Expr]float64
}

// peakOf measures the height of e from base.
func (b *builder) peakOf(e Expr, r region, base float64) peak {
	values := r.eval(e)
	top := noExtent.including(values...).high
	if !finite(top) {
		return peak{}
	}
	next := func(v float64) float64 {
		return math.Nextafter(v+peakSlack*(v-base)+rounding*math.Abs(v), math.Inf(1))
	}
	s := b.searcher(e, b.cutMargins)
	s.persistIfAbove(r, base+hiddenPeak*(top-base))
	if h := s.climb(r, next(top), next); h.found() && h.value > top && finite(h.value) {
		if p, ok := b.measure(e, r, h, base); ok {
			return p
		}
	}
	p, _ := b.measure(e, r, hit{at: r.pick(slices.Index(values, top)), value: top}, base)
	return p
}

// measure finds the widths of a peak, and reports whether it has any.
func (b *builder) measure(e Expr, r region, h hit, base float64) (p peak, ok bool) {
	p, ok = peak{h.at, h.value, map[Expr]float64{}}, true
	vars := b.kinds.vars(e, onSpace|onTime)
	if len(vars) > searchAxes || r.low == nil {
		return p, ok
	}
	line := h.at.first(1)
	line.n = halvings
	profile := line.evaluator(e.Vars(), e)
	for _, v := range vars {
		k, centre := b.position[v], h.at.value(v, 0)
		width, falls := 0.0, false
		for _, end := range []float64{r.low[k], r.high[k]} {
			line.columns[v] = make([]float64, halvings)
			for j := range halvings { // from near the peak out to the end
				line.columns[v][j] = centre + math.Ldexp(end-centre, j+1-halvings)
			}
			j := slices.IndexFunc(profile()[0], func(y float64) bool { return y < (base+h.value)/2 })
			if falls = falls || j >= 0; j < 0 {
				j = halvings - 1
			}
			width += math.Abs(line.columns[v][j] - centre)
		}
		line.columns[v] = []float64{centre}
		if falls {
			p.widths[v] = width
			ok = ok && width > math.Ldexp(b.inputs[k].width(), 2-halvings)
		}
	}
	return p, ok
}

// extentOf returns the range of a formula of the inputs.
func (b *builder) extentOf(e Expr, r region) extent {
	sampled := noExtent.including(r.eval(e)...)
	if !b.kinds.uses(e, onInputs) || sampled == noExtent {
		return sampled
	}
	return sampled.including(b.peakOf(e, r, sampled.low).value, -b.peakOf(formula.Neg(e), r, -sampled.high).value)
}

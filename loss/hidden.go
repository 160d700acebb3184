package loss

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/geometry"
	"pinn/internal/kernel"
	"pinn/model"
	"pinn/problem"
)

// Watch bounds what the formulas of a slab may do between the points at which its rows are asked.
type Watch struct {
	*Patched
	terms []*watched
	// Sweeps reports that the last gaps had a jump or a kink that moves through the slab.
	Sweeps bool
}

// watched is the formulas of one term, as functions of time, the axes, and then the variables of ranges.
type watched struct {
	machines []*formula.Machine // by thread
	// state computes the variables that are not known beforehand: the unknowns, their derivatives and the normal.
	state  model.Runner
	values [][]float64
	// ranges has those variables' ranges by site.
	ranges []formula.Range
}

// Gap is a bound on what the samples of one formula at one site may miss.
type Gap struct {
	formula.Hidden
	// Term is 0 for an equation, and 2 and up for a boundary, in order. Site and Formula count within it.
	Term, Site, Formula, Patch int
	// Harm is the error that it may cause at the site within the slab, and Drift the error that it would spread over the
	// domain if it lasted the whole span. Both are in units of the unknowns' scales.
	Harm, Drift float64
	// InData is the part of Missed that would be there if the unknowns did not change.
	InData float64
}

// NewWatch prepares the formulas in which something can hide.
func NewWatch(s *Patched) (*Watch, error) {
	p, w := s.problem, &Watch{Patched: s, terms: make([]*watched, len(s.terms))}
	for i, t := range s.terms {
		var outputs []model.Expr
		for _, own := range t.formulas {
			outputs = append(outputs, own.outline, own.stored)
		}
		if i == 1 || !slices.ContainsFunc(outputs, func(e model.Expr) bool { return e.MayHide(p.Domain.Vars) }) {
			continue
		}
		inputs := append([]model.Expr{p.Time.Var}, p.Domain.Vars...)
		for axis := range p.Space {
			inputs = append(inputs, problem.PerLength(axis))
		}
		state := t.partials.Query
		state.Slopes = nil
		for _, e := range outputs {
			for _, v := range e.Vars() {
				if !slices.Contains(inputs, v) {
					inputs, state.Slopes = append(inputs, v), append(state.Slopes, v)
				}
			}
		}
		program, err := formula.Compile(inputs, outputs)
		if err != nil {
			return nil, err
		}
		w.terms[i] = &watched{state: model.Runner{Query: state, Team: s.team}}
		for range s.team.Size() {
			w.terms[i].machines = append(w.terms[i].machines, program.Machine())
		}
	}
	return w, nil
}

// Watches reports that something can hide in some formula.
func (w *Watch) Watches() bool {
	return slices.ContainsFunc(w.terms, func(t *watched) bool { return t != nil })
}

// Observe finds the range of the trial function and its derivatives at each site.
func (w *Watch) Observe() (err error) {
	levels := len(w.scheme.levels)
	for i, own := range w.terms {
		t := w.Patched.terms[i]
		if own == nil || len(t.sample.Sites) == 0 || len(own.state.Query.Slopes) == 0 {
			continue
		}
		if own.values, err = own.state.Run(w.trial, own.values, t.points...); err != nil {
			return err
		}
		vars := own.state.Query.Slopes
		own.ranges = slices.Grow(own.ranges[:0], len(vars)*len(t.sample.Sites))[:len(vars)*len(t.sample.Sites)]
		w.team.Each(len(t.sample.Sites), func(_, k int) {
			for v := range vars {
				values := own.values[v*levels : (v+1)*levels]
				if of := slices.IndexFunc(w.problem.Unknowns, func(u problem.Unknown) bool { return u.Value == vars[v] && u.Evolves }); of >= 0 && i == 0 {
					values = append([][]float64{t.points[0].Columns[len(t.sample.X)+of]}, values...) // it passes through all from its start on
				}
				r := w.rangeOf(t.sample, t.sample.Sites[k], values)
				r.Aligned = slices.Contains(w.problem.Normal, vars[v])
				own.ranges[k*len(vars)+v] = r
			}
		})
	}
	return nil
}

// overhang is how far, as a share of their range, values are taken to go beyond those at the points.
const overhang = 0.1

// rangeOf describes a variable at a site, given its values by level.
func (w *Watch) rangeOf(s *geometry.Sample, site geometry.Site, levels [][]float64) formula.Range {
	r := formula.Range{Low: math.Inf(1), High: math.Inf(-1)}
	first, last := levels[0][site.From:site.To], levels[len(levels)-1][site.From:site.To]
	for _, level := range levels {
		for _, v := range level[site.From:site.To] {
			r.Low, r.High = min(r.Low, v), max(r.High, v)
		}
	}
	mean := kernel.Sum(last) / float64(len(last))
	for p, v := range last {
		r.Change[0] = max(r.Change[0], math.Abs(v-first[p]))
	}
	// What time leaves of the range is shared among the axes by how much the values follow each.
	var shares geometry.Point
	for axis, x := range s.X {
		centre := kernel.Sum(x[site.From:site.To]) / float64(len(last))
		var product, square float64
		for p, v := range last {
			d := x[site.From+p] - centre
			product, square = product+d*(v-mean), square+d*d
		}
		if square > 0 {
			shares[axis] = math.Abs(product)/math.Sqrt(square) + math.SmallestNonzeroFloat64
		}
	}
	for axis, total := 0, kernel.Sum(shares[:]); axis < len(s.X) && total > 0; axis++ {
		r.Change[1+axis] = shares[axis] / total * max(r.High-r.Low-r.Change[0], slices.Max(last)-slices.Min(last))
	}
	// The overhang stops short of zero, where many a formula is singular.
	pad := (overhang + 1/slices.Max(w.scheme.levels) - 1) * (r.High - r.Low)
	low, high := r.Low-pad, r.High+pad
	if r.Low > 0 {
		low = max(low, r.Low/2)
	}
	if r.High < 0 {
		high = min(high, r.High/2)
	}
	r.Low, r.High = low, high
	kernel.Scale(r.Change[:], r.Change[:], 1+2*overhang)
	return r
}

// Gaps returns what may hide between the start of the slab and a time in it, where that is not zero. It needs
// [Watch.Observe], and the Jacobian's sizes.
func (w *Watch) Gaps(end float64) (gaps []Gap) {
	// A hidden source acts like a long wave, which the equation resists least.
	var longest geometry.Point
	for axis := range w.problem.Space {
		longest[axis] = 1 / w.mesh.Layout.Box.Width(axis)
	}
	sigma, slowest := 1/(end-w.trial.Begin), 1/w.problem.Span()
	w.Sweeps = false
	for term, own := range w.terms {
		t := w.Patched.terms[term]
		if own == nil {
			continue
		}
		found, measure := make([]Gap, len(t.sample.Sites)*len(t.formulas)), kernel.Sum(t.sample.Weight)
		w.team.Each(len(t.sample.Sites), func(thread, site int) {
			hidden, inData, box := make([]formula.Hidden, 2*len(t.formulas)), make([]formula.Hidden, 2*len(t.formulas)), w.box(term, site, end)
			own.machines[thread].Hidden(box, hidden)
			var sizes, least []float64
			for f := range t.formulas {
				rate, stored := hidden[2*f], hidden[2*f+1]
				g := Gap{Hidden: rate, Term: term, Site: site, Formula: f, Patch: t.sample.Sites[site].Patch}
				if stored.Missed*sigma > rate.Missed {
					g.Hidden = stored
				}
				if g.Missed = rate.Missed + sigma*stored.Missed; g.Missed == 0 {
					found[site*len(t.formulas)+f] = g
					continue
				}
				if sizes == nil {
					numbers := w.waveNumbers(g.Patch)
					kernel.Scale(numbers[:], numbers[:], math.Pi/float64(max(2, w.mesh.Layout.Patches[g.Patch].Degree)))
					sizes, least = make([]float64, len(t.formulas)*len(w.scales)), make([]float64, len(t.formulas)*len(w.scales))
					w.termSizes(least, t, site, 0, longest, slowest)
					// What is sharp only in the unknowns lies in fronts, which are thin and which the rows conserve.
					for i := len(box) - len(own.state.Query.Slopes); i < len(box); i++ {
						box[i].Change = [formula.MaxAxes]float64{}
						box[i].Aligned = true
					}
					own.machines[thread].Hidden(box, inData)
					w.termSizes(sizes, t, site, 0, numbers, sigma)
				}
				g.Harm = g.Missed / kernel.Sum(sizes[f*len(w.scales):][:len(w.scales)])
				share := kernel.Sum(t.sample.Weight[t.sample.Sites[site].From:t.sample.Sites[site].To]) / measure
				g.InData = inData[2*f].Missed + sigma*inData[2*f+1].Missed
				g.Drift = share * (inData[2*f].Missed + slowest*inData[2*f+1].Missed) / kernel.Sum(least[f*len(w.scales):][:len(w.scales)])
				found[site*len(t.formulas)+f] = g
			}
		})
		w.Sweeps = w.Sweeps || slices.ContainsFunc(found, func(g Gap) bool { return g.Edge > 0 })
		gaps = append(gaps, slices.DeleteFunc(found, func(g Gap) bool { return g.Missed == 0 })...)
	}
	return gaps
}

// box returns the ranges of a term's inputs at a site.
func (w *Watch) box(term, index int, end float64) []formula.Range {
	t, own, begin := w.Patched.terms[term], w.terms[term], w.trial.Begin
	site := t.sample.Sites[index]
	box := w.mesh.Layout.Patches[site.Patch].Box
	for axis := range t.sample.Normal {
		if x := t.sample.X[axis][site.From:site.To]; slices.Min(x) == slices.Max(x) {
			box.Low[axis], box.High[axis] = x[0], x[0]
		}
	}
	in := append([]formula.Range{{Low: begin, High: end, Change: [formula.MaxAxes]float64{end - begin}}}, Sampled(w.mesh.Layout, box, site.Patch)...)
	for axis := range w.problem.Space {
		number := math.Pi / w.mesh.Layout.Patches[site.Patch].Box.Width(axis)
		in = append(in, formula.Range{Low: number, High: number, Aligned: true})
	}
	vars := len(own.state.Query.Slopes)
	for _, r := range own.ranges[index*vars : (index+1)*vars] {
		r.Change[0] *= (end - begin) / w.trial.Length()
		in = append(in, r)
	}
	return in
}

// Bias adds a number to a formula at a site, until the next mesh or [Patched.Unbias].
func (s *Patched) Bias(g Gap, by float64) {
	t := s.terms[g.Term]
	if t.bias == nil {
		t.bias = make([]float64, len(t.sample.Sites)*len(t.formulas))
	}
	if at := g.Site*len(t.formulas) + g.Formula; at < len(t.bias) {
		t.bias[at] = by
	}
}

// Unbias takes away what Bias added.
func (s *Patched) Unbias() {
	for _, t := range s.terms {
		t.bias = nil
	}
}

// PoleOnEdge is the share of the domain's width within which a pole is taken to lie on a curved edge.
const PoleOnEdge = 1e-7

// Sampled returns the ranges of a box on a patch. A patch of a very high degree has so many points that it sees as much as
// a shorter one would.
func Sampled(layout *geometry.Layout, box geometry.Box, patch int) []formula.Range {
	const usualDegree = 16.0
	ranges := layout.Ranges(box)
	for i := range ranges {
		kernel.Scale(ranges[i].Change[:], ranges[i].Change[:], min(1, usualDegree/float64(layout.Patches[patch].Degree)))
		ranges[i].Overhangs = layout.Patches[patch].Signs != nil && box.Width(i) > PoleOnEdge*layout.Box.Width(i)
	}
	return ranges
}

package problem

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
)

// typicalQuantile favours the faster of two materials and ignores a singular edge.
const typicalQuantile = 0.75

// makeScales finds each unknown's range, to within a modest factor, and then the sizes of the equations' terms.
func (b *builder) makeScales() error {
	b.measureRates()
	widths := make([]float64, len(b.Unknowns))
	var all [][]response
	for _, e := range b.Equations {
		all = append(all, b.responses(e.Rate, b.state))
	}
	for of, data := range b.data {
		widths[of] = b.driven(of, all)
		varies := data.width() > rounding*math.Abs(data.middle())
		if varies {
			widths[of] = max(widths[of], data.width())
		}
		b.Unknowns[of].Borrows = !varies && !b.reacts(of)
	}
	b.borrowWidths(widths)
	for of, width := range widths {
		u := &b.Unknowns[of]
		if u.Offset, u.Amplitude = b.data[of].middle(), cmp.Or(width, b.data[of].size())/2; !finite(u.Amplitude) {
			return b.doc.Errorf(b.startKey(), "the range of %s overflows; change the units", u.Name)
		}
	}
	if b.measureRates(); !finite(b.Rate) {
		return b.doc.Errorf(equationKey, "the rate of change overflows; change the units")
	}
	// With u_n = g·u, a body of width L grows at about κ·g/L, and a deep one at κ·g².
	for _, f := range b.flows {
		for axis, k := range b.Diffusivity {
			b.feedback = max(b.feedback, k*f.feedback*(f.feedback+2/b.Space[axis].width()))
		}
	}
	return nil
}

// reacts reports that a nonlinear source drives an unknown. Its size at values that the solution never takes says little.
func (b *builder) reacts(of int) bool {
	return slices.ContainsFunc(b.Equations, func(e Equation) bool {
		own := e.Stored.Uses(b.Unknowns[of].Value) || slices.ContainsFunc(b.kinds.vars(e.Rate, onCurvature), func(v Expr) bool { return b.meaning(v).Of == of })
		return own && len(b.kinds.nonlinear(b.flat(e.Rate), onValue)) > 0
	})
}

// response holds the typical sizes of a formula's terms in one unknown, for a unit change across the domain.
type response struct {
	byOrder [3]float64
	// diffusion is the coefficient of the second derivative along each axis.
	diffusion []float64
}

func (r response) largest() float64 { return slices.Max(r.byOrder[:]) }

// peclet returns how much stronger drift is than diffusion, across the domain.
func (r response) peclet() float64 { return math.Pi * math.Pi * r.byOrder[1] / r.byOrder[2] }

// responses linearises a formula about the state, by unknown.
func (b *builder) responses(e Expr, at points) []response {
	all := make([]response, len(b.Unknowns))
	vars := b.kinds.vars(e, onSolution)
	coefficients := make([]Expr, len(vars))
	for i, v := range vars {
		coefficients[i] = e.Diff(v)
	}
	for i, size := range quantiles(at, coefficients, typicalQuantile) {
		r, axes := &all[b.meaning(vars[i]).Of], b.axesOf(vars[i])
		if len(axes) == 2 && axes[0] == axes[1] {
			if r.diffusion == nil {
				r.diffusion = make([]float64, len(b.Space))
			}
			r.diffusion[axes[0]], size = size, math.Pi*math.Pi*size
		}
		for _, axis := range axes {
			size /= b.Space[axis].width()
		}
		r.byOrder[len(axes)] += size
	}
	return all
}

// measureRates sizes the equations, with each unknown at its amplitude, or at 1 while it has none.
func (b *builder) measureRates() {
	b.Diffusivity, b.Rate = make([]float64, len(b.Space)), 1/b.Span()
	for i := range b.Equations {
		e := &b.Equations[i]
		stored, rate := b.responses(e.Stored, b.state), b.responses(e.Rate, b.state)
		e.Capacity, e.Size = 0, 0
		for of, u := range b.Unknowns {
			amplitude, capacity := cmp.Or(u.Amplitude, 1), stored[of].largest()
			e.Capacity, e.Size = e.Capacity+capacity*amplitude, max(e.Size, rate[of].largest()*amplitude)
			for axis := 0; capacity > 0 && axis < len(rate[of].diffusion); axis++ {
				b.Diffusivity[axis] = max(b.Diffusivity[axis], rate[of].diffusion[axis]/capacity)
			}
			if capacity > 0 {
				b.Rate = max(b.Rate, rate[of].largest()/capacity)
			}
		}
	}
}

// driven returns how far the sources and the boundaries' fluxes move an unknown from its start, given the equations' responses.
func (b *builder) driven(of int, all [][]response) (width float64) {
	u, held := b.Unknowns[of], b.Steady
	for _, p := range b.parts {
		held = held || slices.ContainsFunc(p.residuals, func(c Expr) bool { return b.flat(c).Uses(u.Value) })
	}
	for _, p := range b.parts {
		a := b.Space[p.across[0]]
		depth := math.Sqrt(b.Diffusivity[p.across[0]] * b.Span())
		if depth == 0 || held && depth > a.width() {
			depth = a.width()
		}
		for k, c := range p.residuals {
			if c = b.alongNormal(c); !b.Boundaries[p.boundary].Conditions[k].Value.Valid() && c.Uses(b.outward(of)) {
				resistance := formula.Add(abs(c.Diff(u.Value)), formula.Div(abs(c.Diff(b.outward(of))), formula.Num(depth)))
				width = max(width, b.unlessTail(formula.Div(b.flat(c), resistance), b.atStart(p), 1))
			}
		}
	}
	for i, e := range b.Equations {
		r := all[i][of]
		if !e.Stored.Uses(u.Value) && (u.Evolves || r.diffusion == nil || crossed(all, i, of)) {
			continue
		}
		resistance := b.responses(e.Stored, b.state)[of].largest()/b.Span() + r.byOrder[0]
		if held || resistance == 0 {
			resistance += r.largest()
		}
		if change := b.unlessTail(b.flat(e.Rate), b.states(), sourceQuantile) / resistance; finite(change) {
			width = max(width, change)
		}
	}
	return width
}

// unlessTail returns a quantile of a formula's sizes at some points. If they see only the far tail of a narrow peak, it
// returns a small share of that.
func (b *builder) unlessTail(e Expr, r region, q float64) float64 {
	const tail = 1e-9
	size := quantile(r.eval(e), q)
	if size > 0 && r.low != nil && b.exceeds(abs(e), r, size/tail).found() {
		if peak := b.extentOf(abs(e), r).high; finite(peak) {
			return max(size, tail*peak)
		}
	}
	return size
}

// crossed reports that an equation only couples an unknown weakly: another unknown and another equation make a stronger
// pairing with them, whatever the units. The equation's source then drives that other unknown.
func crossed(all [][]response, equation, of int) bool {
	own := all[equation]
	return slices.ContainsFunc(all, func(other []response) bool {
		for j := range own {
			if own[j].byOrder[2]*other[of].byOrder[2] > own[of].byOrder[2]*other[j].byOrder[2] {
				return true
			}
		}
		return false
	})
}

// sourceQuantile leaves out sources that cover under a fiftieth of the domain, which diffusion flattens.
const sourceQuantile = 0.98

// borrowWidths gives an unknown with no data of its own, such as a pressure, the least width at which its terms
// balance the others' in some equation.
func (b *builder) borrowWidths(widths []float64) {
	if len(widths) == 1 {
		return
	}
	var sizes [][]float64
	for _, e := range b.Equations {
		stored, row := b.responses(e.Stored, b.state), []float64(nil)
		for of, r := range b.responses(e.Rate, b.state) {
			row = append(row, r.largest()+stored[of].largest()/b.Span())
		}
		sizes = append(sizes, row)
	}
	for range widths {
		known := slices.Clone(widths)
		for of := range widths {
			for _, row := range sizes {
				if width := floats.Dot(row, known) / row[of]; known[of] == 0 && width > 0 && finite(width) {
					widths[of] = min(width, cmp.Or(widths[of], width))
				}
			}
		}
	}
}

// quantiles returns for each formula a quantile of the magnitudes of its values that are not zero.
func quantiles(at points, formulas []Expr, q float64) []float64 {
	known, result := map[Expr]float64{}, make([]float64, len(formulas))
	for i, values := range at.evalAll(formulas) {
		if _, ok := known[formulas[i]]; !ok {
			known[formulas[i]] = quantile(slices.DeleteFunc(values, func(v float64) bool { return v == 0 }), q)
		}
		result[i] = known[formulas[i]]
	}
	return result
}

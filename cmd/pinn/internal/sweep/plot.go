package sweep

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"pinn/cmd/pinn/internal/figure"
)

// measure is a named figure of a group.
type measure struct {
	name string
	of   func(*Group) float64
}

// figure draws the error against the slab count, or else the last key that is a number, and against the
// seconds, with a line for each combination of the other keys.
func (p *Plan) figure(groups []Group) figure.Figure {
	errs := []measure{{"error_estimate", func(g *Group) float64 { return g.ErrorEstimate }}}
	if slices.ContainsFunc(groups, func(g Group) bool { return !math.IsNaN(g.RelL2) }) {
		errs = []measure{
			{"rel_l2", func(g *Group) float64 { return g.RelL2 }},
			{"final_rel_l2", func(g *Group) float64 { return g.FinalRelL2 }},
		}
	}
	k, varied := p.abscissa(groups)
	all := lines(groups, k)
	against := []measure{{"seconds", func(g *Group) float64 { return g.Seconds }}}
	if k >= 0 {
		against = append([]measure{varied}, against...)
		for _, line := range all {
			slices.SortStableFunc(line, func(a, b *Group) int { return cmp.Compare(varied.of(a), varied.of(b)) })
		}
	}
	var labels []string
	for _, line := range all {
		labels = append(labels, label(without(p.GroupKeys(), k), without(line[0].Values, k)))
	}
	var f figure.Figure
	for _, x := range against {
		for _, y := range errs {
			f.Curves = append(f.Curves, panel(all, labels, x, y))
		}
	}
	if slices.ContainsFunc(groups, Group.stopped) {
		f.Title = "hollow marks stopped at the tolerance"
	}
	return f
}

// abscissa returns the column that the error is drawn against, or -1.
func (p *Plan) abscissa(groups []Group) (int, measure) {
	if k := p.slabsColumn(); k >= 0 {
		return k, measure{"slabs", func(g *Group) float64 { return g.Runs[0].slabs.count }}
	}
	for k, key := range slices.Backward(p.GroupKeys()) {
		value := func(g *Group) float64 { return numeric(g.Values[k]) }
		if !slices.ContainsFunc(groups, func(g Group) bool { return math.IsNaN(value(&g)) }) {
			return k, measure{key, value}
		}
	}
	return -1, measure{}
}

func numeric(text string) float64 {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

func (g Group) stopped() bool {
	return slices.ContainsFunc(g.Runs, func(r Result) bool { return r.Status == Converged })
}

func panel(lines [][]*Group, labels []string, x, y measure) figure.Curves {
	curves := figure.Curves{XLabel: x.name, YLabel: y.name, LogX: true, LogY: true}
	for i, line := range lines {
		s := figure.Series{Name: labels[i], Line: true, Marks: true, Colour: i}
		for _, g := range line {
			s.X, s.Y, s.Hollow = append(s.X, x.of(g)), append(s.Y, y.of(g)), append(s.Hollow, g.stopped())
			if x.of(g) <= 0 {
				curves.LogX = false
			}
		}
		curves.Series = append(curves.Series, s)
	}
	return curves
}

// label names a line by its values. A number says nothing without its key.
func label(keys, values []string) string {
	parts := slices.Clone(values)
	for k, value := range values {
		if !math.IsNaN(numeric(value)) {
			parts[k] = shortKey(keys[k]) + " = " + value
		}
	}
	return strings.Join(parts, ", ")
}

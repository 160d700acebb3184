package view

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"

	"pinn/cmd/pinn/internal/export"
	"pinn/cmd/pinn/internal/figure"
)

const (
	curvePoints = 801
	curveTimes  = 5
	mapSide     = 241
	mapTimes    = 6
	// alikeUpTo is the ratio of their ranges up to which any two coordinates are drawn to one scale.
	alikeUpTo = 5
)

// lengthName matches the coordinates that are taken to be in one unit, however their ranges differ.
var lengthName = regexp.MustCompile(`^(?i:[xyzr]\d*)$`)

// Plot draws a field over the first two coordinates that are not fixed: snapshots for two, curves and
// a space-time map for one, and a curve in time for none. The other axes are held, as the title says.
func (v *View) Plot(ctx context.Context, field string) (f figure.Figure, err error) {
	shown := v.free(len(v.problem.Space))
	shown = shown[:min(len(shown), 2)]
	switch len(shown) {
	case 0:
		err = v.addCourse(ctx, &f, field)
	case 1:
		err = v.addProfiles(ctx, &f, field, shown[0])
	default:
		err = v.addSnapshots(ctx, &f, field, shown)
	}
	if err == nil && v.problem.Fit != nil && field == v.problem.Unknown {
		err = v.addMeasurements(ctx, &f)
	}
	var held []string
	for i, a := range v.axes {
		if !slices.Contains(shown, i) {
			held = append(held, equals(a.Name, v.held(i)))
		}
	}
	if f.MapLabel = field; held != nil {
		f.Title = field + " at " + brief(held)
	}
	return f, err
}

func equals(name string, value float64) string { return fmt.Sprintf("%s = %.6g", name, value) }

// values returns a field at every place, in the order of [export.Data.Each].
func (v *View) values(ctx context.Context, where export.Data, field string) (values []float64, err error) {
	err = v.Compute(ctx, where, []string{field}, func(d export.Data) error {
		return d.Each(func(_, out [][]float64) error {
			values = append(values, out[0]...)
			return nil
		})
	})
	if err == nil && !slices.ContainsFunc(values, func(u float64) bool { return !math.IsNaN(u) }) {
		err = errNothingInside
	}
	return values, err
}

func (v *View) addCourse(ctx context.Context, f *figure.Figure, field string) error {
	times := v.timesOr(curvePoints)
	values, err := v.values(ctx, v.grid(nil, nil, times), field)
	series := figure.Series{X: times, Y: values, Marks: v.times != nil}
	f.Curves = append(f.Curves, figure.Curves{XLabel: v.problem.Time.Name, YLabel: field, Series: []figure.Series{series}})
	return err
}

func (v *View) addProfiles(ctx context.Context, f *figure.Figure, field string, axis int) error {
	name, time, times := v.axes[axis].Name, v.problem.Time.Name, v.timesOr(curveTimes)
	grid := v.grid([]int{axis}, []int{curvePoints}, times)
	values, err := v.values(ctx, grid, field)
	if err != nil {
		return err
	}
	curves := figure.Curves{XLabel: name, YLabel: field}
	for k, t := range times {
		curves.Series = append(curves.Series, figure.Series{
			Name: equals(time, t), X: grid.Axes[axis].Values, Y: values[k*curvePoints:][:curvePoints], Colour: k})
	}

	times = v.overSpan(mapSide)
	grid = v.grid([]int{axis}, []int{mapSide}, times)
	m := figure.Map{XLabel: time, YLabel: name, X: times, Y: grid.Axes[axis].Values}
	if m.Z, err = v.values(ctx, grid, field); err != nil {
		return err
	}
	if err := (plane{v, len(v.axes), axis}).outline(&m); err != nil {
		return err
	}
	for _, seam := range m.Seams {
		curves.Seams = append(curves.Seams, seam[0].Y)
	}
	f.Curves, f.Maps = append(f.Curves, curves), append(f.Maps, m)
	return nil
}

func (v *View) addSnapshots(ctx context.Context, f *figure.Figure, field string, shown []int) error {
	x, y, times := v.axes[shown[0]], v.axes[shown[1]], v.timesOr(mapTimes)
	m := figure.Map{XLabel: x.Name, YLabel: y.Name}
	aspect, sides := (x.High-x.Low)/(y.High-y.Low), []int{mapSide, mapSide}
	if m.EqualAspect = max(aspect, 1/aspect) <= alikeUpTo || lengthName.MatchString(x.Name) && lengthName.MatchString(y.Name); m.EqualAspect {
		// The cells are about square as they are drawn. A count that is odd has a node at the middle.
		drawn, _ := figure.Proportions(aspect)
		sides = []int{int(mapSide*math.Sqrt(drawn)) | 1, int(mapSide/math.Sqrt(drawn)) | 1}
	}
	grid := v.grid(shown, sides, times)
	values, err := v.values(ctx, grid, field)
	if err != nil {
		return err
	}
	m.X, m.Y = grid.Axes[shown[0]].Values, grid.Axes[shown[1]].Values
	if err := (plane{v, shown[0], shown[1]}).outline(&m); err != nil {
		return err
	}
	for k, t := range times {
		m.Title, m.Z = equals(v.problem.Time.Name, t), values[k*len(m.X)*len(m.Y):][:len(m.X)*len(m.Y)]
		f.Maps = append(f.Maps, m)
	}
	return nil
}

// History draws the named losses against the iteration, leaving out those that are always zero.
func History(iterations []float64, names []string, losses [][]float64) figure.Figure {
	curves := figure.Curves{XLabel: "iteration", YLabel: "loss", LogY: true, WholeX: true}
	for i, column := range losses {
		if slices.ContainsFunc(column, func(loss float64) bool { return loss > 0 }) {
			curves.Series = append(curves.Series, figure.Series{Name: names[i], X: iterations, Y: column, Colour: i, Marks: len(column) == 1})
		}
	}
	return figure.Figure{Curves: []figure.Curves{curves}}
}

package view

import (
	"context"
	"fmt"
	"math"
	"slices"

	"pinn/cmd/pinn/internal/export"
	"pinn/cmd/pinn/internal/figure"
)

const (
	curvePoints = 801
	curveTimes  = 5
	mapSide     = 241
	mapTimes    = 6
)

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
	f.Curves = append(f.Curves, curves)

	times = v.overSpan(mapSide)
	grid = v.grid([]int{axis}, []int{mapSide}, times)
	values, err = v.values(ctx, grid, field)
	f.Maps = append(f.Maps, figure.Map{XLabel: time, YLabel: name, X: times, Y: grid.Axes[axis].Values, Z: values})
	return err
}

func (v *View) addSnapshots(ctx context.Context, f *figure.Figure, field string, shown []int) error {
	times := v.timesOr(mapTimes)
	grid := v.grid(shown, []int{mapSide, mapSide}, times)
	values, err := v.values(ctx, grid, field)
	if err != nil {
		return err
	}
	x, y := grid.Axes[shown[0]], grid.Axes[shown[1]]
	for k, t := range times {
		f.Maps = append(f.Maps, figure.Map{
			Title: equals(v.problem.Time.Name, t), XLabel: x.Name, YLabel: y.Name,
			X: x.Values, Y: y.Values, Z: values[k*mapSide*mapSide:][:mapSide*mapSide], EqualAspect: true})
	}
	return nil
}

// History draws the named losses against the iteration, leaving out those that are always zero.
func History(iterations []float64, names []string, losses [][]float64) figure.Figure {
	curves := figure.Curves{XLabel: "iteration", YLabel: "loss", LogY: true}
	for i, column := range losses {
		if slices.ContainsFunc(column, func(loss float64) bool { return loss > 0 }) {
			curves.Series = append(curves.Series, figure.Series{Name: names[i], X: iterations, Y: column, Colour: i, Marks: len(column) == 1})
		}
	}
	return figure.Figure{Curves: []figure.Curves{curves}}
}

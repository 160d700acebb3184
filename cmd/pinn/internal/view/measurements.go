package view

import (
	"context"
	"slices"

	"pinn/cmd/pinn/internal/figure"
)

// maxTracks is the most sensors or profiles that one panel can tell apart.
const maxTracks = 12

// addMeasurements draws a fit's measurements over the solution: against time for a few sensors, along
// a coordinate for a few profiles, and otherwise against the solution's values at the same points.
func (v *View) addMeasurements(ctx context.Context, f *figure.Figure) (err error) {
	inputs := v.problem.Inputs()
	axis, fewest := 0, [][]int(nil)
	for i := range inputs {
		if found := tracks(v.problem.Fit.Points, i); found != nil && (fewest == nil || len(found) <= len(fewest)) {
			axis, fewest = i, found
		}
	}
	var panel figure.Curves
	if fewest != nil {
		panel, err = v.alongTracks(ctx, axis, fewest)
	} else {
		panel, err = v.parity(ctx)
	}
	panel.Title = "measurements and the fitted solution"
	f.Curves = append(f.Curves, panel)
	return err
}

// tracks groups the rows that differ only along an axis. It is nil if there are too many groups.
func tracks(points [][]float64, axis int) (groups [][]int) {
	others := slices.Delete(slices.Clone(points), axis, axis+1)
	for row := range points[axis] {
		k := slices.IndexFunc(groups, func(group []int) bool {
			return !slices.ContainsFunc(others, func(column []float64) bool { return column[row] != column[group[0]] })
		})
		switch {
		case k >= 0:
			groups[k] = append(groups[k], row)
		case len(groups) == maxTracks:
			return nil
		default:
			groups = append(groups, []int{row})
		}
	}
	return groups
}

func (v *View) alongTracks(ctx context.Context, axis int, groups [][]int) (figure.Curves, error) {
	p, inputs := v.problem, v.problem.Inputs()
	inputs[len(v.axes)].Low, inputs[len(v.axes)].High = v.solution.Span()
	panel := figure.Curves{XLabel: inputs[axis].Name, YLabel: p.Unknown}
	for k, rows := range groups {
		var place []string
		line := make([][]float64, len(inputs))
		for i, a := range inputs {
			if value := p.Fit.Points[i][rows[0]]; i == axis {
				line[i] = spaced(a, curvePoints)
			} else {
				line[i], place = slices.Repeat([]float64{value}, curvePoints), append(place, equals(a.Name, value))
			}
		}
		values, err := v.values(ctx, v.list(line), p.Unknown)
		if err != nil {
			return panel, err
		}
		measured := pick([][]float64{p.Fit.Points[axis], p.Fit.Values}, rows)
		panel.Series = append(panel.Series,
			figure.Series{X: measured[0], Y: measured[1], Marks: true, Hollow: slices.Repeat([]bool{true}, len(rows)), Colour: k},
			figure.Series{Name: brief(place), X: line[axis], Y: values, Colour: k})
	}
	return panel, nil
}

func (v *View) parity(ctx context.Context) (figure.Curves, error) {
	p := v.problem
	values, err := v.values(ctx, v.list(p.Fit.Points), p.Unknown)
	if err != nil {
		return figure.Curves{}, err
	}
	ends := []float64{slices.Min(values), slices.Max(values)}
	return figure.Curves{XLabel: p.Unknown + " of the solution", YLabel: p.Unknown + " measured", Series: []figure.Series{
		{X: values, Y: p.Fit.Values, Marks: true}, {Name: "equal", X: ends, Y: ends, Colour: 1},
	}}, nil
}

package view

import (
	"cmp"
	"context"
	"math"
	"slices"

	"pinn/cmd/pinn/internal/export"
	"pinn/internal/input"
	"pinn/solution"
	"pinn/train"
)

// Listed points with more than maxRows distinct times are reported in timeBands equal intervals.
const maxRows, timeBands = 1024, 20

// Report is the solution's range by time, and its difference from a reference if there is one.
type Report struct {
	// RelL2 is ‖u − reference‖/‖reference‖ over all points.
	RelL2    *train.Figure `json:"rel_l2,omitempty"`
	MaxError *train.Figure `json:"max_error,omitempty"`
	Points   int           `json:"points"`
	ByTime   []Row         `json:"by_time"`
}

// Row reports the points of one time, or of a band of times that ends with Time.
type Row struct {
	Time     float64       `json:"t"`
	Min      train.Figure  `json:"min"`
	Max      train.Figure  `json:"max"`
	MaxError *train.Figure `json:"max_error,omitempty"`
	// OverHeight is MaxError over Max − Min.
	OverHeight *train.Figure `json:"max_error_over_height,omitempty"`
	RelL2      *train.Figure `json:"rel_l2,omitempty"`
}

// tally sums up points.
type tally struct {
	points                int
	time, low, high       float64
	worst, errors, values float64 // the largest error, and the squares of the errors and of the reference
}

func (t *tally) add(time, u, reference float64) {
	if t.points == 0 {
		t.time, t.low, t.high = time, u, u
	}
	t.points++
	t.time, t.low, t.high = max(t.time, time), min(t.low, u), max(t.high, u)
	// An exact solution may be 0/0 at a corner of the start.
	if miss := math.Abs(u - reference); !math.IsNaN(miss) {
		t.worst = max(t.worst, miss)
		t.errors += miss * miss
		t.values += reference * reference
	}
}

func (t *tally) row(compared bool) Row {
	row := Row{Time: t.time, Min: train.Figure(t.low), Max: train.Figure(t.high)}
	if compared {
		row.MaxError = new(train.Figure(t.worst))
		row.OverHeight = new(train.Figure(t.worst / (t.high - t.low)))
		row.RelL2 = new(train.Figure(math.Sqrt(t.errors / t.values)))
	}
	return row
}

// Report measures the solution at places, against their reference or else the exact solution.
func (v *View) Report(ctx context.Context, places Places) (Report, error) {
	fields, compared := []string{v.problem.Unknown}, places.Reference != nil
	if !compared && v.problem.Exact.Valid() {
		fields, compared = append(fields, solution.Exact), true
	}
	var whole tally
	rows, rowOf, reference := map[float64]*tally{}, v.rowKey(places), places.Reference
	visit := func(points, out [][]float64) error {
		times, against := points[len(v.axes)], out[len(out)-1]
		if reference != nil {
			against, reference = reference[:len(times)], reference[len(times):]
		}
		for i, u := range out[0] {
			if math.IsNaN(u) {
				continue
			}
			key := rowOf(times[i])
			if rows[key] == nil {
				rows[key] = &tally{}
			}
			rows[key].add(times[i], u, against[i])
			whole.add(times[i], u, against[i])
		}
		return nil
	}
	if err := v.Compute(ctx, places.Data, fields, func(d export.Data) error { return d.Each(visit) }); err != nil {
		return Report{}, err
	}
	if whole.points == 0 {
		return Report{}, errNothingInside
	}
	all := whole.row(compared)
	report := Report{RelL2: all.RelL2, MaxError: all.MaxError, Points: whole.points}
	for _, t := range rows {
		report.ByTime = append(report.ByTime, t.row(compared))
	}
	slices.SortFunc(report.ByTime, func(a, b Row) int { return cmp.Compare(a.Time, b.Time) })
	return report, nil
}

var errNothingInside = input.Errorf("none of the points lies in the shape that domain.where cuts; choose another slice with --at")

// rowKey returns a function that gives the times of one row one key.
func (v *View) rowKey(places Places) func(time float64) float64 {
	if places.Points != nil {
		distinct := map[float64]bool{}
		for _, t := range places.Points[len(v.axes)] {
			if distinct[t] = true; len(distinct) > maxRows {
				low, high := v.solution.Span()
				return func(t float64) float64 { return math.Ceil(timeBands * (t - low) / (high - low)) }
			}
		}
	}
	return func(t float64) float64 { return t }
}

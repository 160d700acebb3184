package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
)

// In many dimensions no even sample comes near a corner or a narrow peak. So the residuals are climbed, from the worst of
// a sample and from the places where the data have narrow features.

// Worst is what a search for the largest residuals has found.
type Worst struct {
	// Trails has the points that the search stood on, by check.
	Trails []sampler.Points
	// Inside is the largest residual of the equations, and Typical their RMS. Outside is the largest of the start's and the
	// boundaries'. All are fractions of the amplitudes, and leave out what is exempt.
	Inside, Typical, Outside float64
	// Family reports parameters, along which nothing smooths.
	Family bool
}

const (
	// A search climbs from the worst climbers of searchPoints points.
	searchPoints, climbers = 256, 6
	// leastGain is the least error that is put down to a unit of the equations' largest residual.
	leastGain = 0.03
	// Outstanding is how many times the typical one a residual must be to stand out.
	Outstanding = 10
)

// Largest returns the largest error that the residuals suggest, given the RMS error. Both are fractions of the amplitudes.
func (w Worst) Largest(rms float64) float64 {
	unsmoothed := 0.0
	if w.Family { // a residual that stands out may be narrow only in the parameters
		unsmoothed = w.Inside - Outstanding*w.Typical
	}
	return max(w.Outside, unsmoothed, w.Inside*min(1, max(leastGain, rms/(w.Typical+math.SmallestNonzeroFloat64))))
}

// Search looks for the largest residuals of a trial function. seeds has more points to climb from, by check. The Extra of a
// point is its time, as a fraction of the interval. since is the time of the last jump in the data.
func (e *Estimator) Search(b loss.Builder, seeds []sampler.Points, since float64, source sampler.Source) (w Worst, err error) {
	p := b.Trial.Problem
	w.Family = len(p.Parameters) > 0
	exempt := p.Exempt.Substitute(map[model.Expr]model.Expr{problem.Age: formula.Sub(p.Time.Var, formula.Num(since))})
	for i, check := range b.Checks(e.Edges) {
		var trails sampler.Points
		for atStart, formulas := range [][]model.Expr{check.Formulas, check.AtStart} {
			if check.Draw == nil || formulas == nil {
				continue
			}
			height, err := e.height(b.Trial, formulas, exempt, i > 0, atStart == 1)
			if err != nil {
				return w, err
			}
			sample := check.Draw(source.Split(uint64(i)), searchPoints, nil)
			heights := height(sample)
			typical := floats.Norm(heights, 2) / math.Sqrt(searchPoints)
			from := Highest(sample, heights, climbers)
			if w.Family {
				corners := atCorners(p, check.Draw(source.Split(uint64(i)).Split(1), searchPoints, nil))
				from = from.Join(Highest(corners, height(corners), climbers))
			}
			if i < len(seeds) && seeds[i].Len() > 0 {
				from = from.Join(Highest(seeds[i], height(seeds[i]), climbers))
			}
			trail, heights := p.Domain.Climb(from, check.Level, height)
			if trails = trails.Join(trail); i == 0 && atStart == 0 {
				w.Inside, w.Typical = floats.Norm(heights, math.Inf(1)), typical
			} else {
				w.Outside = max(w.Outside, floats.Norm(heights, math.Inf(1)))
			}
		}
		w.Trails = append(w.Trails, trails)
	}
	return w, nil
}

// atCorners moves points to the nearest corner of the parameters' box, where a family is at its most extreme.
func atCorners(p *problem.Problem, points sampler.Points) sampler.Points {
	for k, a := range p.Parameters {
		column := points.X[len(p.Space)+k]
		for i, v := range column {
			if column[i] = a.Low; v > a.Along(0.5) {
				column[i] = a.High
			}
		}
	}
	return points
}

// Highest returns at most so many of some points, those with the largest heights.
func Highest(points sampler.Points, heights []float64, count int) sampler.Points {
	order := make([]int, len(heights))
	floats.ArgsortStable(slices.Clone(heights), order)
	return points.Pick(order[max(0, len(order)-count):])
}

// height returns the function that gives the largest of some formulas at points. It is zero where they are exempt, and where
// the data themselves are not finite.
func (e *Estimator) height(t *model.Trial, formulas []model.Expr, exempt model.Expr, surface, atStart bool) (func(sampler.Points) []float64, error) {
	p, query := t.Problem, model.Query{Levels: []float64{0}, Sloped: 1, Slopes: append(slices.Clip(formulas), exempt)}
	if surface {
		query.Columns = p.Normal
	}
	rows, err := model.NewRows(t, query, searchPoints, false, e.Team)
	return func(at sampler.Points) []float64 {
		heights := make([]float64, at.Len())
		if at.Len() == 0 {
			return heights
		}
		points := model.Points{Columns: slices.Concat(at.X, at.Normal[:len(query.Columns)]), Begin: make([]float64, at.Len()), Length: []float64{0}}
		for i, fraction := range at.Extra {
			if points.Begin[i] = t.Begin; !atStart {
				points.Begin[i] += fraction * t.Length()
			}
		}
		values := rows.Evaluate(points)
		for _, row := range values[:len(formulas)] {
			for i, v := range row {
				if values[len(formulas)][i] == 0 && math.Abs(v) < math.Inf(1) {
					heights[i] = max(heights[i], math.Abs(v))
				}
			}
		}
		return heights
	}, err
}

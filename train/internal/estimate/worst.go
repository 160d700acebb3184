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
	// Gain is the error for each unit of the largest residual, if that stands out.
	Gain float64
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
	return max(w.Outside, w.Gain*(w.Inside-Outstanding*w.Typical), w.Inside*min(1, max(leastGain, rms/(w.Typical+math.SmallestNonzeroFloat64))))
}

// Search looks for the largest residuals of a trial function. seeds has more points to climb from, by check. The Extra of a
// point is its time, as a fraction of the interval. since is the time of the last jump in the data.
func (e *Estimator) Search(b loss.Builder, seeds []sampler.Points, since float64, source sampler.Source) (w Worst, err error) {
	p := b.Trial.Problem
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
			if len(p.Parameters) > 0 {
				corners := atCorners(p, check.Draw(source.Split(uint64(i)).Split(1), searchPoints, nil))
				from = from.Join(Highest(corners, height(corners), climbers))
			}
			if i < len(seeds) && seeds[i].Len() > 0 {
				from = from.Join(Highest(seeds[i], height(seeds[i]), climbers))
			}
			trail, heights := p.Domain.Climb(from, check.Level, height)
			if trails = trails.Join(trail); i == 0 && atStart == 0 {
				w.Inside, w.Typical = floats.Norm(heights, math.Inf(1)), typical
				w.Gain = gain(b.Trial, Highest(trail, heights, 1), w.Inside, height)
			} else {
				w.Outside = max(w.Outside, floats.Norm(heights, math.Inf(1)))
			}
		}
		w.Trails = append(w.Trails, trails)
	}
	return w, nil
}

// gain returns the error for each unit of a residual that peaks at a point, with the height top. Diffusion smooths it by as
// much as it is narrow, or near a given value, and it acts only while it lasts. Nothing smooths along a parameter, and the
// peak may be narrow only in those.
func gain(t *model.Trial, peak sampler.Points, top float64, height func(sampler.Points) []float64) float64 {
	p := t.Problem
	if len(p.Parameters) > 0 || peak.Len() == 0 {
		return 1
	}
	held := !slices.ContainsFunc(p.Boundaries, func(b problem.Boundary) bool { return len(b.Conditions) == 0 || !b.Conditions[0].Value.Valid() })
	// reach returns how far the residual stays above half its height each way along an input, given its column in some points.
	reach := func(column func(sampler.Points) []float64, low, high float64, ends bool) [2]float64 {
		const halvings = 16
		around, centre := peak.Pick(make([]int, 2*halvings)), column(peak)[0]
		for k := range around.Len() {
			column(around)[k] = min(high, max(low, centre+float64(k/halvings*2-1)*math.Ldexp(high-low, -k%halvings)))
		}
		lengths := [2]float64{high - low, high - low}
		for k, h := range height(around) {
			if x := column(around)[k]; h < top/2 && x != centre || ends && (x == low || x == high) {
				lengths[k/halvings] = max(math.Abs(x-centre), math.Ldexp(high-low, -halvings))
			}
		}
		return lengths
	}
	var resistance, longest float64
	for axis, a := range p.Space {
		lengths, number := reach(func(at sampler.Points) []float64 { return at.X[axis] }, a.Low, a.High, held), math.Pi/(a.High-a.Low)
		diffusivity := p.Diffusivity[axis]
		if p.Steady {
			diffusivity = 1
		}
		resistance, longest = resistance+diffusivity/(lengths[0]*lengths[1]), longest+diffusivity*number*number
	}
	if p.Steady {
		return longest / (longest + resistance)
	}
	lasts := reach(func(at sampler.Points) []float64 { return at.Extra }, 0, 1, true)
	return min(1, max(p.Rate, 1/t.Length())/(resistance+1/((lasts[0]+lasts[1])*t.Length())))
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

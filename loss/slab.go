package loss

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/sampler"
	"pinn/tableau"
)

// slabRows collects rows of the form Σ α·u + k·Σ β·F over the time levels of a slab.
type slabRows struct {
	levels []float64 // the stage times, which need F, and then the others
	sloped int
	rows   [][]float64
	parts  []Part
}

// newSlabRows shares a level between stages, or with an end of the slab, wherever their times agree.
func newSlabRows(stages []float64, others ...float64) *slabRows {
	s := &slabRows{levels: distinct(stages)}
	s.sloped, s.levels = len(s.levels), distinct(slices.Concat(s.levels, others))
	return s
}

func distinct(values []float64) []float64 {
	var kept []float64
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// add starts a row and returns its coefficients.
func (s *slabRows) add(part Part) []float64 {
	s.rows, s.parts = append(s.rows, make([]float64, len(s.levels)+s.sloped)), append(s.parts, part)
	return s.rows[len(s.rows)-1]
}

// u and f return the columns of the value and of k·F at a level.
func (s *slabRows) u(level float64) int { return slices.Index(s.levels, level) }
func (s *slabRows) f(level float64) int { return len(s.levels) + s.u(level) }

// stageWeight is bᵢ. A tableau of one's own may have weights that are not positive; such a stage
// counts as an average one.
func stageWeight(t *tableau.Tableau, i int) float64 {
	if t.B[i] > 0 {
		return t.B[i]
	}
	return 1 / float64(t.Stages())
}

// slabTerm asks the rows, with value in place of u, at the given number of points in every slab.
func (b Builder) slabTerm(name string, s *slabRows, value model.Expr, points int) Term {
	query := model.Query{Name: name, Levels: s.levels, Sloped: s.sloped, Aligned: b.slabs() == 1, Combine: s.rows,
		Values: weighted(value), Slopes: weighted(formula.Mul(model.Length, b.problem().Rate))}
	return Term{Query: query, Parts: s.parts, Points: points * b.slabs(), Draw: func(source sampler.Source) []model.Points {
		all := model.Points{Columns: make([][]float64, len(b.problem().Domain.Vars))}
		for slab := range b.slabs() {
			// Rows are divided by the slab length k, so that slabs of any size weigh alike per unit of time.
			k := b.Edges[slab+1] - b.Edges[slab]
			drawn := weigh(b.problem().Domain.Interior(source.Split(uint64(slab)), points, b.Density),
				math.Sqrt(k/b.Trial.Length())*b.rateScale()/k)
			for i, column := range drawn.Columns {
				all.Columns[i] = append(all.Columns[i], column...)
			}
			all.Weight = append(all.Weight, drawn.Weight...)
			for range points {
				all.Begin, all.Length = append(all.Begin, b.Edges[slab]), append(all.Length, k)
			}
		}
		return []model.Points{all}
	}}
}

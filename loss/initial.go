package loss

import (
	"math"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/sampler"
)

// Match returns weight·mean (u − start)² at one fraction of the interval. At 0 it is the L² start.
func (b Builder) Match(level, weight float64, points int) Term {
	query := model.Query{Levels: []float64{level}, Aligned: true, Values: weighted(formula.Sub(b.problem().U, b.start()))}
	term := b.initial(query, 1, weight, points)
	term.Start = []float64{-1}
	return term
}

// H1 returns weight·mean |∇u − ∇u₀|² at the start, with each axis scaled to unit length.
func (b Builder) H1(weight float64, points int) Term {
	p := b.problem()
	query := model.Query{Levels: []float64{0}, Sloped: 1, Aligned: true}
	for i, axis := range p.Space {
		gap := formula.Sub(p.Gradient[i], p.Start.Diff(axis.Var))
		query.Slopes = append(query.Slopes, weighted(formula.Mul(formula.Num(axis.High-axis.Low), gap))...)
	}
	return b.initial(query, len(p.Space), weight, points)
}

func (b Builder) initial(query model.Query, rows int, weight float64, points int) Term {
	p := b.problem()
	return Term{Query: query, Parts: repeat(Initial, rows), Points: points, Draw: func(source sampler.Source) []model.Points {
		return []model.Points{weigh(p.Domain.Interior(source, points, b.Density), math.Sqrt(weight)/p.Scales.Amplitude)}
	}}
}

package loss

import (
	"pinn/internal/formula"
	"pinn/model"
	"pinn/sampler"
)

// Continuous returns the classical residual u_t − F, with u_t from the network, at the given number of
// points scattered over space and time.
func (b Builder) Continuous(points int) Term {
	query := model.Query{Levels: []float64{0}, Sloped: 1, Slopes: weighted(formula.Sub(model.Rate, b.problem().Rate))}
	return Term{Query: query, Parts: []Part{Stage}, Points: points, Draw: func(source sampler.Source) []model.Points {
		return []model.Points{b.scatter(b.problem().Domain.Interior(source, points, b.Density), b.rateScale())}
	}}
}

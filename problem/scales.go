package problem

import (
	"math"
	"slices"
)

// Quantiles over the domain. The typical one favours the faster of two materials and
// ignores a singular edge.
const (
	typicalQuantile = 0.75
	leastQuantile   = 0.05
)

func (b *builder) makeScales() error {
	b.measureDiffusion(b.state)
	reached := b.reach()
	b.Scales.Offset, b.Scales.Amplitude = reached.middle(), reached.size()/2
	if !finite(b.Scales.Amplitude) {
		return b.doc.Errorf(b.startKey, "the solution's range overflows; change the units")
	}
	at := b.state
	if !b.Linear { // sources can take the coefficients far from their values on the data
		at = at.with(b.U, reached.draw(at.n)...)
		b.measureDiffusion(at)
	}
	b.Scales.Rate = b.naturalRate(at)
	if !finite(b.Scales.Rate) {
		return b.doc.Errorf(equationKey, "the rate of change overflows; change the units")
	}
	return nil
}

func (b *builder) measureDiffusion(at points) {
	weights := slices.Repeat([]Expr{zero}, len(b.Space))
	for _, term := range b.diffusion {
		if term.I == term.J {
			weights[term.I] = term.Weight
		}
	}
	b.Scales.Diffusivity = quantiles(at, weights, typicalQuantile, positive)
	b.Scales.Least = quantiles(at, weights, leastQuantile, positive)
}

// quantiles returns for each formula a quantile of the magnitudes of those values that count.
func quantiles(at points, formulas []Expr, q float64, counts func(float64) bool) []float64 {
	known, result := map[Expr]float64{}, make([]float64, len(formulas))
	for i, values := range at.evalAll(formulas) {
		if _, ok := known[formulas[i]]; !ok {
			known[formulas[i]] = quantile(slices.DeleteFunc(values, func(v float64) bool { return !counts(v) }), q)
		}
		result[i] = known[formulas[i]]
	}
	return result
}

func (b *builder) naturalRate(at points) float64 {
	coefficients := make([]Expr, len(b.Space))
	for i, v := range b.Gradient {
		coefficients[i] = b.solved.Diff(v)
	}
	sizes := quantiles(at, append(coefficients, b.solved.Diff(b.U)), typicalQuantile, finite)
	var diffusion, drift float64
	for i, a := range b.Space {
		diffusion += math.Pi * math.Pi * b.Scales.Diffusivity[i] / (a.width() * a.width())
		drift += sizes[i] / a.width()
	}
	return max(1/b.Time.width(), diffusion, drift, sizes[len(b.Space)])
}

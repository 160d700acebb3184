package regression

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// linear is the model's tangent at one point.
type linear struct {
	Search
	values, residuals []float64
	// columns are the sensitivities scaled to unit length, or zero where lost in the model's noise.
	// lengths are what they were divided by.
	columns *mat.Dense
	lengths []float64
	// blur is the relative error of the least sure column, and scatter the measurements' standard deviation.
	blur, scatter float64
}

// leastSingular is the singular value below which the truncation error of the differences hides a combination
// of constants.
const leastSingular = 2e-3

// add takes the change in the predictions over a width of constant i.
func (l *linear) add(i int, change []float64, width float64) {
	each, _ := l.Accuracy()
	length, noise := floats.Norm(change, 2), each*math.Sqrt(float64(len(change)))
	if length <= noise {
		l.lengths = append(l.lengths, 0)
		return
	}
	floats.Scale(1/length, change)
	l.columns.SetCol(i, change)
	// The model's true error is usually several times below its bound.
	const usual = 0.2
	l.lengths, l.blur = append(l.lengths, length/width), max(l.blur, usual*noise/length)
}

// inverse returns the pseudo-inverse of the columns' Gram matrix, and how far each constant lies in its null space.
func (l *linear) inverse(columns *mat.Dense) (inverse *mat.SymDense, hidden []float64) {
	n := len(l.values)
	gram, inverse, hidden := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil), make([]float64, n)
	gram.SymOuterK(1, columns.T())
	var eigen mat.EigenSym
	var vectors mat.Dense
	if !eigen.Factorize(gram, true) {
		floats.AddConst(1, hidden)
		return inverse, hidden
	}
	eigen.VectorsTo(&vectors)
	for k, value := range eigen.Values(nil) {
		if least := max(leastSingular, l.blur); value > least*least {
			inverse.SymRankOne(inverse, 1/value, vectors.ColView(k))
			continue
		}
		for i := range hidden {
			hidden[i] += vectors.At(i, k) * vectors.At(i, k)
		}
	}
	return inverse, hidden
}

// step returns the Gauss-Newton step, holding constants that press on a bound, and the length of the change
// that it makes in the predictions.
func (l *linear) step() (step []float64, change float64) {
	var slope, scaled, moved mat.VecDense
	residuals, free := mat.NewVecDense(len(l.residuals), l.residuals), mat.DenseCopyOf(l.columns)
	slope.MulVec(free.T(), residuals)
	for i, c := range l.Constants {
		if l.values[i] <= c.Min && slope.AtVec(i) > 0 || l.values[i] >= c.Max && slope.AtVec(i) < 0 {
			free.SetCol(i, make([]float64, len(l.residuals)))
			slope.SetVec(i, 0)
		}
	}
	inverse, _ := l.inverse(free)
	scaled.MulVec(inverse, &slope)
	moved.MulVec(free, &scaled)
	step = make([]float64, len(l.values))
	for i, length := range l.lengths {
		if length > 0 {
			step[i] = -scaled.AtVec(i) / length
		}
	}
	return step, mat.Norm(&moved, 2)
}

// errors returns the standard errors, and what the data leave undecided.
func (l *linear) errors() (stderr []float64, warnings []string) {
	const involved = 0.01 // of a constant's direction, squared, in a combination that the data do not see
	inverse, hidden := l.inverse(l.columns)
	var tied []string
	for i, c := range l.Constants {
		stderr = append(stderr, math.Inf(1))
		switch {
		case l.lengths[i] == 0:
			warnings = append(warnings, fmt.Sprintf("the data cannot determine %s: it hardly changes the solution where they were measured", c.Name))
		case hidden[i] > involved:
			tied = append(tied, c.Name)
		case len(l.residuals) <= len(l.values):
			warnings = append(warnings, fmt.Sprintf("there are too few measurements to give %s a standard error", c.Name))
		default:
			stderr[i] = l.scatter * math.Sqrt(inverse.At(i, i)) / l.lengths[i]
		}
		if l.values[i] <= c.Min || l.values[i] >= c.Max {
			warnings = append(warnings, fmt.Sprintf("%s ended on its bound %g, so the best fit may lie beyond it; widen its min or max", c.Name, l.values[i]))
		}
	}
	if tied != nil {
		warnings = append(warnings, fmt.Sprintf("the data cannot determine %s separately, only a combination of them; fix one in [constants]", strings.Join(tied, " and ")))
	}
	return stderr, warnings
}

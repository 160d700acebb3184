package survey

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
)

// probePoints are enough to find a formula's typical size.
const probePoints = 64

// evaluate returns a formula of the problem's inputs at points, a column per axis, and times. Both may
// repeat: the result is as long as the longer. It is NaN if the formula reads anything else.
func evaluate(p *problem.Problem, e model.Expr, points [][]float64, times ...float64) []float64 {
	values := make([]float64, max(len(points[0]), len(times)))
	program, err := formula.Compile(append(slices.Clone(p.Domain.Vars), p.Time.Var), []model.Expr{e})
	if err != nil {
		return slices.Repeat([]float64{math.NaN()}, len(values))
	}
	program.Machine().Eval(append(slices.Clip(points), times), [][]float64{values})
	return values
}

// scattered returns a formula at points spread over space and time.
func scattered(p *problem.Problem, e model.Expr) []float64 {
	at := p.Domain.Interior(sampler.Source{}, probePoints, nil)
	for i, fraction := range at.Extra {
		at.Extra[i] = p.Time.Low + fraction*(p.Time.High-p.Time.Low)
	}
	return evaluate(p, e, at.X, at.Extra...)
}

// agreement is the fraction of the amplitude within which two values count as one.
const agreement = 1e-11

// vanishes reports whether a formula in the units of u is zero everywhere, but for rounding.
func vanishes(p *problem.Problem, e model.Expr) bool {
	return !slices.ContainsFunc(scattered(p, e), func(v float64) bool { return !(math.Abs(v) <= agreement*p.Scales.Amplitude) })
}

// At returns a formula with time fixed.
func At(p *problem.Problem, e model.Expr, t float64) model.Expr {
	return e.Substitute(map[model.Expr]model.Expr{p.Time.Var: formula.Num(t)})
}

// middleOf is the substitution that puts a formula at the middle of the box.
func middleOf(p *problem.Problem) map[model.Expr]model.Expr {
	middle := map[model.Expr]model.Expr{}
	for i, x := range p.Domain.Vars {
		middle[x] = formula.Num((p.Domain.Low[i] + p.Domain.High[i]) / 2)
	}
	return middle
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// columns turns a point into columns of one element.
func columns(x []float64) [][]float64 {
	all := make([][]float64, len(x))
	for i := range x {
		all[i] = x[i : i+1]
	}
	return all
}

// largest returns the largest size among values, but never zero.
func largest(values []float64) float64 {
	return max(floats.Norm(values, math.Inf(1)), math.SmallestNonzeroFloat64)
}

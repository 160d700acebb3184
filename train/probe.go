package train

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

// vanishes reports whether a formula is zero everywhere, but for rounding in quantities of the given size.
func vanishes(p *problem.Problem, e model.Expr, size float64) bool {
	return !slices.ContainsFunc(scattered(p, e), func(v float64) bool { return !(math.Abs(v) <= agreement*size) })
}

// at returns a formula with time fixed.
func at(p *problem.Problem, e model.Expr, t float64) model.Expr {
	return e.Substitute(map[model.Expr]model.Expr{p.Time.Var: formula.Num(t)})
}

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

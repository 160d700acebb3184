package view

import (
	"math"
	"slices"

	"pinn/internal/formula"
)

const (
	// rimDigits is a unit in the eighth digit, as a share of an axis's largest value: how well meshes place their rims.
	rimDigits = 1e-7
	// rimShare bounds that by a share of the axis's length, for a short axis far from zero.
	rimShare = 1e-4
	// rimRounds is enough for Newton's steps to settle in a corner between two cuts.
	rimRounds = 30
)

// ontoRim moves onto the domain's edge those points that rounding has put just outside, and counts them.
// Points has a column for each axis.
func (v *View) ontoRim(points [][]float64) (moved int, err error) {
	domain := v.problem.Domain
	inside := make([]bool, len(points[0]))
	domain.Inside(points, inside)
	var rows []int
	for i, in := range inside {
		if !in {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		return 0, nil
	}
	slack := make([]float64, len(v.axes))
	for _, j := range v.free(len(v.axes)) {
		a := v.axes[j]
		slack[j] = min(rimDigits*max(math.Abs(a.Low), math.Abs(a.High)), rimShare*(a.High-a.Low))
	}
	near := pick(points, rows)
	if err := v.project(near, slack); err != nil {
		return 0, err
	}
	domain.Inside(near, inside)
	for k, i := range rows {
		for j, column := range near {
			inside[k] = inside[k] && math.Abs(column[k]-points[j][i]) <= slack[j]
		}
		if inside[k] {
			for j, column := range near {
				points[j][i] = column[k]
			}
			moved++
		}
	}
	return moved, nil
}

// project takes points to the box, and by Newton's steps to each cut that they break. A step is the
// shortest in units of slack: Δx = −level · slack²∇level / |slack ∇level|².
func (v *View) project(points [][]float64, slack []float64) error {
	domain := v.problem.Domain
	var steps []*formula.Machine
	for _, level := range domain.Cuts {
		var slopes, squares []formula.Expr
		for j, x := range domain.Vars {
			slope := formula.Mul(formula.Num(slack[j]), level.Diff(x))
			slopes, squares = append(slopes, slope), append(squares, formula.Mul(slope, slope))
		}
		length, next := formula.Div(level, formula.Add(squares...)), slices.Clone(domain.Vars)
		for j, x := range domain.Vars {
			stepped := formula.Sub(x, formula.Mul(length, formula.Num(slack[j]), slopes[j]))
			next[j] = formula.Call("where", formula.Call(">", level, formula.Num(0)), stepped, x)
		}
		program, err := formula.Compile(domain.Vars, next)
		if err != nil {
			return err
		}
		steps = append(steps, program.Machine())
	}
	next := make([][]float64, len(points))
	for j := range next {
		next[j] = make([]float64, len(points[j]))
	}
	for range rimRounds {
		for _, step := range steps {
			step.Eval(points, next)
			for j := range points {
				points[j], next[j] = next[j], points[j]
			}
		}
		for j, a := range v.axes {
			for i, x := range points[j] {
				points[j][i] = min(max(x, a.Low), a.High)
			}
		}
	}
	return nil
}

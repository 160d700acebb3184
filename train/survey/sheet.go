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

// sheet is a smooth surface at which the solution has detail.
type sheet struct {
	// level vanishes on the sheet, and distance is about the signed distance from it.
	level, distance model.Expr
	// roots are its points, on a line.
	roots []float64
	// diffusivity is the least across it.
	diffusivity float64
}

func (s sheet) same(other sheet) bool {
	return s.level == other.level || s.level == formula.Neg(other.level)
}

// maxSheets bounds the surfaces that get inputs and points of their own.
const maxSheets = 48

// sheets splits a level set into smooth parts that cross the domain. A network input with a kink would
// put the kink into u, where no pointwise residual sees it.
func sheets(p *problem.Problem, level model.Expr) (found []sheet) {
	pending := []model.Expr{level}
	for tries := 0; len(pending) > 0 && tries < maxSheets*maxSheets; tries++ {
		level, pending = pending[0], pending[1:]
		if branches := branches(level); branches != nil {
			pending = append(pending, branches...)
		} else if s, crosses := newSheet(p, level); crosses && !slices.ContainsFunc(found, s.same) {
			found = append(found, s)
		}
	}
	return found
}

// branches returns e with its outermost choice made each way, or nil if it makes none.
func branches(e model.Expr) (ways []model.Expr) {
	var choice model.Expr
	var options []model.Expr
	e.Walk(func(part model.Expr) {
		switch args := part.Args(); part.Op() {
		case "abs":
			choice, options = part, []model.Expr{args[0], formula.Neg(args[0])}
		case "min", "max":
			choice, options = part, args
		case "where":
			choice, options = part, args[1:]
		}
	})
	for _, option := range options {
		ways = append(ways, e.Substitute(map[model.Expr]model.Expr{choice: option}))
	}
	return ways
}

func newSheet(p *problem.Problem, level model.Expr) (s sheet, crosses bool) {
	if !level.Uses(spaceVars(p)...) {
		return s, false
	}
	on := p.Domain.Surface(sampler.Source{}, probePoints, level, nil)
	if on.Len() == 0 || len(p.Space) > 1 && isSpeck(p, on) {
		return s, false
	}
	if s.level = level; len(p.Domain.Vars) == 1 {
		s.roots = p.Domain.Roots(level).X[0]
	}
	var squares []model.Expr
	for i, x := range spaceVars(p) {
		squares = append(squares, square(level.Diff(x)))
		for _, n := range on.Normal[i] {
			s.diffusivity += n * n * p.Scales.Least[i] / float64(on.Len())
		}
	}
	// level/|∇level| is the distance near the sheet; adding the typical slope keeps it smooth where the slope vanishes.
	slope := formula.Add(squares...)
	typical := median(evaluate(p, slope, on.X, p.Time.Low))
	s.distance = formula.Div(level, formula.Call("sqrt", formula.Mul(formula.Num(0.5), formula.Add(slope, formula.Num(typical)))))
	return s, typical > 0
}

// isSpeck reports points that all but coincide, as around the tip of a cone.
func isSpeck(p *problem.Problem, on sampler.Points) bool {
	const speck = 1e-5
	for i, axis := range p.Space {
		if floats.Max(on.X[i])-floats.Min(on.X[i]) > speck*(axis.High-axis.Low) {
			return false
		}
	}
	return true
}

func faceSheet(p *problem.Problem, face sampler.Face) sheet {
	distance := model.Distance(p, face)
	end, _ := onFace(p, face)[p.Space[face.Axis].Var].Number()
	return sheet{distance, distance, []float64{end}, p.Scales.Least[face.Axis]}
}

// endSheets returns the two faces across an axis.
func endSheets(p *problem.Problem, axis int) []sheet {
	return []sheet{faceSheet(p, sampler.Face{Axis: axis}), faceSheet(p, sampler.Face{Axis: axis, High: true})}
}

// width is how far a sudden change at a sheet has spread after the given time.
func (s sheet) width(p *problem.Problem, age float64) float64 {
	size := 0.0
	for _, axis := range p.Space {
		size = max(size, axis.High-axis.Low)
	}
	if s.diffusivity == 0 {
		return size
	}
	const thinnest = 1e-9 // of the box; rounding in x would show in anything thinner
	return min(size, max(thinnest*size, 2*math.Sqrt(s.diffusivity*age)))
}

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

// sheet is a smooth surface at which the solution has detail.
type sheet struct {
	// level vanishes on the sheet, and distance is about the signed distance from it.
	level, distance model.Expr
	// sample holds some of its points, a column per axis.
	sample [][]float64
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
	s = sheet{level: level, sample: on.X}
	var squares []model.Expr
	for i, x := range spaceVars(p) {
		squares = append(squares, formula.Pow(level.Diff(x), formula.Num(2)))
		for _, n := range on.Normal[i] {
			s.diffusivity += n * n * p.Scales.Least[i] / float64(on.Len())
		}
	}
	// level/|∇level| is the distance near the sheet; adding the typical slope keeps it smooth where the slope vanishes.
	slope := formula.Add(squares...)
	typical := slices.Sorted(slices.Values(evaluate(p, slope, on.X, p.Time.Low)))[on.Len()/2]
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
	return sheet{distance, distance, p.Domain.Faces(sampler.Source{}, 1, []sampler.Face{face}, nil).X, p.Scales.Least[face.Axis]}
}

// findLayers lists the surfaces where the start is not smooth, or where a boundary's data change suddenly.
func (v *survey) findLayers(p *problem.Problem) {
	add := func(more ...sheet) {
		for _, s := range more {
			if len(v.layers) < maxSheets && !slices.ContainsFunc(v.layers, s.same) {
				v.layers = append(v.layers, s)
			}
		}
	}
	for _, kink := range p.Kinks {
		add(sheets(p, kink)...)
	}
	v.rough = len(p.Kinks) > 0
	for _, b := range p.Boundaries {
		v.rough = v.rough || b.Rough
		if b.Rough || len(p.Jumps) > 0 && slices.ContainsFunc(b.Condition.Switches(), func(s formula.Switch) bool { return s.Jump && s.Level.Uses(p.Time.Var) }) {
			for _, face := range b.Faces {
				add(faceSheet(p, face))
			}
			if b.Level.Valid() {
				add(sheets(p, b.Level)...)
			}
		}
	}
	for i, axis := range p.Space {
		if axis.Rough {
			v.rough = true
			add(faceSheet(p, sampler.Face{Axis: i}), faceSheet(p, sampler.Face{Axis: i, High: true}))
		}
	}
	// A start with a slope across a jump in the material breaks the balance of flux there.
	if len(v.interfaces) > 0 && p.Start.Uses(spaceVars(p)...) {
		v.rough = true
		add(v.interfaces...)
	}
}

// narrow is the value of E that a bump exp(−E) must pass over much of the domain to need attention.
const narrow = 25

// findBumps returns, for each narrow peak or front in the data, a formula E ≥ 0 that is below 1 on it and
// grows as the squared distance from it.
func findBumps(p *problem.Problem) (bumps []model.Expr) {
	inputs := append(slices.Clone(p.Domain.Vars), p.Time.Var)
	visit := func(part model.Expr) {
		var e model.Expr
		switch args := part.Args(); part.Op() {
		case "exp":
			if e = formula.Neg(args[0]); e.Uses(spaceVars(p)...) && floats.Min(scattered(p, e)) < 0 && floats.Max(scattered(p, e)) > 0 {
				e = formula.Pow(formula.Mul(formula.Num(0.5), e), formula.Num(2)) // a logistic front, tanh(E/2)
			}
		case "tanh", "erf", "erfc", "atan", "cosh":
			e = formula.Pow(args[0], formula.Num(2))
		case "/":
			if e = args[1]; transcendental(e) { // the function inside has been seen already
				return
			}
		default:
			return
		}
		foreign := func(v model.Expr) bool { return !slices.Contains(inputs, v) }
		if len(bumps) == maxSheets || slices.Contains(bumps, e) || !e.Uses(spaceVars(p)...) || slices.ContainsFunc(e.Vars(), foreign) {
			return
		}
		values := slices.Sorted(slices.Values(scattered(p, e)))
		typical := values[len(values)/2]
		if part.Op() == "/" { // a peak 1/D: E is D over its least value
			_, least := p.Domain.Peak(formula.Neg(at(p, e, p.Time.Low)))
			if !(-least > agreement*typical) {
				return
			}
			e, typical = formula.Mul(formula.Num(-1/least), e), -typical/least/narrow
		}
		if values[0] >= 0 && typical > narrow && !slices.Contains(bumps, e) {
			bumps = append(bumps, e)
		}
	}
	if len(p.Space) <= maxFocusDimension {
		p.Start.Walk(visit)
		p.Rate.Walk(visit)
		for _, b := range p.Boundaries {
			b.Condition.Walk(visit)
		}
	}
	return bumps
}

func transcendental(e model.Expr) (found bool) {
	e.Walk(func(part model.Expr) { found = found || part.Op() == "exp" || part.Op() == "cosh" })
	return found
}

// findHoles returns, for each smooth cut that removes a hole from the box, a formula that is 1 on the hole's edge
// and grows as the squared distance from its centre. A solution around a hole goes as the logarithm of that.
func findHoles(p *problem.Problem) (holes []model.Expr) {
	uncut := p.Domain.Region
	uncut.Cuts = nil
	box, err := sampler.New(uncut)
	for _, cut := range p.Domain.Cuts {
		if err != nil || len(p.Space) > lowDimension || len(cut.Switches()) > 0 {
			continue
		}
		centre, depth := box.Peak(cut)
		inner := depth > 0
		for _, x := range spaceVars(p) { // at a summit, and not merely the box's highest corner
			slope := cut.Diff(x)
			inner = inner && math.Abs(evaluate(p, slope, columns(centre), 0)[0]) <= 1e-3*largest(scattered(p, slope))
		}
		if inner {
			holes = append(holes, formula.Sub(formula.Num(1), formula.Mul(formula.Num(1/depth), cut)))
		}
	}
	return holes
}

// maxFocusDimension is the most dimensions in which a tree of boxes can follow detail.
const maxFocusDimension = 6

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

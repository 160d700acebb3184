package survey

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/sampler"
	"pinn/tableau"
)

// Interval is the time that one network covers.
type Interval struct {
	Begin, End float64
	// Age is the time since the last sudden change, or else since the start.
	Age    float64
	Stages int
}

// young and middle are the ages at about the first stage, and in the middle on a logarithmic scale.
func (in Interval) young() float64  { return in.Age + (in.End-in.Begin)/float64(in.Stages*in.Stages) }
func (in Interval) middle() float64 { return math.Sqrt(in.young() * (in.Age + in.End - in.Begin)) }

const (
	// layerReach stretches a layer's feature, so that it still varies in the layer's tail.
	layerReach = 1.5
	// A bump's squared distance is 1 + bumpCore·E, and poleScale maps its logarithm into about [-1, 1].
	bumpCore, poleScale = 0.5, 0.4
)

var one = formula.Num(1)

func square(e model.Expr) model.Expr { return formula.Pow(e, formula.Num(2)) }

// Features returns an input for a network, beside the coordinates, for each place where the data promise detail.
// Unless staged is set they may depend on time.
func (v *Survey) Features(in Interval, staged bool) (features []model.Expr) {
	p := v.problem
	for _, s := range v.interfaces {
		features = append(features, formula.Mul(formula.Num(2/s.width(p, math.Inf(1))), formula.Call("abs", s.distance)))
	}
	for _, s := range v.layers {
		width := formula.Num(s.width(p, in.middle()))
		if !staged { // the layer widens with the root of its age
			ratio := formula.Mul(formula.Num(1/in.young()), formula.Sub(p.Time.Var, formula.Num(in.Begin-in.young())))
			width = formula.Mul(formula.Num(s.width(p, in.young())), formula.Call("sqrt", ratio))
		}
		features = append(features, formula.Call("tanh", formula.Div(s.distance, formula.Mul(formula.Num(layerReach), width))))
	}
	logarithm := func(squared model.Expr) model.Expr {
		return formula.Sub(formula.Mul(formula.Num(poleScale), formula.Call("log", squared)), one)
	}
	for _, hole := range v.holes {
		features = append(features, logarithm(hole))
	}
	for _, bump := range v.bumps {
		if len(bump.Switches()) > 0 {
			continue
		}
		// The logarithm of the distance, and the direction: polar coordinates that are smooth at the centre.
		squared := formula.Add(one, formula.Mul(formula.Num(bumpCore), bump))
		polar := []model.Expr{logarithm(squared)}
		for _, x := range spaceVars(p) {
			if direction := formula.Div(squared.Diff(x), formula.Call("sqrt", squared)); squared.Uses(x) {
				polar = append(polar, formula.Mul(formula.Num(1/largest(scattered(p, direction))), direction))
			}
		}
		for _, feature := range polar {
			if staged {
				feature = At(p, feature, (in.Begin+in.End)/2)
			}
			features = append(features, feature)
		}
	}
	return features
}

// during returns each formula as one of space alone; one that moves, at each of the fractions of the interval.
func (v *Survey) during(in Interval, formulas []model.Expr, fractions ...float64) (fixed []model.Expr) {
	const inside = 1 - 1e-9 // so that a switch at an end is read on the interval's side
	for _, e := range formulas {
		for _, fraction := range fractions {
			t := (in.Begin+in.End)/2 + inside*(fraction-0.5)*(in.End-in.Begin)
			if at := At(v.problem, e, t); at.Uses(spaceVars(v.problem)...) && !slices.Contains(fixed, at) {
				fixed = append(fixed, at)
			}
		}
	}
	return fixed
}

const (
	// leaves is the number of boxes that follow one bump or spot; all the sheets get four times as many.
	leaves = 256
	// Near a sheet the density is sheetShare·(box/width) times the bulk's, and falls as distance^(−2·sheetTail).
	sheetShare, sheetTail = 0.4, 0.75
	// Beside a share of 1 for the bulk, these shares of the points go to bumps, spots and sheets.
	toBumps, toSpots, toSheets = 2.0, 1.0, 4.0
	// faintest is a spot's density away from it.
	faintest = 1e-12
)

// Density returns where points are needed beyond a uniform share of 1. Fixed sheets are left out unless withSheets
// is set.
func (v *Survey) Density(in Interval, withSheets bool) (mixture sampler.Mixture) {
	p := v.problem
	if len(p.Space) > maxFocusDimension {
		return nil
	}
	follow := func(share float64, leaves int, densities ...model.Expr) {
		for _, density := range densities {
			mixture = append(mixture, sampler.Part{Share: share / float64(len(densities)), Density: p.Domain.Follow(density, leaves)})
		}
	}
	bumps, spots := v.during(in, v.bumps, 0, 0.5, 1), v.during(in, v.spots, tableau.Radau(min(in.Stages, PaceStages)).C...)
	for i, bump := range bumps {
		bumps[i] = formula.Div(one, formula.Add(one, bump))
	}
	for i, spot := range spots {
		spots[i] = formula.Add(formula.Num(faintest), spot)
	}
	follow(toBumps, leaves, bumps...)
	follow(toSpots, leaves, spots...)

	// Each sheet gets about as many points as the bulk, and a product gives as many to where sheets meet.
	var factors []model.Expr
	near := func(all []sheet, age float64) {
		for _, s := range all {
			width := s.width(p, age)
			tail := formula.Pow(formula.Add(one, square(formula.Mul(formula.Num(1/width), s.distance))), formula.Num(-sheetTail))
			factors = append(factors, formula.Add(one, formula.Mul(formula.Num(sheetShare*s.width(p, math.Inf(1))/width), tail)))
		}
	}
	if withSheets {
		const brief = 0.01 // of the natural time
		near(v.layers, math.Sqrt(in.young()*in.middle()))
		near(v.interfaces, min(in.middle(), brief/p.Scales.Rate))
	}
	for _, level := range v.during(in, p.Moving, 0.5) {
		near(sheets(p, level), (in.End-in.Begin)/float64(in.Stages))
	}
	if factors != nil {
		follow(toSheets, 4*leaves, formula.Mul(factors...))
	}
	return mixture
}

// Detail is a place on a line where the solution bends over the given width.
type Detail struct{ X, Width float64 }

// Details lists such places for a problem on a line. With faint set, a faint layer spreads from both ends too.
func (v *Survey) Details(in Interval, faint bool) (details []Detail) {
	p, x := v.problem, v.problem.Space[0].Var
	add := func(all []sheet, stretch float64) {
		for _, s := range all {
			for _, root := range s.roots {
				details = append(details, Detail{root, stretch * s.width(p, in.young())})
			}
		}
	}
	if add(v.layers, 1); faint {
		add(endSheets(p, 0), 2)
	}
	for _, bump := range v.during(in, v.bumps, 0, 0.5, 1) {
		centre, _ := p.Domain.Peak(formula.Neg(bump))
		slope, curvature := evaluate(p, bump.Diff(x), columns(centre), 0)[0], evaluate(p, bump.Diff(x).Diff(x), columns(centre), 0)[0]
		if rate := max(math.Abs(slope), math.Sqrt(math.Abs(curvature)/2)); rate > 0 {
			details = append(details, Detail{centre[0], 1 / rate})
		}
	}
	return details
}

// Segments returns, for a problem on a line, the ends of its parts between interfaces.
func (v *Survey) Segments() []float64 { return v.cuts(v.interfaces) }

// Start returns, for a problem on a line, the start on a grid and the places where it is not smooth.
func (v *Survey) Start(grid []float64) (values, kinks []float64) {
	return evaluate(v.problem, v.problem.Start, [][]float64{grid}, v.problem.Time.Low), v.cuts(slices.Concat(v.interfaces, v.layers))
}

func (v *Survey) cuts(all []sheet) []float64 {
	axis := v.problem.Space[0]
	cuts, tiny := []float64{axis.Low}, 1e-9*(axis.High-axis.Low)
	for _, s := range all {
		for _, root := range s.roots {
			if root < axis.High-tiny && !slices.ContainsFunc(cuts, func(c float64) bool { return math.Abs(c-root) <= tiny }) {
				cuts = append(cuts, root)
			}
		}
	}
	slices.Sort(cuts)
	return append(cuts, axis.High)
}

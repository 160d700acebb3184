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

const (
	// narrow is the value of E that a bump exp(−E) must pass over half the domain to need attention.
	narrow = 25
	// maxFocusDimension is the most dimensions in which a tree of boxes can follow detail.
	maxFocusDimension = 6
)

// eachDatum visits the start, the equation, and each condition on each of its faces.
func (v *Survey) eachDatum(visit func(model.Expr)) {
	p := v.problem
	if len(p.Space) > maxFocusDimension {
		return
	}
	p.Start.Walk(visit)
	p.Rate.Walk(visit)
	for _, b := range p.Boundaries {
		if b.Level.Valid() {
			b.Condition.Walk(visit)
		}
		for _, face := range b.Faces {
			b.Condition.Substitute(onFace(p, face)).Walk(visit)
		}
	}
}

// given reports whether a formula depends on space, and on nothing but the problem's inputs.
func given(p *problem.Problem, e model.Expr) bool {
	foreign := func(v model.Expr) bool { return v != p.Time.Var && !slices.Contains(p.Domain.Vars, v) }
	return e.Uses(spaceVars(p)...) && !slices.ContainsFunc(e.Vars(), foreign)
}

// findBumps lists, for each smooth narrow peak or front in the data, a formula E ≥ 0 that is below 1 on it and
// grows as the squared distance from it.
func (v *Survey) findBumps() {
	p := v.problem
	v.eachDatum(func(part model.Expr) {
		args := part.Args()
		if len(args) == 0 || !given(p, args[len(args)-1]) {
			return
		}
		switch e := args[len(args)-1]; part.Op() {
		case "exp":
			if values := scattered(p, e); floats.Min(values) < 0 && floats.Max(values) > 0 {
				v.addBump(square(formula.Mul(formula.Num(0.5), e)), narrow) // a logistic front, tanh(e/2)
			} else {
				v.addBump(formula.Neg(e), narrow)
			}
		case "tanh", "erf", "erfc", "atan", "cosh":
			v.addBump(square(e), narrow)
		case "/": // a peak 1/D, whose tails are long: E is D over its least value
			if values := scattered(p, e); floats.Min(values) > 0 && !transcendental(e) {
				if _, least := p.Domain.Peak(formula.Neg(At(p, e, p.Time.Low))); -least > agreement*median(values) {
					v.addBump(formula.Mul(formula.Num(-1/least), e), narrow*narrow)
				}
			}
		}
	})
}

func (v *Survey) addBump(e model.Expr, threshold float64) {
	if values := scattered(v.problem, e); len(v.bumps) < maxSheets && floats.Min(values) >= 0 && median(values) > threshold && !slices.Contains(v.bumps, e) {
		v.bumps = append(v.bumps, e)
	}
}

// transcendental reports a formula with a function inside that findBumps has seen already.
func transcendental(e model.Expr) (found bool) {
	e.Walk(func(part model.Expr) { found = found || part.Op() == "exp" || part.Op() == "cosh" })
	return found
}

// sharp reports whether an operation can make a narrow feature that has no bump's form.
func sharp(part model.Expr) bool {
	const highPower = 8
	if part.Op() == "^" {
		power, constant := part.Args()[1].Number()
		return !constant || math.Abs(power) >= highPower
	}
	return slices.Contains([]string{"<", "<=", ">", ">=", "and", "or", "min", "max", "sign", "floor", "table"}, part.Op())
}

// findSpots lists the parts of the data that stand out from their usual value in a small region only, such as a
// narrow top hat or a spike in a table. Each is that part's departure from the usual, with a peak of about 1.
func (v *Survey) findSpots() {
	p, seen := v.problem, map[model.Expr]bool{}
	v.eachDatum(func(part model.Expr) {
		if !sharp(part) || seen[part] || len(seen) == maxSheets || !given(p, part) {
			return
		}
		seen[part] = true
		values := scattered(p, part)
		usual := median(values)
		departure, peak := formula.Call("abs", formula.Sub(part, formula.Num(usual))), 0.0
		for _, t := range looks(p, part) {
			_, most := p.Domain.Peak(At(p, departure, t))
			peak = max(peak, most)
		}
		const small = 1.0 / 12 // of the domain
		floats.AddConst(-usual, values)
		if peak > 0 && peak < math.Inf(1) && floats.Norm(values, 1) < small*peak*float64(len(values)) {
			v.spots = append(v.spots, formula.Mul(formula.Num(1/peak), departure))
		}
	})
}

// looks returns the times at which to search a formula: some spread over the span, and one between any two jumps.
func looks(p *problem.Problem, e model.Expr) []float64 {
	if !e.Uses(p.Time.Var) {
		return []float64{p.Time.Low}
	}
	times := floats.Span(make([]float64, pacePoints), p.Time.Low, p.Time.High)
	for i := 1; i < min(len(p.Jumps), pacePoints); i++ {
		times = append(times, (p.Jumps[i-1]+p.Jumps[i])/2)
	}
	return times
}

// summit returns a formula that is 0 where a smooth level is greatest and 1 where it is zero, if that greatest
// value is a summit inside the box, and not merely its highest corner.
func summit(p *problem.Problem, level model.Expr) (e model.Expr, found bool) {
	uncut := p.Domain.Region
	uncut.Cuts = nil
	box, err := sampler.New(uncut)
	if err != nil || len(p.Space) > autoLiftDimension {
		return e, false
	}
	const flat = 1e-3 // of its largest slope
	centre, depth := box.Peak(level)
	for _, x := range spaceVars(p) {
		if slope := level.Diff(x); !(math.Abs(evaluate(p, slope, columns(centre), 0)[0]) <= flat*largest(scattered(p, slope))) {
			return e, false
		}
	}
	return formula.Sub(formula.Num(1), formula.Mul(formula.Num(1/depth), level)), depth > 0
}

// findHoles returns the squared distance from the centre of each hole that a smooth cut removes from the box.
// A solution around a hole goes as the logarithm of that.
func findHoles(p *problem.Problem) (holes []model.Expr) {
	for _, cut := range p.Domain.Cuts {
		if len(p.Space) > 1 && len(cut.Switches()) == 0 {
			if e, found := summit(p, cut); found {
				holes = append(holes, e)
			}
		}
	}
	return holes
}

// findIslands counts a small closed sheet as a bump: from a little way off, that is what it looks like.
func (v *Survey) findIslands() {
	if len(v.problem.Space) == 1 {
		return
	}
	for _, s := range slices.Concat(v.layers, v.interfaces) {
		for _, level := range []model.Expr{s.level, formula.Neg(s.level)} {
			if _, flat := level.Diff(level.Vars()[0]).Number(); flat || len(v.problem.Domain.Cuts) > 0 {
				continue
			} else if e, found := summit(v.problem, level); found {
				v.addBump(e, 4*narrow)
			}
		}
	}
}

// checkPeaksInU refuses an equation with a narrow peak in the unknown, such as a latent heat. The peak is then a thin
// front at a place that is not known beforehand, which points would step over.
func checkPeaksInU(p *problem.Problem) (err error) {
	const samples, leastWidth = 1024, 0.01
	low, high := p.Scales.Offset-p.Scales.Amplitude, p.Scales.Offset+p.Scales.Amplitude
	line, _ := sampler.New(sampler.Region{Low: []float64{low}, High: []float64{high}, Vars: []model.Expr{p.U}})
	if p.Linear || line == nil {
		return nil
	}
	centre := middleOf(p)
	centre[p.Time.Var] = formula.Num((p.Time.Low + p.Time.High) / 2)
	grid, values := floats.Span(make([]float64, samples), low, high), make([]float64, samples)
	visit := func(part model.Expr) {
		if err != nil || !part.Uses(p.U) || !sharp(part) && part.Op() != "exp" && part.Op() != "/" {
			return
		}
		part = part.Substitute(centre)
		program, foreign := formula.Compile([]model.Expr{p.U}, []model.Expr{part})
		if foreign != nil {
			return
		}
		program.Machine().Eval([][]float64{grid}, [][]float64{values})
		usual := median(values)
		if math.IsNaN(usual) {
			return
		}
		at, peak := line.Peak(formula.Call("abs", formula.Sub(part, formula.Num(usual))))
		floats.AddConst(-usual, values)
		const pole = 1e12 // such as 1/u at 0, which the solution does not reach
		alone := max(math.Abs(values[0]), math.Abs(values[samples-1])) < peak/2
		if alone && peak < pole*max(1, math.Abs(usual)) && floats.Norm(values, 1) < leastWidth*peak*samples && insideData(p, at[0]) {
			err = p.Document.Errorf("problem.equation", "it has a narrow peak near %s = %.4g, such as a latent heat; a sharp moving front is not supported. Spread the peak over at least %.2g in %[1]s",
				p.Unknown, at[0], 2*leastWidth*(high-low))
		}
	}
	p.Rate.Walk(visit)
	return err
}

// insideData reports a value that is not at the edge of the range that the solution is expected to take.
func insideData(p *problem.Problem, u float64) bool {
	const edge = 0.995
	return math.Abs(u-p.Scales.Offset) < edge*p.Scales.Amplitude
}

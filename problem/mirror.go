package problem

import (
	"fmt"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/geometry"
	"pinn/sampler"
)

// Mirror is a reflection, in the plane across the middle of an axis, that leaves a problem as it is.
type Mirror struct {
	Axis int
	// Signs has 1 for each unknown that is the same in the mirror, and −1 for each that turns its sign, as a velocity
	// across the plane does.
	Signs []float64
}

// Folded is the part of a problem on the high side of each of its mirrors. Each plane is a boundary of it. Its axes and its
// Domain are still the whole's.
type Folded struct {
	*Problem
	Mirrors []Mirror
	// Variations are those of a fit, on this part.
	Variations []Variation
}

// mostTurned is the number of unknowns, from the first on, that are tried with either sign.
const mostTurned = 6

// Fold returns the least part of the problem from which mirrors give the rest. It takes only symmetry that it can prove
// from the formulas, and that holds whatever the fitted constants are.
func (p *Problem) Fold() Folded {
	f := p.Unfolded()
	var match formula.Matcher
	for axis, a := range p.Space {
		for turned := 0; !a.Periodic && turned < 1<<min(len(p.Unknowns), mostTurned); turned++ {
			r := reflection{Folded: f, Mirror: Mirror{Axis: axis}, match: &match}
			for of := range p.Unknowns {
				r.Signs = append(r.Signs, float64(1-2*(turned>>of&1)))
			}
			if joins, ok := r.holds(); ok {
				f = r.fold(joins)
				break
			}
		}
	}
	return f
}

// Geometry describes the part.
func (f Folded) Geometry() geometry.Description {
	d := f.Problem.Geometry()
	d.Low = slices.Clone(d.Low)
	for _, m := range f.Mirrors {
		d.Low[m.Axis] = f.Space[m.Axis].Along(0.5)
	}
	return d
}

// Unfolded returns the whole problem, with no mirrors.
func (p *Problem) Unfolded() Folded {
	if p.Fit == nil {
		return Folded{Problem: p}
	}
	return Folded{Problem: p, Variations: p.Variations()}
}

// reflection tries one mirror on a problem.
type reflection struct {
	Folded
	Mirror
	match *formula.Matcher
}

// image returns a formula as the mirror shows it.
func (r reflection) image(e Expr) Expr {
	a, n := r.Space[r.Axis], r.Normal[r.Axis]
	with := map[Expr]Expr{a.Var: formula.Sub(formula.Num(a.Low+a.High), a.Var), n: formula.Neg(n)}
	for _, v := range e.Vars() {
		if d, ok := r.DerivativeOf(v); ok {
			sign := r.Signs[d.Of]
			for _, along := range d.Along {
				if along == a.Var {
					sign = -sign
				}
			}
			with[v] = formula.Mul(formula.Num(sign), v)
		}
	}
	return e.Substitute(with)
}

// sign returns the factor, 1 or −1, by which one formula's image differs from another; or else 0.
func (r reflection) sign(e, other Expr) float64 {
	switch image := r.image(e); {
	case r.match.Same(other, image):
		return 1
	case r.match.Same(formula.Neg(other), image):
		return -1
	}
	return 0
}

// marker returns a variable that keeps the terms of a sum apart.
func marker(i int) Expr { return formula.Var(fmt.Sprint("marker ", i)) }

// varied returns a formula with the part of each variation that belongs to it, so that one match covers them all.
func (r reflection) varied(e Expr, part func(Variation) Expr) Expr {
	for i, v := range r.Variations {
		e = formula.Add(e, formula.Mul(marker(1+i), part(v)))
	}
	return e
}

// holds reports whether the mirror leaves the problem as it is. If so, it returns the joins that turn their sign in it, and
// so vanish on its plane.
func (r reflection) holds() (joins []int, ok bool) {
	for of, u := range r.Unknowns {
		start := r.varied(u.Start, func(v Variation) Expr { return v.Starts[of] })
		if !r.match.Same(formula.Mul(formula.Num(r.Signs[of]), start), r.image(start)) {
			return nil, false
		}
	}
	for i, e := range r.Equations {
		whole := func(e Equation) Expr { return formula.Add(formula.Mul(marker(0), e.Stored), e.Rate) }
		if all := r.varied(whole(e), func(v Variation) Expr { return whole(v.Equations[i]) }); r.sign(all, all) == 0 {
			return nil, false
		}
	}
	for _, cut := range r.Domain.Cuts {
		if !slices.ContainsFunc(r.Domain.Cuts, func(other Expr) bool { return r.sign(cut, other) > 0 }) {
			return nil, false
		}
	}
	for i, b := range r.Boundaries {
		if !r.boundaryHolds(i, b) {
			return nil, false
		}
	}
	for i, j := range r.Joins {
		if !slices.Contains(j.Axes, r.Axis) {
			continue
		}
		across := r.across(r.varied(j.Formula, func(v Variation) Expr { return v.Joins[i] }))
		if sign := r.sign(across, across); sign == 0 {
			return nil, false
		} else if sign < 0 {
			joins = append(joins, i)
		}
	}
	return joins, true
}

// boundaryHolds reports that each part of a boundary has an image with the same conditions.
func (r reflection) boundaryHolds(i int, b Boundary) bool {
	hasImage := func(is func(Boundary) bool) bool {
		for k, other := range r.Boundaries {
			same := is(other) && len(other.Conditions) == len(b.Conditions)
			for c := 0; same && c < len(b.Conditions); c++ {
				same = r.sign(r.condition(i, c), r.condition(k, c)) != 0
			}
			if same {
				return true
			}
		}
		return false
	}
	if b.Level.Valid() {
		return hasImage(func(other Boundary) bool { return other.Level.Valid() && r.sign(b.Level, other.Level) > 0 })
	}
	return !slices.ContainsFunc(b.Faces, func(face sampler.Face) bool {
		face.High = face.High != (face.Axis == r.Axis)
		return !hasImage(func(other Boundary) bool { return slices.Contains(other.Faces, face) })
	})
}

func (r reflection) condition(boundary, i int) Expr {
	return r.varied(r.Boundaries[boundary].Conditions[i].Residual, func(v Variation) Expr { return v.Conditions[boundary][i] })
}

// across returns a join as it is across a plane like the mirror's.
func (r reflection) across(e Expr) Expr {
	with := map[Expr]Expr{}
	for _, n := range r.Normal {
		with[n] = zero
	}
	with[r.Normal[r.Axis]] = one
	return e.Substitute(with)
}

// fold returns the high half of the problem. Some joins are the conditions on its plane.
func (r reflection) fold(joins []int) Folded {
	half, a, face := *r.Problem, r.Space[r.Axis], sampler.Face{Axis: r.Axis}
	half.Unknowns, half.Boundaries = slices.Clone(r.Unknowns), slices.Clone(r.Boundaries)
	for of, sign := range r.Signs {
		half.Unknowns[of].Floats = half.Unknowns[of].Floats && sign > 0
	}
	for i, b := range half.Boundaries {
		half.Boundaries[i].Faces = slices.DeleteFunc(slices.Clone(b.Faces), func(f sampler.Face) bool { return f == face })
	}
	// Data may jump on the plane, so they are read a few roundings inside.
	inside := formula.Num(a.Along(0.5) + Gap*a.Size())
	onPlane := func(e Expr) Expr { return replace(r.across(e), a.Var, inside) }
	plane, variations := Boundary{Name: "the plane of symmetry across " + a.Name, Faces: []sampler.Face{face}}, slices.Clone(r.Variations)
	for _, j := range joins {
		plane.Conditions = append(plane.Conditions, Condition{Residual: onPlane(r.Joins[j].Formula)})
	}
	for i, v := range variations {
		var conditions []Expr
		for _, j := range joins {
			conditions = append(conditions, onPlane(v.Joins[j]))
		}
		variations[i].Conditions = append(slices.Clip(v.Conditions), conditions)
	}
	half.Boundaries = append(half.Boundaries, plane)
	return Folded{Problem: &half, Mirrors: append(slices.Clip(r.Mirrors), r.Mirror), Variations: variations}
}

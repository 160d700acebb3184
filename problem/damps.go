package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
)

// mildDrift is the largest Péclet number at which drift cannot pile up an error, or carry a narrow one far.
const mildDrift = 10

// findDamping decides whether the problem obeys a maximum principle with diffusion in charge, so that no error can be much
// larger than the residuals which cause it. That is known only of one unknown, and never along a parameter.
func (b *builder) findDamping() error {
	has := func(some kind) bool {
		return slices.ContainsFunc(b.Equations, func(e Equation) bool { return b.kinds.uses(e.Rate, some) })
	}
	b.MayShock = !b.Linear && !b.Steady && has(onSlope) && !has(onCurvature)
	e, u := b.Equations[0], b.Unknowns[0]
	r := b.responses(e.Rate, b.state)[0]
	if len(b.Unknowns) > 1 || len(b.Parameters) > 0 || r.diffusion == nil || slices.Min(r.diffusion) == 0 || b.feedback > 0 || b.MayBeSingular || b.viscosities != nil {
		return nil
	}
	for _, p := range b.parts {
		for _, c := range p.residuals {
			c = b.alongNormal(c)
			feedback := formula.Mul(formula.Num(-1), c.Diff(u.Value), c.Diff(b.outward(0)))
			if slices.ContainsFunc(b.roaming(b.atStart(p).points).eval(feedback), positive) {
				return nil
			}
		}
	}
	// Interval bounds say what a formula may hide, but not what that does to an unknown which has to pass through it.
	sharp := false
	formula.Add(e.Stored, e.Rate).Walk(func(part Expr) {
		sharp = sharp || !b.Linear && slices.ContainsFunc(part.Args(), func(a Expr) bool { return b.kinds.uses(a, onSolution) }) && part.TurnsSharply()
	})
	x := b.Space[0].Var
	forward := math.Copysign(1, floats.Sum(b.state.eval(e.Rate.Diff(b.Partial(0, x, x)))))
	growth := b.roaming(b.state).eval(formula.Mul(formula.Num(forward), b.flat(e.Rate).Diff(u.Value)))
	b.Damps = !sharp && !slices.ContainsFunc(growth, positive) && max(r.peclet(), b.responses(e.Rate, b.roaming(b.state))[0].peclet()) <= mildDrift
	return nil
}

// roaming returns some points with the first unknown at values far beyond those of its data, where sources may take it.
// One whose data are positive stays so.
func (b *builder) roaming(at points) points {
	const amplitudes = 3
	u := b.Unknowns[0]
	low, high := u.Offset-amplitudes*u.Amplitude, u.Offset+amplitudes*u.Amplitude
	if b.data[0].low > 0 {
		low = max(low, 0)
	}
	return at.with(u.Value, extent{low, high}.draw(0, at.n)...)
}

// Diffuses reports that errors fade with time, or that there is no time.
func (p *Problem) Diffuses() bool {
	hiddenRate := slices.ContainsFunc(p.Unknowns[len(p.Named()):], func(u Unknown) bool { return u.Evolves })
	return p.Steady || slices.Max(p.Diffusivity) > 0 && !hiddenRate
}

package problem

import (
	"math"
	"slices"

	"pinn/internal/formula"
)

// A short wave grows as it runs into a narrowing, as toward the middle of a sphere or the tip of a whip. In A·w″ + B·w′ its
// amplitude goes as exp(−½∫B/A), and so it does in a pair of equations of first order with A·w′ + B·w.

const (
	// The shortest wave that counts is the share shortestWave of a side.
	shortestWave = 1e-3
	// Above the Péclet number strongDrift, a narrow plume outlasts its journey.
	strongDrift = 200
	// A curved front may close in on a point, and grow by the factor converging for each coordinate beyond the first.
	converging = 4
	// The exponent is summed in focusSteps along each axis, and Focusing is at most mostFocusing.
	focusSteps, mostFocusing = 256, 1e4
)

// findFocusing finds whether short waves travel, and by how much the equations can amplify them as they do.
func (b *builder) findFocusing() error {
	b.Carries = !b.Diffuses() || !b.Steady && slices.ContainsFunc(b.Equations, func(e Equation) bool {
		return slices.ContainsFunc(b.responses(e.Rate, b.state), func(r response) bool { return r.diffusion != nil && r.peclet() > strongDrift })
	})
	if b.Focusing = 1; b.Diffuses() {
		return nil
	}
	if len(b.Unknowns) > 1 { // a lone unknown is only carried along
		b.Focusing = math.Pow(converging, float64(len(b.Space)-1))
	}
	for _, e := range b.Equations {
		for of, u := range b.Unknowns {
			for _, a := range b.Space {
				highest, lower := e.Rate.Diff(b.Partial(of, a.Var, a.Var)), e.Rate.Diff(b.Partial(of, a.Var))
				if highest.IsZero() {
					highest, lower = lower, e.Rate.Diff(u.Value)
				}
				if !highest.IsZero() && !lower.IsZero() && !e.Stored.Uses(u.Value) {
					b.Focusing = max(b.Focusing, min(mostFocusing, math.Exp(b.swing(b.flat(formula.Div(lower, highest)), a)/2)))
				}
			}
		}
	}
	return nil
}

// swing returns the range of a formula's integral along an axis, with all else as at one point. The steps shrink toward the ends.
func (b *builder) swing(e Expr, a Axis) float64 {
	place := func(step float64) float64 { return a.Along(1 / (1 + math.Pow(shortestWave, 2*step/focusSteps-1))) }
	places := make([]float64, focusSteps)
	for i := range places {
		places[i] = place(float64(i) + 0.5)
	}
	sum, reached := 0.0, noExtent.including(0)
	for i, v := range b.state.pick(slices.Repeat([]int{0}, focusSteps)...).with(a.Var, places...).eval(e) {
		if finite(v) {
			sum += v * (place(float64(i+1)) - place(float64(i)))
			reached = reached.including(sum)
		}
	}
	return reached.width()
}

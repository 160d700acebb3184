// Package problem reads a problem file and checks it: a list of unknowns, as many equations ∂ₜH = F, the domain, the
// start, the boundary conditions, and the scales that make it dimensionless. It knows nothing of networks.
//
// Whatever is of second order in time, or above second order in space, is reduced to that form by further unknowns.
package problem

import (
	"fmt"
	"math"

	"pinn/internal/config"
	"pinn/internal/formula"
	"pinn/sampler"
)

// Expr is a formula. Its zero value means that there is none.
type Expr = formula.Expr

// Problem is a system of equations on a domain, with a start and boundary conditions.
// It is not changed after loading, and is safe for concurrent use.
type Problem struct {
	Source   Source
	Document *config.Document

	// Unknowns are the user's, and then those that reduce the equations' order.
	Unknowns          []Unknown
	Space, Parameters []Axis
	// Time runs from 0 to 1 in a steady problem, in which no formula reads it.
	Time   Axis
	Steady bool
	// Domain spans Space and then Parameters, with the cuts.
	Domain *sampler.Domain
	// Backward marks a problem posed at its final time. Every formula and time here is
	// in the solver's time, which runs forward over the same range: see [Problem.Clock].
	Backward bool
	// Normal are variables: the components of the outward unit normal.
	Normal []Expr

	Equations  []Equation
	Boundaries []Boundary
	// Joins are continuous across any surface with the unit normal Normal: values, fluxes and slopes.
	Joins []Join
	// Linear reports that the equations and conditions are affine in the unknowns.
	Linear bool
	// Damps reports that the equation is known not to amplify errors, and to smooth them.
	// MayShock reports nonlinear equations of first order, whose solution can steepen until it jumps.
	// MayBeSingular reports a steady problem that may be nearly so, or some of whose members may.
	Damps, MayShock, MayBeSingular bool
	// Trapping is the Péclet number of a drift that may make it so, or zero.
	Trapping float64
	// Faintest is the least effect, as a share of the amplitudes, that an oscillation in the data has before the equations
	// amplify it. It is 1 if there is none, or they cannot.
	Faintest float64
	// Carries reports that fine detail travels far before it fades, and Focusing is the factor by which it can grow on the way.
	Carries  bool
	Focusing float64

	// Kinks are level sets that cross the domain, on which a start or its slope jumps or is singular.
	Kinks []Expr
	// Interfaces are the levels of fixed surfaces inside the domain on which an equation jumps.
	Interfaces []Expr
	// Breaks are the sorted times inside the span at which an equation or a condition
	// jumps or kinks. Jumps are those at which a value jumps.
	Breaks, Jumps []float64
	// Exempt is 1 in the close neighbourhood of a jump in the data, where no bound on the largest error is promised,
	// and 0 elsewhere. It reads the inputs and [Age]. Settling is for how long a sudden change is exempt.
	Exempt   Expr
	Settling float64

	// Diffusivity is typical of the fastest unknown along each space axis, and Rate is the fastest of the span's,
	// diffusion's, drift's and reaction's rates, in 1/time.
	Diffusivity []float64
	Rate        float64
	// Fit is nil without [fit]. Formulas hold the fitted constants as numbers.
	Fit *Fit
	// Outputs are the numbers that the file asks for.
	Outputs []Output

	statement *statement
	flows     map[flowKey]flow
	// feedback is the rate of growth from a boundary whose inflow rises with the unknown.
	feedback    float64
	viscosities []viscosity
	// builder made it, and can make its variations and balances. It is used under statement.reading.
	builder *builder
}

// Age is the variable for the time since the start, or since the last of [Problem.Jumps].
var Age = formula.Var("time since a jump")

// PerLength returns the variable for one over a length along a space axis.
func PerLength(axis int) Expr { return formula.Var(fmt.Sprint("per length ", axis)) }

// Unknown is one of the functions to be found.
type Unknown struct {
	Name string
	// Value and Gradient are variables: the unknown and its first space derivatives.
	Value    Expr
	Gradient []Expr
	// Evolves reports that an equation has its time derivative. Start is its value at the start if so,
	// and otherwise a first guess.
	Evolves bool
	Start   Expr
	// Exact may be absent. It influences nothing else.
	Exact Expr
	// Floats reports that nothing fixes its level, so that it is given a mean of zero.
	Floats bool
	// It is about Offset ± Amplitude, and Amplitude is positive.
	Offset, Amplitude float64
	// Borrows reports an unknown that may be zero, and whose Amplitude then says at what size it would matter.
	Borrows bool
}

// Derivative is an unknown, by its position, differentiated along some inputs, by their variables.
type Derivative struct {
	Of    int
	Along []Expr
}

// Equation is ∂ₜ Stored = Rate. Stored reads the inputs and the unknowns' values, and is zero in a constraint or a
// steady equation. Rate also reads their first and second space derivatives.
type Equation struct {
	Stored, Rate Expr
	// Outline is Rate with each derivative of a flux replaced by the flux times [PerLength]. It has the sizes of Rate's
	// terms, and stays bounded where a coefficient's derivative does not. It also peaks where a diffusivity dips.
	Outline Expr
	// With every unknown at its amplitude, Stored is about Capacity and the largest term of Rate about Size.
	Capacity, Size float64
}

// Join is a formula of the unknowns that takes one value on both sides of a surface. It need do so only where the
// normal has a component along one of Axes.
type Join struct {
	Formula Expr
	Axes    []int
	// equation is 1 more than the position of the equation whose flux it is, or zero.
	equation int
}

// Source is all that is needed to rebuild a problem with no other file.
type Source struct {
	Name, Text string
	Sets       []string
	Files      map[string][]byte
	// Values replace the guesses of fitted constants.
	Values map[string]float64
	// Spreads has for each fitted function a factor L of its coefficients' covariance L·Lᵀ, by rows.
	Spreads map[string][]float64
}

// Axis is one input of the solution.
type Axis struct {
	Name      string
	Var       Expr
	Low, High float64
	Periodic  bool
	// Rough marks a periodic axis across whose seam the start or its slope jumps.
	Rough bool
	// Log marks a positive parameter whose range spans a decade or more.
	Log bool
}

// Boundary is a part of the domain's edge with one list of conditions: either Faces or Level is set.
type Boundary struct {
	Name  string
	Faces []sampler.Face
	// Level is a cut, negative inside the domain.
	Level Expr
	// Conditions are zero on the boundary. They read the inputs, the unknowns, their space derivatives and Normal.
	Conditions []Condition
	// Rough reports that the start disagrees with a condition somewhere.
	Rough bool
}

// Condition is one equation on a boundary.
type Condition struct {
	Residual Expr
	// Value is present if the condition is that the unknown at position Of equals it.
	Value Expr
	Of    int
}

// Inputs returns the solution's inputs: Space, then Parameters, then Time unless the problem is steady.
func (p *Problem) Inputs() []Axis {
	if p.Steady {
		return p.fixedAxes()
	}
	return append(p.fixedAxes(), p.Time)
}

// Named returns the unknowns that the user named.
func (p *Problem) Named() []Unknown { return p.Unknowns[:p.statement.named] }

// Names returns their names.
func (p *Problem) Names() (names []string) {
	for _, u := range p.Named() {
		names = append(names, u.Name)
	}
	return names
}

// Partial returns the variable for a derivative of an unknown along some inputs.
func (p *Problem) Partial(of int, along ...Expr) Expr { return p.statement.partial(of, along...) }

// DerivativeOf says what a variable stands for, if it is an unknown or one of its derivatives.
func (p *Problem) DerivativeOf(v Expr) (Derivative, bool) { return p.statement.derivativeOf(v) }

// Span returns the length of the span of time.
func (p *Problem) Span() float64 { return p.Time.width() }

// fixedAxes returns the axes of Domain.
func (p *Problem) fixedAxes() []Axis {
	axes := make([]Axis, 0, len(p.Space)+len(p.Parameters)+1)
	return append(append(axes, p.Space...), p.Parameters...)
}

// Clock turns the user's time into the solver's, and the solver's into the user's.
func (p *Problem) Clock(t float64) float64 {
	if !p.Backward {
		return t
	}
	if t == p.Time.High { // rounding must not move an end out of the span
		return p.Time.Low
	}
	return p.Time.High - (t - p.Time.Low)
}

// Along returns the value a fraction of the way along an axis, in its logarithm if it is [Axis.Log].
func (a Axis) Along(fraction float64) float64 {
	if a.Log {
		return min(a.Low*math.Pow(a.High/a.Low, fraction), a.High)
	}
	return min(a.Low+fraction*(a.High-a.Low), a.High)
}

// Package problem reads a problem file and checks it: the equation solved for u_t, the
// domain, the start, the boundary conditions, and the scales that make it dimensionless.
// It knows nothing of networks.
package problem

import (
	"pinn/internal/config"
	"pinn/internal/formula"
	"pinn/sampler"
)

// Expr is a formula. Its zero value means that there is none.
type Expr = formula.Expr

// Problem is u_t = Rate on a domain, with a start and boundary conditions.
// It is not changed after loading, and is safe for concurrent use.
type Problem struct {
	Source   Source
	Document *config.Document

	Unknown           string
	Space, Parameters []Axis
	Time              Axis
	// Domain spans Space and then Parameters, with the cuts.
	Domain *sampler.Domain
	// Backward marks a problem posed at its final time. Every formula and time here is
	// in the solver's time, which runs forward over the same range: see [Problem.Clock].
	Backward bool

	// U, Gradient and Normal are variables: the unknown, its first space derivatives,
	// and the components of the outward unit normal.
	U                Expr
	Gradient, Normal []Expr
	// Sums are the second-order quantities that Rate reads.
	Sums []Sum
	// Rate is u_t, from the inputs, U, Gradient and the variables of Sums.
	Rate Expr
	// Linear reports that Rate and every boundary condition are affine in the unknown.
	Linear bool

	Start Expr
	// Exact may be absent. It influences nothing else.
	Exact Expr
	// Kinks are level sets that cross the domain, on which Start or its slope jumps or is singular.
	Kinks []Expr

	Boundaries []Boundary
	// Interfaces are the levels of fixed surfaces inside the domain on which Rate jumps, and Creases of those on
	// which only its slope does. A level may vanish on several sheets.
	Interfaces, Creases []Expr
	// Flux is the vector whose normal component is continuous across those, and across a periodic seam.
	Flux []Expr
	// Breaks are the sorted times inside the span at which Rate or a boundary condition
	// jumps or kinks. Jumps are those at which a value jumps.
	Breaks, Jumps []float64
	// Moving are the levels of Rate's switches that depend on both space and time.
	Moving []Expr

	Scales Scales
	// Fit is nil without [fit]. Formulas hold the fitted constants as numbers.
	Fit *Fit

	statement *statement
	flows     []flow // by boundary
}

// Source is all that is needed to rebuild a problem with no other file.
type Source struct {
	Name, Text string
	Sets       []string
	Files      map[string][]byte
	// Values replace the guesses of fitted constants.
	Values map[string]float64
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

// Sum defines Var as the sum of its terms.
type Sum struct {
	Var   Expr
	Terms []Term
}

// Term is Weight·∂I∂J u, with I <= J. Weight depends on space and parameters only.
type Term struct {
	I, J   int
	Weight Expr
}

// Boundary is a part of the domain's edge with one condition: either Faces or Level is set.
type Boundary struct {
	Name  string
	Faces []sampler.Face
	// Level is a cut, negative inside the domain.
	Level Expr
	// Condition is zero on the boundary. It reads the inputs, U, Gradient and Normal.
	Condition Expr
	// Value is present if the condition is u = Value.
	Value Expr
	// Rough reports that the start disagrees with the condition somewhere.
	Rough bool
}

// Scales are typical sizes, in the problem's own units.
type Scales struct {
	// The solution is about Offset ± Amplitude, and Amplitude is positive.
	Offset, Amplitude float64
	// Diffusivity is a typical ∂Rate/∂u_ii for each space axis, and Least is that of
	// the slowest material.
	Diffusivity, Least []float64
	// Rate is the fastest of the span's, diffusion's, drift's and reaction's rates, in 1/time.
	Rate float64
}

// Fit holds measurements and the constants to be found from them.
type Fit struct {
	Constants []Fitted
	// Points has a column for each of [Problem.Inputs], in the user's time.
	Points [][]float64
	Values []float64
	// Skipped counts the rows that had an empty value.
	Skipped int
}

// Fitted is a constant to be found. Min and Max are infinite where it is unbounded.
type Fitted struct {
	Name                   string
	Value, Guess, Min, Max float64
}

// Inputs returns the solution's inputs: Space, then Parameters, then Time.
func (p *Problem) Inputs() []Axis {
	return append(p.fixedAxes(), p.Time)
}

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

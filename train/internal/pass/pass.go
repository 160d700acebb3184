// Package pass holds what the two solvers share. A pass solves the whole span once, to some allowances, and says how
// wrong its answer is.
package pass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/solution"
	"pinn/tableau"
)

// Goal is what one pass aims at.
type Goal struct {
	// Scales has each unknown's standard deviation, and Ranges its largest value less its least, as far as they are known.
	Scales, Ranges []float64
	// RMS and Largest are the errors allowed, as shares of those. They are zero for a fixed budget of iterations.
	RMS, Largest float64
	// Spare, if above 1, is how much closer those are than the field needs, for the sake of the outputs.
	Spare float64
	// Guessed reports that no earlier answer has measured the scales. Relative makes them fall as an unknown decays, since
	// it may grow back. Persistent asks for the whole span, however large the error has become.
	Guessed, Relative, Persistent bool
	// Contrast asks for the difference from the guide. Effort, if positive, ends the pass after so many flops.
	Contrast bool
	Effort   float64
}

// Figures describe one unknown over an interval of time, in its own units.
type Figures struct {
	// Error is meant to lie above the RMS error, and Largest above the largest that is not exempt.
	Error, Largest            float64
	Mean, Variance, Low, High float64
	// Moved and MovedMost are the RMS and the largest difference from the guide, if the goal asked for them.
	Moved, MovedMost float64
}

// Piece is the solution over an interval of time.
type Piece struct {
	solution.Piece
	Notes
}

// Notes are what training knows of a piece.
type Notes struct {
	Figures []Figures
	Loss    float64
	// Growth is the fastest rate at which the equations amplify an error there.
	Growth float64
	// Limit says what kept the piece from its goal, if anything did.
	Limit Limit
	// Unsolved reports that Newton's method did not converge, and Deaf a goal too rough for some oscillation in the data.
	Unsolved, Deaf bool
	// Work is about how many flops it took.
	Work  float64
	Shape Shape
}

// Shape holds the sizes of one fully trained network, which the next piece and the next pass start from.
type Shape struct {
	Stages, Slabs, Width, Depth int
	Activation                  string
	// Oversampling is the number of rows for each parameter, and Gain the error for each unit of the root of the loss.
	Oversampling, Gain float64
}

// Lost reports that nothing is gained by going on from a piece, whose error is as large as the given scales.
func (p Piece) Lost(scales []float64, goal Goal) bool {
	const hopeless = 2
	for of, f := range p.Figures {
		if !(f.Error < math.Inf(1)) || !goal.Persistent && f.Error > hopeless*scales[of] && of < len(p.Problem.Named()) {
			return true
		}
	}
	return false
}

// Unjudged returns a piece that only stands in for a solution.
func Unjudged(t *model.Trial) Piece {
	patches, inf := 1, math.Inf(1)
	if t.Patches != nil {
		patches = len(t.Patches.Layout.Patches)
	}
	piece := Piece{Piece: solution.Piece{Trial: t, Companion: t, Factors: make([]float64, patches), Floors: slices.Repeat([]float64{inf}, patches*len(t.Lift))}}
	for _, u := range t.Problem.Unknowns {
		piece.Figures = append(piece.Figures, Figures{Error: inf, Largest: inf, Mean: u.Offset, Low: u.Offset, High: u.Offset})
	}
	return piece
}

// Reach returns the time up to which some pieces cover the span.
func Reach(p *problem.Problem, pieces []Piece) float64 {
	if len(pieces) == 0 {
		return p.Time.Low
	}
	return pieces[len(pieces)-1].End
}

// Place describes a point, and a time of the solver's.
func Place(p *problem.Problem, x []float64, t float64) string {
	const mostAxes = 12
	var parts []string
	for i, v := range append(slices.Clip(x), p.Clock(t))[:len(p.Inputs())] {
		if i < mostAxes || i == len(x) {
			parts = append(parts, fmt.Sprintf("%s = %.4g", p.Inputs()[i].Name, v))
		}
	}
	return strings.Join(parts, ", ")
}

// RoundingLevel is the relative error below which rounding may be what limits it.
const RoundingLevel = 1e-9

// Heard is the largest error, as a share of the range, at which an answer has followed every resonance.
const Heard = 0.02

// Limit is a cause of a miss, with its remedy. As an error it ends a pass early.
type Limit string

func (l Limit) Error() string { return string(l) }

// The causes that do not name a place.
const (
	Iterations Limit = "the iterations ran out; raise train.iterations, or leave it out"
	Time       Limit = "the time ran out; raise train.time_limit (--resume goes on), or loosen train.tolerance"
	Slabs      Limit = "the error in time is too large; raise method.slabs or the stages of method.tableau, or leave them out"
	Points     Limit = "the network fits its points but not the places between them; raise method.points, or leave it and method.resample out"
	Network    Limit = "the network is too small; raise network.width or network.depth, or leave them out"
	Patches    Limit = "the patches are too few; raise network.patches or network.width, or leave them out"
	Optimizer  Limit = `the optimiser has stalled; set train.optimizer = "lm", or loosen train.tolerance`
	Capacity   Limit = "a larger network no longer helps; loosen train.tolerance"
	Rounding   Limit = "rounding limits the accuracy; loosen train.tolerance"
	Sensitive  Limit = "closer answers do not agree, so the problem is close to one with no single solution; check for a resonance, a fold, or materials that differ over 1e15-fold"
	Trapped    Limit = "the drift leads away from every given value, so the least source changes the answer wholly; check its direction, and give a value where it flows in"
	Effort     Limit = "the check has had its share of the work"
	Growth     Limit = "the equation amplifies errors too much; loosen train.tolerance, or shorten domain.t"
)

// Whole returns the figures of one unknown over all of some pieces.
func Whole(pieces []Piece, unknown int) Figures {
	whole, span := Figures{Low: math.Inf(1), High: math.Inf(-1)}, pieces[len(pieces)-1].End-pieces[0].Begin
	for _, p := range pieces {
		f := p.Figures[unknown]
		whole.Mean, whole.Error = whole.Mean+p.Length()/span*f.Mean, math.Hypot(whole.Error, math.Sqrt(p.Length()/span)*f.Error)
		whole.Moved, whole.MovedMost = math.Hypot(whole.Moved, math.Sqrt(p.Length()/span)*f.Moved), max(whole.MovedMost, f.MovedMost)
		whole.Largest, whole.Low, whole.High = max(whole.Largest, f.Largest), min(whole.Low, f.Low), max(whole.High, f.High)
	}
	for _, p := range pieces {
		f := p.Figures[unknown]
		whole.Variance += p.Length() / span * (f.Variance + (f.Mean-whole.Mean)*(f.Mean-whole.Mean))
	}
	if math.IsNaN(whole.Error + whole.Largest + whole.Variance) {
		whole.Error, whole.Largest = math.Inf(1), math.Inf(1)
	}
	return whole
}

// ErrLost ends a pass whose last piece is [Piece.Lost].
var ErrLost = errors.New("the error is as large as the solution")

// Scales returns what an unknown's RMS error and its largest error are measured against: its standard deviation and its
// range. A constant is judged against its size. One that is zero, such as a velocity across a channel, borrows the size
// that the other unknowns give it, once it has been solved for to far below that.
func Scales(p *problem.Problem, of int, f Figures, tolerance float64) (deviation, span float64) {
	// A constant may vary by the share constant of its size, and nothing under the share rounding can be told from zero.
	const constant, rounding = 1e-10, 1e-13
	amplitude, size := p.Unknowns[of].Amplitude, math.Abs(f.Mean)
	naught := tolerance / 100
	if !p.Unknowns[of].Borrows { // its amplitude may be far too large
		naught = min(naught, rounding)
	}
	switch deviation = math.Sqrt(f.Variance); {
	case len(p.Unknowns) > 1 && deviation <= 2*f.Error+min(constant, naught)*amplitude && f.Error <= naught*amplitude:
		return max(size, amplitude), max(size, amplitude)
	case deviation+f.Error <= constant*size || deviation == 0:
		return cmp.Or(size, amplitude), cmp.Or(size, amplitude)
	}
	return deviation, max(f.High-f.Low, deviation)
}

// Unlimited is more iterations than any limit leaves.
const Unlimited = math.MaxInt / 2

// Monitor is told what a solver does.
type Monitor interface {
	// Iterated reports an iteration on the piece that ends at the given time.
	Iterated(end float64, shares loss.Shares)
	// Event reports a decision.
	Event(format string, args ...any)
	// Left returns the iterations and the seconds that are left.
	Left() (iterations int, seconds float64)
	// Reached offers the state at a point from which the pass can go on exactly as if it had not stopped.
	Reached(pieces []Piece, state func() ([]byte, error)) error
}

// Solver makes passes over one problem.
type Solver interface {
	// Pass solves the span to a goal. guide is an earlier answer, if there is one, and from the state that an unfinished
	// pass to the same goal offered. If the context ends, it returns the pieces so far and the context's error.
	Pass(ctx context.Context, goal Goal, guide []Piece, from []byte) ([]Piece, error)
	// Complete covers what some pieces leave of the span, as quickly as it can and with an honest estimate.
	Complete(ctx context.Context, goal Goal, pieces []Piece) ([]Piece, error)
	// Draft returns the piece in hand as it stands, or what stands in for it. It has no estimate.
	Draft() Piece
	// Quick reports that a rough pass costs little beside a close one.
	Quick() bool
	// First returns the sizes that a pass starts with, and Last those that made an answer.
	First(Goal) (Sizes, error)
	Last([]Piece) Sizes
}

// Sizes are the choices that a solver makes.
type Sizes struct {
	Patches, Width, Depth, Points, Windows int
	Activation                             string
	Tableau                                *tableau.Tableau
	// Edges are the ends of the slabs, from the start on.
	Edges []float64
}

// EqualParts returns the edges of n equal intervals.
func EqualParts(low, high float64, n int) []float64 {
	edges := floats.Span(make([]float64, n+1), low, high)
	edges[n] = high
	return edges
}

// After returns the first of some sorted times that is later than t, or else the fallback.
func After(times []float64, t, fallback float64) float64 {
	if i, _ := slices.BinarySearch(times, math.Nextafter(t, math.Inf(1))); i < len(times) {
		return times[i]
	}
	return fallback
}

// Before returns the last of some sorted times that is not later than t, or else the fallback.
func Before(times []float64, t, fallback float64) float64 {
	if i, _ := slices.BinarySearch(times, math.Nextafter(t, math.Inf(1))); i > 0 {
		return times[i-1]
	}
	return fallback
}

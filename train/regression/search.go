// Package regression finds the few constants of a costly model that best fit measurements, by Gauss-Newton
// on central differences, and says how well the measurements determine them.
package regression

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ErrInvalid is what a model returns for constants at which it has no solution.
var ErrInvalid = errors.New("no solution for these constants")

// Constant is one unknown. Min and Max may be infinite.
type Constant struct {
	Name            string
	Guess, Min, Max float64
}

// Search is a least-squares problem.
type Search struct {
	Constants []Constant
	Data      []float64
	// Model predicts the data. Accuracy returns how far off its predictions at the last step may be, and the
	// change in them that no longer matters.
	Model    func(values []float64) ([]float64, error)
	Accuracy func() (noise, precision float64)
	// Start holds the first values, which Steps steps have led to. Step is told of each point that the
	// search moves to, the first included.
	Start []float64
	Steps int
	Step  func(values []float64, steps int) error
}

// Answer is where a search ended.
type Answer struct {
	Values []float64
	// Stderr is infinite for a constant that the data do not determine.
	Stderr    []float64
	Residuals []float64
	// Slack bounds how far the predictions are, in RMS, from those of the exact least-squares answer.
	Slack     float64
	Converged bool
	Warnings  []string
}

const (
	mostSteps, mostHalvings = 40, 8
	// difference is the relative step of the central differences: large, because the model is not exact.
	difference = 0.02
	// A step changes a constant by at most the factor reach, until it is within nearZero of its guess's size.
	reach, nearZero = 5.0, 0.05
	// The search ends at a step of under settled standard errors that changes the predictions by under
	// settled times the precision.
	settled = 0.1
)

// Run searches. With an error it still returns the best answer so far.
func (s Search) Run() (Answer, error) {
	a := Answer{Values: s.Start, Stderr: slices.Repeat([]float64{math.Inf(1)}, len(s.Start))}
	var err error
	if a.Residuals, err = s.residuals(a.Values); err != nil {
		return a, err
	}
	for steps := s.Steps; ; steps++ {
		if err := s.Step(a.Values, steps); err != nil || steps >= mostSteps {
			return a, err
		}
		l, err := s.linearise(a.Values, a.Residuals)
		if err != nil {
			return a, err
		}
		a.Stderr, a.Warnings = l.errors()
		step, change := l.step()
		noise, precision := s.Accuracy()
		rows := math.Sqrt(float64(len(s.Data)))
		a.Slack = (change + max(leastSingular, l.blur)*l.scatter) / rows
		if change <= max(noise*rows*settled, settled*min(l.scatter, precision*rows)) {
			a.Converged = true
			return a, nil
		}
		// Within a standard error the sum of squares is too flat to judge a step by, and the linear model is good.
		trusted := change < l.scatter/2
		values, residuals, err := s.descend(a, step, trusted)
		if values == nil {
			a.Converged = err == nil && change <= max(l.scatter, noise*rows)
			return a, err
		}
		a.Values, a.Residuals = values, residuals
	}
}

func (s Search) residuals(values []float64) ([]float64, error) {
	predicted, err := s.Model(values)
	if err != nil {
		return nil, err
	}
	floats.Sub(predicted, s.Data)
	return predicted, nil
}

// size is the scale of constant i at the given value.
func (s Search) size(i int, value float64) float64 {
	c := s.Constants[i]
	if c.Guess != 0 {
		return max(math.Abs(value), nearZero*math.Abs(c.Guess))
	}
	return max(math.Abs(value), nearZero*min(1/nearZero, c.Max-c.Min))
}

// descend shortens the step until the sum of squares falls. It returns nil values if it never does.
func (s Search) descend(from Answer, step []float64, trusted bool) (values, residuals []float64, err error) {
	fraction := 1.0
	for i, v := range from.Values {
		size, most := s.size(i, v), (reach-1)*s.size(i, v)
		if step[i]*v < 0 && size == math.Abs(v) {
			most /= reach // toward zero, but not across it
		}
		fraction = min(fraction, most/math.Abs(step[i]))
	}
	for range mostHalvings {
		values = make([]float64, len(step))
		for i, c := range s.Constants {
			values[i] = min(max(from.Values[i]+fraction*step[i], c.Min), c.Max)
		}
		residuals, err = s.residuals(values)
		if err == nil && (trusted || floats.Norm(residuals, 2) < floats.Norm(from.Residuals, 2)) {
			return values, residuals, nil
		} else if err != nil && !errors.Is(err, ErrInvalid) {
			return nil, nil, err
		}
		fraction /= 2
	}
	return nil, nil, nil
}

// linearise differences the model about the values, on one side only where the other is out of bounds.
func (s Search) linearise(values, residuals []float64) (*linear, error) {
	l := &linear{Search: s, values: values, residuals: residuals, columns: mat.NewDense(len(residuals), len(values), nil)}
	for i, c := range s.Constants {
		ends, at := [2][]float64{residuals, residuals}, [2]float64{values[i], values[i]}
		h := difference * s.size(i, values[i])
		if c.Guess*values[i] > 0 && c.Min*c.Max > 0 { // it keeps its sign, and may be far below its guess
			h = difference * math.Abs(values[i])
		}
		for side, move := range []float64{-h, h} {
			moved := slices.Clone(values)
			if moved[i] = min(max(values[i]+move, c.Min), c.Max); moved[i] == values[i] {
				continue
			}
			if r, err := s.residuals(moved); err == nil {
				ends[side], at[side] = r, moved[i]
			} else if !errors.Is(err, ErrInvalid) {
				return nil, err
			}
		}
		l.add(i, floats.SubTo(make([]float64, len(residuals)), ends[1], ends[0]), at[1]-at[0])
	}
	l.scatter = floats.Norm(residuals, 2) / math.Sqrt(float64(max(1, len(residuals)-len(values))))
	return l, nil
}

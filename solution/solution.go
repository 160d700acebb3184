// Package solution is a trained function: evaluate it and its derivatives anywhere, save it, load it.
// It knows nothing of training.
package solution

import (
	"pinn/model"
	"pinn/problem"
)

// Solution is a function of the problem's inputs: space, then parameters, then time.
type Solution struct {
	Problem *problem.Problem
	// Pieces cover consecutive intervals of the solver's time, from its start.
	Pieces []*model.Trial
}

// Span returns the times that the solution covers. That is less than the problem's span only if
// training was interrupted.
func (s *Solution) Span() (low, high float64) {
	time, end := s.Problem.Time, s.Pieces[len(s.Pieces)-1].End
	switch {
	case end == time.High:
		return time.Low, time.High
	case s.Problem.Backward:
		return s.Problem.Clock(end), time.High
	}
	return time.Low, end
}

// At returns the solution at one point. For many points use an [Evaluator].
func (s *Solution) At(point ...float64) (float64, error) {
	e, err := s.Evaluator([]string{s.Problem.Unknown}, 1)
	if err != nil {
		return 0, err
	}
	defer e.Close()
	columns, out := make([][]float64, len(point)), []float64{0}
	for i := range point {
		columns[i] = point[i : i+1]
	}
	err = e.Eval(columns, [][]float64{out})
	return out[0], err
}

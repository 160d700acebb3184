package solution

import (
	"gonum.org/v1/gonum/floats"

	"pinn/sampler"
)

// exactPoints is how many low-discrepancy points measure the error against the exact solution.
const exactPoints = 4096

// RelativeL2 returns ‖u − exact‖/‖exact‖ over space and time, and at the solver's last time.
func (s *Solution) RelativeL2(threads int) (whole, final float64, err error) {
	e, err := s.Evaluator([]string{Error, Exact}, threads)
	if err != nil {
		return 0, 0, err
	}
	defer e.Close()
	p, end := s.Problem, s.Pieces[len(s.Pieces)-1].End
	at := p.Domain.Interior(sampler.Source{}, exactPoints, nil)
	measure := func(time func(fraction float64) float64) float64 {
		times, out := make([]float64, exactPoints), [][]float64{make([]float64, exactPoints), make([]float64, exactPoints)}
		for i, fraction := range at.Extra {
			times[i] = p.Clock(time(fraction))
		}
		if err == nil {
			err = e.Eval(append(at.X[:len(at.X):len(at.X)], times), out)
		}
		return floats.Norm(out[0], 2) / floats.Norm(out[1], 2)
	}
	whole = measure(func(fraction float64) float64 { return p.Time.Low + fraction*(end-p.Time.Low) })
	final = measure(func(float64) float64 { return end })
	return whole, final, err
}

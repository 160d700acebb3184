package patchwise

import (
	"math"
	"sort"

	"pinn/model"
	"pinn/train/internal/pass"
)

// contrast measures how far a finished slab is from the guide, at three of its times and at its own points, which lie
// wherever it has found detail.
func (s *Solver) contrast(piece *pass.Piece) error {
	if !s.goal.Contrast || len(s.guide) == 0 {
		return nil
	}
	times := []float64{1.0 / 3, 2.0 / 3, 1}
	if s.Problem.Steady {
		times = times[2:]
	}
	points, volumes := s.primal.probes(), s.primal.mesh.Interior.Weight
	own, err := s.sample(piece.Retime(piece.End, times), points)
	if err != nil {
		return err
	}
	exempt, share := s.exempt(piece.Trial, 1)(points.Columns), 1/s.volume()/float64(len(times))
	for level, fraction := range times {
		t := min(piece.Begin+fraction*piece.Length(), piece.End)
		old := s.guide[sort.Search(len(s.guide)-1, func(k int) bool { return t <= s.guide[k].End })].Trial
		other, err := s.sample(old.Retime(t, []float64{1}), model.Points{Columns: points.Columns})
		if err != nil {
			return err
		}
		for of, values := range other {
			f := &piece.Figures[of]
			for p, v := range values {
				d := math.Abs(own[of*len(times)+level][p] - v)
				if exempt != nil && exempt[p] != 0 {
					continue
				}
				// A pressure may be infinite at a corner. It does not evolve, and in a steady flow nothing need fix its level.
				if u := s.Problem.Unknowns[of]; u.Evolves || s.Problem.Steady && !u.Floats {
					f.MovedMost = max(f.MovedMost, d)
				}
				if p < len(volumes) {
					f.Moved = math.Hypot(f.Moved, math.Sqrt(share*volumes[p])*d)
				}
			}
		}
	}
	return nil
}

package patchwise

import (
	"math"
	"slices"

	"pinn/internal/geometry"
	"pinn/train/internal/pass"
)

// A slab that inherits too large an error cannot mend it, and the whole pass would have to be made again. It is cheaper to
// go back a slab or two, and solve those more closely.

const (
	// A pass retreats at most mostRetreats times, from errors up to mendable times too large.
	mostRetreats, mendable = 2, 4.0
	// A slab that is solved again gets the share closer of what the error calls for.
	closer = 0.4
)

// foothold is all that a pass needs to solve a slab again.
type foothold struct {
	state
	tree  *geometry.Tree
	slabs int
}

func (s state) clone() state {
	for _, list := range []*[]float64{&s.Scales, &s.Highest, &s.Peaks, &s.Spreads} {
		*list = slices.Clone(*list)
	}
	return s
}

func (s *Solver) foothold() foothold { return foothold{s.clone(), s.tree, len(s.done)} }

// retreat goes back, further each time, if a slab has too large an error somewhere. It is given the footholds of the slabs
// before, and returns how many of those it has undone.
func (s *Solver) retreat(behind []foothold, piece pass.Piece) (undone int) {
	over, retreats := sure*s.shares(piece)[1], s.Retreats+1
	if len(behind) == 0 || !s.calibrates() || retreats > mostRetreats || over <= 1 || over > mendable || piece.Limit != "" || s.Edges != nil {
		return 0
	}
	undone = min(retreats, len(behind))
	to := behind[len(behind)-undone]
	s.state, s.tree, s.done = to.state, to.tree, slices.Clip(s.done[:to.slabs])
	s.Retreats, s.Wary, s.WaryUntil = retreats, math.Pow(closer/over, float64(retreats)), piece.Begin
	s.rewind()
	return undone
}

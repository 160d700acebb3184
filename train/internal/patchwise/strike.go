package patchwise

import (
	"math"
	"slices"

	"pinn/internal/analysis"
	"pinn/internal/formula"
	"pinn/internal/geometry"
	"pinn/model"
)

// In a family, data may switch at a time that depends on a parameter. At the end of a slab the solution then kinks at the
// value that the switch has just struck. Nothing smooths along a parameter, so what a patch lost of that kink would stay
// for good. So patches are cut there.

// strike is the level of a switch that reads only the time and the parameter on one axis.
type strike struct {
	level model.Expr
	axis  int
}

// findStrikes lists them, and notes whether any switch reads the time and several parameters.
func (s *Solver) findStrikes() {
	p, d := s.Problem, s.Problem.Geometry()
	for _, b := range d.Boundaries {
		d.Data = append(d.Data, b.Data...)
	}
	parameters := p.Domain.Vars[len(p.Space):]
	for _, e := range d.Data {
		for _, at := range e.Switches() {
			vars := slices.DeleteFunc(at.Level.Vars(), func(v model.Expr) bool { return v == p.Time.Var })
			switch {
			case !at.Level.Uses(p.Time.Var) || !at.Level.Uses(parameters...):
			case len(vars) == 1 && at.Knots == nil && s.Patches == 0:
				s.strikes = append(s.strikes, strike{at.Level, slices.Index(p.Domain.Vars, vars[0])})
			default:
				s.strays = true
			}
		}
	}
}

// cutAtStrikes returns the tree cut where the switches strike at a time.
func (s *Solver) cutAtStrikes(time float64) *geometry.Tree {
	const mostEvaluations = 10_000
	tree, d := s.tree, s.Problem.Domain
	for _, k := range s.strikes {
		level, budget := k.level.Substitute(map[model.Expr]model.Expr{s.Problem.Time.Var: formula.Num(time)}), mostEvaluations
		for _, root := range analysis.Roots(level, d.Vars[k.axis], d.Low[k.axis], d.High[k.axis], &budget) {
			if d.Log[k.axis] {
				root = math.Log(root)
			}
			tree = tree.Edit(func(leaf *geometry.Tree) *geometry.Tree {
				if margin := thinnest * s.region.Box.Width(k.axis); leaf.Low[k.axis]+margin < root && root < leaf.High[k.axis]-margin {
					return leaf.Split(k.axis, root)
				}
				return leaf
			})
		}
	}
	return tree
}

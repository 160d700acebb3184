package patchwise

import (
	"context"
	"slices"

	"pinn/internal/geometry"
	"pinn/internal/kernel"
	"pinn/internal/lsq"
	"pinn/loss"
	"pinn/model"
	"pinn/tableau"
	"pinn/train/internal/pass"
)

// track is one discretisation that is carried through the span: the solution's, or its companion's.
type track struct {
	*Solver
	ctx    context.Context
	loss   *loss.Patched
	mesher geometry.Mesher

	mesh *geometry.Mesh
	// of is the tree that a companion's was made from.
	of    *geometry.Tree
	modes *model.Modes
	// trial is the slab being solved, with an output for each node of the tableau, and previous the finished one before it.
	trial, previous *model.Trial
	// starts has each unknown at the start of the slab, at the interior points, and start those values on the patches.
	starts [][]float64
	start  *model.Patches
	ends   model.Runner
	last   [][]float64

	jacobian *loss.Jacobian
	factor   *lsq.Factor
	shifted  lsq.Shifted
	arena    lsq.Arena
	// factored is the length of the slab that the factor was made for, or zero if there is none.
	factored float64

	rows, scratch []float64
	shares        loss.Shares
	// remaining is the size of the step that a solve has left, and locally how much a change on one patch counts in that.
	remaining, locally float64
	// doubt is the size of the error that the last linear solve may have left.
	doubt float64
	// unstored is what the last solve has failed to store.
	unstored float64
}

// The solution gets its goal as viscosity, if it needs any, and its companion moreViscous times that.
const moreViscous = 4.0

func (s *Solver) newTrack(t *tableau.Tableau, viscous float64) *track {
	return &track{Solver: s, loss: loss.NewPatched(s.Problem.Viscous(viscous*min(s.goal.RMS, s.goal.Largest)), t, s.Frame.Holds, s.Team),
		mesher: geometry.Mesher{Team: s.Team, Order: s.order}, ends: model.Runner{Query: model.Values(s.Problem, 1), Team: s.Team}}
}

// order returns the Gauss points along an axis for a degree. The fewer the axes, the more it takes to have more rows than units.
func (s *Solver) order(degree int) int {
	return degree + max(1, 5-2*s.axes(), 4-s.axes())
}

// use changes the mesh, unless that is too large.
func (t *track) use(tree *geometry.Tree) error {
	if t.mesh != nil && t.mesh.Tree == tree {
		return nil
	}
	if tree.Patches() > MostPatches {
		return tooLarge
	}
	t.mesh = t.mesher.Mesh(tree)
	t.loss.Use(t.mesh)
	t.trial = t.newTrial(t.mesh.Layout, t.loss.Nodes())
	t.modes, t.starts, t.factored = model.NewModes(t.mesh, t.trial.Patches, t.Team, t.modes), nil, 0
	t.loss.Bind(t.trial, nil)
	// On a line a coupled factor costs less than the solves that it saves, unless it has several unknowns and must be made
	// again and again. Even then only diffusion makes uncoupled stages safe.
	p := t.Problem
	onLine := t.axes() == 1 && (len(p.Unknowns) == 1 || p.Linear || !p.Diffuses())
	return t.plan(t.loss.Stages == nil || len(t.loss.Nodes()) == 1 || onLine)
}

// plan orders the factor, with the stages coupled or not.
func (t *track) plan(coupled bool) error {
	t.jacobian, t.factored = t.loss.NewJacobian(coupled), 0
	t.factor = t.jacobian.A.Plan()
	const mostRate = 5e10 // flops a second on each thread
	_, seconds := t.Monitor.Left()
	switch {
	case t.factor.Bytes+t.loss.Bytes(t.jacobian) > MostBytes:
		return tooLarge
	case t.goal.Effort > 0 && t.factor.Flops > t.goal.Effort:
		return pass.Effort
	case t.factor.Flops > max(seconds, 1)*mostRate*float64(t.Team.Size()):
		return pass.Time
	}
	return nil
}

func (s *Solver) newTrial(layout *geometry.Layout, nodes []float64) *model.Trial {
	return &model.Trial{Problem: s.Problem, Lift: s.lift, Factor: s.ones, Nodes: nodes,
		Patches: model.NewPatches(layout, s.walls, s.Width, len(nodes)*len(s.lift))}
}

// interior returns the interior points, with their patches if those are a trial function's too.
func (t *track) interior(of *model.Trial) model.Points {
	points := loss.SitePoints(&t.mesh.Interior)[0]
	if of.Patches == nil || of.Patches.Layout != t.mesh.Layout {
		points.Patch = nil
	}
	return points
}

// project sets networks to fit values at the interior points, by unknown and then by time, less the lift. It spoils them.
func (t *track) project(to *model.Patches, values [][]float64, times []float64) error {
	for k, time := range times {
		lifts := make([][]float64, len(t.lift))
		if slices.ContainsFunc(t.lift, func(e model.Expr) bool { return len(e.Args()) > 0 || e.Name() != "" }) {
			var err error
			if lifts, err = t.Problem.Evaluate(t.lift, t.mesh.Interior.X, []float64{time}); err != nil {
				return err
			}
		}
		for of, lift := range t.lift {
			row := values[of*len(times)+k]
			if level, constant := lift.Number(); constant {
				kernel.Shift(row, row, -level)
			} else {
				kernel.Sub(row, row, lifts[of])
			}
		}
	}
	t.modes.Project(to, values)
	return nil
}

// findStart evaluates the start of the slab at the interior points, and fits it.
func (t *track) findStart(begin float64) (err error) {
	if t.previous != nil {
		t.starts, err = t.ends.Run(t.previous, nil, t.interior(t.previous))
	} else {
		t.starts, err = t.Problem.Evaluate(t.startFormulas(), t.mesh.Interior.X, []float64{begin})
	}
	if err != nil {
		return err
	}
	if p := t.previous; p != nil && p.Patches != nil && p.Patches.Layout == t.mesh.Layout {
		t.start = p.Retime(p.End, []float64{1}).Patches
		return nil
	}
	values := make([][]float64, len(t.starts))
	for of := range values {
		values[of] = slices.Clone(t.starts[of])
	}
	t.start = model.NewPatches(t.mesh.Layout, t.walls, t.Width, len(t.lift))
	return t.project(t.start, values, []float64{begin})
}

func (s *Solver) startFormulas() (starts []model.Expr) {
	for _, u := range s.Problem.Unknowns {
		starts = append(starts, u.Start)
	}
	return starts
}

// held returns the function that stays at the start of the slab, as the patches have fitted that.
func (t *track) held(begin, end float64) *model.Trial {
	return &model.Trial{Problem: t.Problem, Begin: begin, End: end, Lift: t.lift, Factor: t.ones, Nodes: []float64{1}, Patches: t.start}
}

// open begins a slab. The first guess is a function that covers it, or else its start at every node.
func (t *track) open(begin, end float64, guess *model.Trial) (err error) {
	if t.starts == nil {
		if err = t.findStart(begin); err != nil {
			return err
		}
	}
	t.trial = t.held(begin, end).Retime(end, t.loss.Nodes())
	t.loss.Bind(t.trial, t.starts)
	if guess == nil || t.Problem.Linear {
		return nil
	}
	guess = guess.Retime(end, t.trial.Nodes)
	if guess.Patches.Layout == t.mesh.Layout {
		copy(t.trial.Patches.Weights, guess.Patches.Weights)
		return nil
	}
	values, err := t.sample(guess, t.interior(guess))
	if err != nil {
		return err
	}
	times := slices.Clone(t.trial.Nodes)
	for i, node := range times {
		times[i] = begin + node*(end-begin)
	}
	return t.project(t.trial.Patches, values, times)
}

// sigma returns the rate that stands for the time derivative in the slab.
func (t *track) sigma() float64 {
	if t.Problem.Steady {
		return 0
	}
	return float64(len(t.trial.Nodes)) / t.trial.Length()
}

// finished returns the slab as a function of time: the polynomial through its start and its nodes. An unknown that has
// no start, or that may have jumped, takes its value there from the nodes alone. So do all after a jump under a tableau
// that would never damp it.
func (t *track) finished(restarts bool) *model.Trial {
	if t.Problem.Steady || slices.Contains(t.trial.Nodes, 0) {
		return t.trial.Clone()
	}
	whole := t.trial.Retime(t.trial.End, append([]float64{0}, t.trial.Nodes...))
	if restarts && t.Tableau != nil && t.Tableau.Extrapolates() && (t.previous != nil || t.startsRoughly()) {
		return whole
	}
	for patch := range t.mesh.Leaves {
		for of, u := range t.Problem.Unknowns {
			if u.Evolves || t.previous != nil && !restarts {
				copy(whole.Patches.Layer(patch).Row(of), t.start.Layer(patch).Row(of))
			}
		}
	}
	return whole
}

// advance makes a finished slab the start of the next.
func (t *track) advance(finished *model.Trial) { t.previous, t.starts = finished, nil }

package train

import (
	"cmp"
	"errors"
	"math"

	"pinn/internal/geometry"
	"pinn/internal/team"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
	"pinn/tableau"
	"pinn/train/internal/onenet"
	"pinn/train/internal/pass"
	"pinn/train/internal/patchwise"
)

// newSolver returns the solver that the settings call for, and writes how it imposes the conditions into the run's.
func (r *run) newSolver(given Settings, t *team.Team) (pass.Solver, error) {
	p, s := r.problem, r.settings
	edges, err := slabEdges(p, s.Method.Slabs)
	if err != nil {
		return nil, err
	}
	if patches, err := usePatches(p, given, s); err != nil {
		return nil, err
	} else if patches {
		if onePatch(p, given.Network) && given.Method.Sampler == "" {
			r.settings.Network.Patches = max(1, given.Network.Patches)
		}
		return r.onPatches(edges, t)
	}
	return r.oneNetwork(edges, t)
}

func (r *run) onPatches(edges []float64, t *team.Team) (pass.Solver, error) {
	p, s := r.problem, &r.settings
	part := p.Unfolded
	if s.Network.Patches == 0 && s.Method.Boundary != BuiltIn {
		part = p.Fold
	}
	folded := part()
	region := geometry.New(folded.Geometry())
	root, err := region.Root(0, patchwise.MostPatches)
	if errors.Is(err, geometry.ErrTooIntricate) || root.Patches() > cmp.Or(s.Network.Patches, math.MaxInt) {
		key, limit := "domain", patchwise.MostPatches
		if err == nil {
			key, limit = "network.patches", s.Network.Patches
		}
		return nil, p.Document.Errorf(key, "following the shapes and the switches in the formulas takes more than the limit of %d patches; simplify them, or allow more", limit)
	}
	if most := model.UnitCount(len(p.Domain.Vars), geometry.MaxDegree); s.Network.Width > most {
		return nil, p.Document.Errorf("network.width", "a patch has at most %d units here; lower it, and raise network.patches", most)
	}
	if name := unseenBoundary(p, root, t); name != "" {
		// It may lie wholly in a mirror.
		if whole, err := geometry.New(p.Geometry()).Root(0, patchwise.MostPatches<<len(folded.Mirrors)); err == nil {
			name = unseenBoundary(p, whole, t)
		}
		if name != "" {
			return nil, p.Document.Errorf("domain.where", "the boundary %s is too small to find, at under about 1e-5 of the domain's size; enlarge it, or shrink the domain", name)
		}
	}
	if p.Fit != nil { // the sensitivities need a row for every condition
		s.Method.Boundary = cmp.Or(s.Method.Boundary, Penalty)
	}
	frame, err := chooseFrame(p, s, true, root.Curved())
	if err != nil {
		return nil, err
	}
	s.Method.Sampler, s.Method.Resample = Gauss, Never
	return patchwise.New(patchwise.Config{Frame: frame, Tableau: s.Method.Tableau.Tableau, Edges: edges,
		Patches: s.Network.Patches, Width: s.Network.Width, Team: t, Monitor: r}, folded, region, root)
}

// unseenBoundary returns the name of a cut that has no edge on a tree, if there is one.
func unseenBoundary(p *problem.Problem, root *geometry.Tree, t *team.Team) string {
	if p.Domain.Cuts == nil {
		return ""
	}
	mesh := (&geometry.Mesher{Team: t, Order: func(int) int { return 2 }}).Mesh(root)
	for i, b := range p.Boundaries {
		if b.Level.Valid() && len(mesh.Boundaries[i].Sites) == 0 {
			return b.Name
		}
	}
	return ""
}

func (r *run) oneNetwork(edges []float64, t *team.Team) (pass.Solver, error) {
	p, m, n := r.problem, &r.settings.Method, r.settings.Network
	frame, err := chooseFrame(p, &r.settings, false, false)
	if err != nil {
		return nil, err
	}
	c := onenet.Config{Problem: p, Frame: frame, Rows: loss.Builder.RungeKutta, Staged: n.Time == Stages, Tableau: m.Tableau.Tableau, Edges: edges,
		Windows: m.Windows, Points: m.Points, Adaptive: m.Sampler == Adaptive, Even: m.Sampler == Uniform || m.Sampler == Sobol, Resample: int(m.Resample),
		H1: m.Initial == H1, StartWeight: m.ICWeight, Width: n.Width, Depth: n.Depth, Activation: n.Activation,
		Optimizer: map[string]onenet.Optimizer{LM: onenet.LM, LBFGS: onenet.LBFGS, Adam: onenet.Adam}[r.settings.Train.Optimizer],
		Rate:      r.settings.Train.LearningRate, Cosine: r.settings.Train.Schedule == Cosine, Seed: uint64(r.settings.Train.Seed), Team: t, Monitor: r}
	switch extend := m.QAux == Extend; {
	case p.Steady: // every residual is then the equation itself
	case m.Residual == Interpolant:
		c.Rows = func(b loss.Builder, t *tableau.Tableau, points int) loss.Term {
			return b.Interpolant(t, extend, points)
		}
	case m.Residual == Continuous:
		c.Rows, c.Continuous = func(b loss.Builder, _ *tableau.Tableau, points int) loss.Term { return b.Continuous(points) }, true
	}
	if m.Sampler = cmp.Or(m.Sampler, Sobol); m.Sampler == Uniform {
		c.Kind = sampler.Uniform
	}
	if m.Initial == L2 || m.Initial == H1 {
		m.ICWeight = cmp.Or(m.ICWeight, c.PenaltyWeight())
	}
	return onenet.New(c), nil
}

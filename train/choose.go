package train

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"pinn/internal/formula"
	"pinn/internal/input"
	"pinn/internal/kernel"
	"pinn/problem"
	"pinn/train/survey"
)

const (
	defaultTolerance = 1e-4
	defaultTimeLimit = 600 // seconds
	defaultRate      = 3e-3

	// Limits, far above what two cores can train.
	maxWidth, maxDepth = 4096, 64
	maxSlabs           = 100_000
	maxPoints          = 10_000_000
)

// resolve checks the settings against each other and fills in those that stay the same for the whole run.
// Sizes that are not set stay zero.
func resolve(p *problem.Problem, s Settings) (Settings, error) {
	if err := checkValues(p, s); err != nil {
		return s, err
	}
	m, n, t := &s.Method, &s.Network, &s.Train
	m.Residual, t.Optimizer = cmp.Or(m.Residual, RK), cmp.Or(t.Optimizer, LM)

	// Some keys exist only with time as an input, and ask for it.
	needsInput := ""
	switch {
	case m.Residual != RK:
		needsInput = "method.residual"
	case m.Initial == L2 || m.Initial == H1:
		needsInput = "method.initial"
	case m.Windows > 0:
		needsInput = "method.windows"
	}
	if n.Time == "" {
		n.Time = Input
		if needsInput == "" && (t.Optimizer == LM || m.Initial == Data) {
			n.Time = Stages
		}
	}
	switch {
	case n.Time == Stages && needsInput != "":
		return s, p.Document.Errorf(needsInput, `this needs time as an input, but network.time is "stages"; set network.time = "input"`)
	case n.Time == Input && m.Initial == Data:
		return s, p.Document.Errorf("method.initial", `"data" needs network.time = "stages" and the rk residual; with time as an input use "l2"`)
	case t.Optimizer == LBFGS && m.Resample > 0:
		return s, p.Document.Errorf("method.resample", "lbfgs needs fixed points; set method.resample = 0, or choose another train.optimizer")
	case m.Residual == Interpolant && m.Tableau.Tableau != nil && len(slices.Compact(slices.Sorted(slices.Values(m.Tableau.C)))) < 2 && m.QAux != Extend:
		return s, p.Document.Errorf("method.tableau", `one stage time gives the interpolant no slope; use more stages, or method.q_aux = "extend"`)
	case m.Windows > 0 && !m.Slabs.IsZero() && m.Windows > max(m.Slabs.Count, len(m.Slabs.Ends)):
		return s, p.Document.Errorf("method.windows", "there are more windows than slabs; lower it, or raise method.slabs")
	}

	if m.Residual == Interpolant {
		m.QAux = cmp.Or(m.QAux, Same)
	}
	if t.Optimizer == LBFGS {
		m.Resample = Never
	}
	m.Resample = cmp.Or(m.Resample, 1)
	if t.Optimizer == Adam {
		t.LearningRate, t.Schedule = cmp.Or(t.LearningRate, defaultRate), cmp.Or(t.Schedule, Cosine)
	}
	if t.Tolerance > 0 || t.Iterations == 0 {
		t.Tolerance, t.TimeLimit = cmp.Or(t.Tolerance, defaultTolerance), cmp.Or(t.TimeLimit, defaultTimeLimit)
	}
	return s, nil
}

// checkValues refuses a value that is wrong whatever the others are.
func checkValues(p *problem.Problem, s Settings) error {
	m, n, t := s.Method, s.Network, s.Train
	for _, key := range []struct {
		name, value string
		known       []string
	}{
		{"method.residual", m.Residual, []string{RK, Interpolant, Continuous}},
		{"method.q_aux", m.QAux, []string{Same, Extend}},
		{"method.sampler", m.Sampler, []string{Uniform, Sobol, Adaptive}},
		{"method.initial", m.Initial, []string{BuiltIn, L2, H1, Data}},
		{"method.boundary", m.Boundary, []string{BuiltIn, Penalty}},
		{"network.activation", n.Activation, kernel.ActivationNames()},
		{"network.time", n.Time, []string{Input, Stages}},
		{"train.optimizer", t.Optimizer, []string{LM, Adam, LBFGS}},
		{"train.schedule", t.Schedule, []string{Cosine, Constant}},
	} {
		if key.value != "" && !slices.Contains(key.known, key.value) {
			return p.Document.Errorf(key.name, "unknown value %q; choose one of %s%s",
				key.value, strings.Join(key.known, ", "), input.Suggest(key.value, key.known))
		}
	}
	for _, key := range []struct {
		name         string
		value, limit float64
	}{
		{"method.slabs", float64(m.Slabs.Count + len(m.Slabs.Ends)), maxSlabs},
		{"method.points", float64(m.Points), maxPoints},
		{"method.windows", float64(m.Windows), maxSlabs},
		{"method.ic_weight", m.ICWeight, math.MaxFloat64},
		{"network.width", float64(n.Width), maxWidth},
		{"network.depth", float64(n.Depth), maxDepth},
		{"train.learning_rate", t.LearningRate, math.MaxFloat64},
		{"train.iterations", float64(t.Iterations), math.MaxInt64},
		{"train.tolerance", t.Tolerance, 1},
		{"train.time_limit", t.TimeLimit, math.MaxFloat64},
	} {
		if !(key.value >= 0 && key.value <= key.limit) {
			return p.Document.Errorf(key.name, "%.10g is out of range; give a positive value up to the limit of %.10g", key.value, key.limit)
		}
	}
	return nil
}

// chooseConditions surveys the problem, and settles how its boundaries and its start are imposed.
func (r *run) chooseConditions() (err error) {
	p, m := r.problem, r.settings.Method
	if r.survey, err = survey.New(p, map[string]survey.Walls{BuiltIn: survey.Insist, Penalty: survey.Nowhere}[m.Boundary]); err != nil {
		return err
	}
	v, fallback := r.survey, Data
	if r.boundary = Penalty; v.BuiltIn() {
		r.boundary = BuiltIn
	} else if m.Boundary == BuiltIn {
		return p.Document.Errorf("method.boundary", `the boundary values cannot be built in: %s; use "penalty" or "auto"`, v.Obstacle)
	}
	if r.settings.Network.Time == Input {
		fallback = L2
	}
	jumps := slices.ContainsFunc(p.Start.Switches(), func(s formula.Switch) bool { return s.Jump })
	obstacle := ""
	switch r.initial = m.Initial; {
	case r.initial == "" && v.Rough:
		r.initial = fallback
	case r.initial == "":
		r.initial = BuiltIn
	case v.Kinked && (r.initial == BuiltIn || r.initial == H1 && jumps):
		obstacle = "the start has a kink or a jump"
	case v.Torn && (r.initial == BuiltIn || r.initial == H1):
		obstacle = "the start disagrees with the boundary values"
	case r.initial == H1 && !slices.ContainsFunc(p.Boundaries, func(b problem.Boundary) bool { return b.Value.Valid() }):
		obstacle = "no boundary gives a value, so the level of " + p.Unknown + " would be free"
	}
	if obstacle != "" {
		return p.Document.Errorf("method.initial", `%q would be wrong: %s; use %q or "auto"`, r.initial, obstacle, fallback)
	}
	return nil
}

// Choose checks the settings, and returns every value that training would start with.
func Choose(p *problem.Problem, s Settings) (Settings, error) {
	r, err := newRun(p, s, nil)
	if err != nil {
		return s, err
	}
	if err := r.open(); err != nil {
		return s, err
	}
	return r.inUse([]piece{r.Work.Piece}), nil
}

package train

import (
	"math"
	"math/rand/v2"

	"pinn/internal/formula"
	"pinn/internal/kernel"
	"pinn/loss"
	"pinn/model"
	"pinn/sampler"
	"pinn/tableau"
	"pinn/train/survey"
)

// tableau returns the given tableau, or else Radau IIA: it damps what it cannot resolve.
func (r *run) tableau(stages int) *tableau.Tableau {
	if given := r.settings.Method.Tableau.Tableau; given != nil {
		return given
	}
	return tableau.Radau(stages)
}

// interval describes a piece's time to the survey.
func (r *run) interval(w *piece) survey.Interval {
	age, _ := r.schedule.age(w.Begin)
	return survey.Interval{Begin: w.Begin, End: w.End, Age: age, Stages: w.Stages}
}

// frame returns a piece's trial function without its inputs and network.
func (r *run) frame(w *piece) *model.Trial {
	p, staged := r.problem, r.settings.Network.Time == Stages
	t := &model.Trial{Problem: p, Begin: w.Begin, End: w.End}
	builtIn := len(r.Done) == 0 && r.initial == BuiltIn
	if len(r.Done) > 0 {
		t.Previous = r.Done[len(r.Done)-1].Trial
	}
	t.FromStart = builtIn || staged && t.Previous != nil && !r.schedule.restarts(w.Begin)
	t.Lift, t.Factor = r.survey.Frame(r.interval(w), builtIn)
	if staged {
		t.Nodes = loss.Nodes(r.tableau(w.Stages), t.FromStart)
	} else if builtIn {
		t.Factor = formula.Mul(t.Factor, formula.Num(1/t.Length()), formula.Sub(p.Time.Var, formula.Num(t.Begin)))
	}
	return t
}

// inputs returns what a network that is not placed reads: the coordinates and parameters, time if it is an
// input, and the survey's features.
func (r *run) inputs(w *piece) (inputs []model.Expr) {
	axes, staged := r.problem.Inputs(), r.settings.Network.Time == Stages
	if axes[len(axes)-1].Low, axes[len(axes)-1].High = w.Begin, w.End; staged {
		axes = axes[:len(axes)-1]
	}
	for _, axis := range axes {
		inputs = append(inputs, model.Scaled(axis))
	}
	return append(inputs, r.survey.Features(r.interval(w), staged)...)
}

const (
	// quietOutput shrinks a new network's last layer under lm, so that training starts near the lift.
	quietOutput = 0.1
	// gentleInput is the deviation of a unit's input, in a single layer in many dimensions. Nearly linear units
	// find the few directions that matter; steep ones never do.
	gentleInput = 0.3
)

func (r *run) newNetwork(w *piece, inputs, outputs int) *model.Network {
	activation, _ := kernel.ParseActivation(w.Activation)
	net := model.NewNetwork(w.sizes(inputs, outputs), activation, rand.New(rand.NewPCG(uint64(r.settings.Train.Seed), uint64(r.Iteration))))
	if r.settings.Train.Optimizer == LM {
		kernel.Scale(net.Output().Data, net.Output().Data, quietOutput)
	}
	for j := 0; w.Depth == 1 && len(r.problem.Space) > lowDimension && j < w.Width; j++ {
		row := net.Layer(0).Row(j)[:inputs]
		kernel.Scale(row, row, gentleInput*math.Sqrt(float64(inputs+w.Width)/float64(2*inputs)))
	}
	return net
}

// build gives a piece a trial function of its shape, which takes over what the guide has learnt. The guide
// is the piece as it was, the piece before it, or nil.
func (r *run) build(w *piece, guide *piece) error {
	t := r.frame(w)
	outputs := max(1, len(t.Nodes))
	if r.placed {
		const finestPlacing = 1e-10 // of the amplitude; closer units only add rounding
		within := max(r.target(w)*w.Coarseness, finestPlacing*r.problem.Scales.Amplitude)
		if guide != nil { // far below its own error, a guide shows only noise
			within = max(within, guide.Gain*math.Sqrt(guide.Loss)*r.problem.Scales.Amplitude/1000)
		}
		if r.hurry != nil {
			within = max(within, plainAccuracy*r.problem.Scales.Amplitude)
		}
		if err := r.place(w, guide, within); err != nil {
			return err
		}
		t.Inputs, t.Network = r.placedNetwork(w.Centres, outputs)
		w.Trial, w.Width = t, t.Network.Sizes[1]
		return r.project(w)
	}
	t.Inputs = r.inputs(w)
	if err := r.checkSize(w, len(t.Inputs), outputs); err != nil {
		return err
	}
	if w.Layout == spread {
		if guide != nil && guide.Layout == spread {
			var err error
			if w.Stretch, err = r.stretch(guide); err != nil {
				return err
			}
		}
		t.Network, w.Trial = r.spreadNetwork(w, len(t.Inputs), outputs), t
		return r.project(w)
	}
	t.Network, w.Trial = r.newNetwork(w, len(t.Inputs), outputs), t
	if guide == nil || guide.Layout != free || guide.Depth != w.Depth || guide.Width > w.Width {
		return r.project(w)
	}
	old := guide.Trial
	switch {
	case old.Staged() && old.Begin == t.Begin:
		old = old.Retime(t.End, t.Nodes)
	case old.Staged():
		old = old.Retime(old.End, t.Nodes)
	case old.Begin == t.Begin:
		t.Inputs, t.Factor = old.Inputs, old.Factor // the same function, whatever the new end
	}
	t.Network.Adopt(old.Network)
	if old.Lift != t.Lift {
		return r.project(w)
	}
	return nil
}

// project fits a staged network's last layer so that u stays at its start, which is the first guess that a
// nonlinear equation needs. A linear one needs none.
func (r *run) project(w *piece) error {
	t := w.Trial
	if r.problem.Linear || !t.Staged() || t.FromStart && t.Previous == nil {
		return nil
	}
	flat := t.Retime(t.End, []float64{1})
	flat.FromStart, flat.Lift = false, survey.At(r.problem, t.Lift, t.Begin)
	if r.schedule.restarts(t.Begin) { // so that the guess has Φ's smooth layer, and not the jump with its overshoot
		flat.Factor = r.survey.Bulk()
	}
	const pointsPerUnit = 4
	builder := loss.Builder{Trial: flat, Edges: []float64{t.Begin, t.End}, Density: r.density(w)}
	system, err := loss.NewSystem(flat, []loss.Term{builder.Match(1, 1, max(leastPoints, pointsPerUnit*w.Width))}, r.team)
	if err != nil {
		return err
	}
	system.Draw(sampler.Source{})
	fit := r.lastLayerOf(flat)
	fit.Step(system)
	t.Network = flat.Retime(t.End, t.Nodes).Network
	return nil
}

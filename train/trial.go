package train

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/kernel"
	"pinn/loss"
	"pinn/model"
	"pinn/sampler"
	"pinn/tableau"
	"pinn/train/optimizer"
)

// tableau returns the given tableau, or else Radau IIA: it damps what it cannot resolve.
func (r *run) tableau(stages int) *tableau.Tableau {
	if given := r.settings.Method.Tableau.Tableau; given != nil {
		return given
	}
	return tableau.Radau(stages)
}

// ages returns how long a sudden change has diffused at a piece's first stage, and at its middle.
func (r *run) ages(begin, end float64, stages int) (young, middle float64) {
	age, _ := r.schedule.age(begin)
	young = age + (end-begin)/float64(stages*stages) // about where Radau's first node lies
	return young, math.Sqrt(young * (age + end - begin))
}

// bumpsDuring returns each bump as a formula of space; one that moves, at three times.
func (r *run) bumpsDuring(begin, end float64) (bumps []model.Expr) {
	for _, bump := range r.bumps {
		if !bump.Uses(r.problem.Time.Var) {
			bumps = append(bumps, bump)
			continue
		}
		for _, t := range []float64{begin, (begin + end) / 2, end} {
			bumps = append(bumps, at(r.problem, bump, t))
		}
	}
	return bumps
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
	if staged {
		t.Nodes = loss.Nodes(r.tableau(w.Stages), t.FromStart)
	}

	walls := slices.Clone(r.walls)
	_, age := r.ages(w.Begin, w.End, w.Stages)
	for i, wall := range walls {
		if face := faceSheet(p, wall.Face); len(r.layers) > 0 && slices.ContainsFunc(r.layers, face.same) {
			walls[i].Layer = face.width(p, age)
		}
		if builtIn {
			walls[i].Value = formula.Sub(wall.Value, at(p, wall.Value, w.Begin))
		}
	}
	t.Lift, t.Factor = formula.Num(p.Scales.Offset), formula.Mul(formula.Num(p.Scales.Amplitude), model.Phi(p, walls))
	if len(walls) > 0 {
		t.Lift = model.Lift(p, walls[0].Value.Substitute(onFace(p, walls[0].Face)), walls)
	} else if builtIn {
		t.Lift = formula.Num(0)
	}
	if builtIn {
		t.Lift = formula.Add(p.Start, t.Lift)
		if !staged {
			t.Factor = formula.Mul(t.Factor, formula.Num(1/t.Length()), formula.Sub(p.Time.Var, formula.Num(t.Begin)))
		}
	}
	return t
}

// inputs returns what a network that is not placed reads: the coordinates and parameters, time if it is an
// input, and a feature for each place where the data promise detail.
func (r *run) inputs(w *piece) (inputs []model.Expr) {
	p, staged := r.problem, r.settings.Network.Time == Stages
	axes := p.Inputs()
	if axes[len(axes)-1].Low, axes[len(axes)-1].High = w.Begin, w.End; staged {
		axes = axes[:len(axes)-1]
	}
	for _, axis := range axes {
		inputs = append(inputs, model.Scaled(axis))
	}
	for _, s := range r.interfaces {
		size := s.width(p, math.Inf(1))
		inputs = append(inputs, formula.Mul(formula.Num(2/size), formula.Call("abs", s.distance)))
	}
	young, middle := r.ages(w.Begin, w.End, w.Stages)
	for _, s := range r.layers {
		width := formula.Num(s.width(p, middle))
		if !staged { // the layer widens with the root of its age
			ratio := formula.Mul(formula.Num(1/young), formula.Sub(p.Time.Var, formula.Num(w.Begin-young)))
			width = formula.Mul(formula.Num(s.width(p, young)), formula.Call("sqrt", ratio))
		}
		inputs = append(inputs, formula.Call("tanh", formula.Div(s.distance, formula.Mul(formula.Num(layerReach), width))))
	}
	logarithm := func(square model.Expr) model.Expr {
		return formula.Sub(formula.Mul(formula.Num(poleScale), formula.Call("log", square)), formula.Num(1))
	}
	for _, hole := range r.holes {
		inputs = append(inputs, logarithm(hole))
	}
	for _, bump := range r.bumps {
		if staged {
			bump = at(p, bump, (w.Begin+w.End)/2)
		}
		if len(bump.Switches()) > 0 {
			continue
		}
		// The logarithm of the distance, and the direction: polar coordinates that are smooth at the centre.
		square := formula.Add(formula.Num(1), formula.Mul(formula.Num(bumpCore), bump))
		inputs = append(inputs, logarithm(square))
		for _, x := range spaceVars(p) {
			if direction := formula.Div(square.Diff(x), formula.Call("sqrt", square)); square.Uses(x) {
				inputs = append(inputs, formula.Mul(formula.Num(1/largest(scattered(p, direction))), direction))
			}
		}
	}
	return inputs
}

const (
	// layerReach stretches a layer's feature, so that it still varies in the layer's tail.
	layerReach = 1.5
	// A bump's squared distance is 1 + bumpCore·E, and poleScale maps its logarithm into about [-1, 1].
	bumpCore, poleScale = 0.5, 0.4
	// quietOutput shrinks a new network's last layer, so that training starts near the lift.
	quietOutput = 0.1
)

func (r *run) newNetwork(w *piece, inputs, outputs int) *model.Network {
	activation, _ := kernel.ParseActivation(w.Activation)
	sizes := slices.Concat([]int{inputs}, slices.Repeat([]int{w.Width}, w.Depth), []int{outputs})
	net := model.NewNetwork(sizes, activation, rand.New(rand.NewPCG(uint64(r.settings.Train.Seed), uint64(r.Iteration))))
	if r.settings.Train.Optimizer == LM {
		kernel.Scale(net.Output().Data, net.Output().Data, quietOutput)
	}
	if w.Depth == 1 && len(r.problem.Space) > lowDimension {
		// Nearly linear units find the few directions that matter; steep ones in many dimensions never do.
		first := net.Layer(0)
		for j := range first.Rows {
			row := first.Row(j)[:inputs]
			kernel.Scale(row, row, gentleInput*math.Sqrt(float64(inputs+w.Width)/float64(2*inputs)))
		}
	}
	return net
}

const lowDimension, gentleInput = 3, 0.3

// build gives a piece a trial function of its shape, which takes over what the guide has learnt. The guide
// is the piece as it was, the piece before it, or nil.
func (r *run) build(w *piece, guide *piece) error {
	t := r.frame(w)
	outputs := max(1, len(t.Nodes))
	if r.placed {
		within := r.target(w) * w.Coarseness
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
	flat.FromStart, flat.Lift = false, at(r.problem, t.Lift, t.Begin)
	const pointsPerUnit = 4
	builder := loss.Builder{Trial: flat, Edges: []float64{t.Begin, t.End}, Density: r.density(w)}
	system, err := loss.NewSystem(flat, []loss.Term{builder.Match(1, 1, max(probePoints, pointsPerUnit*w.Width))}, r.team)
	if err != nil {
		return err
	}
	system.Draw(sampler.Source{})
	fit := r.lastLayerOf(flat)
	fit.Step(system)
	t.Network = flat.Retime(t.End, t.Nodes).Network
	return nil
}

// Limits on memory, in bytes.
const maxNormalBytes, maxWeightBytes, maxPointBytes = 4 << 30, 128 << 20, 2 << 30

// checkSize refuses a shape that would not fit in memory.
func (r *run) checkSize(w *piece, inputs, outputs int) error {
	doc := r.problem.Document
	parameters := model.Parameters(slices.Concat([]int{inputs}, slices.Repeat([]int{w.Width}, w.Depth), []int{outputs}))
	points, rows := r.points(w, parameters)
	if r.settings.Method.Residual != Continuous {
		points *= len(r.slabEdges(w)) - 1
	}
	switch bytes := optimizer.Bytes(parameters, points*rows); {
	case 8*parameters > maxWeightBytes:
		return doc.Errorf("network.width", "%d parameters are past the limit of %d; lower network.width or network.depth", parameters, maxWeightBytes/8)
	case 8*float64(points)*float64(inputs+rows) > maxPointBytes:
		return doc.Errorf("method.points", "%d points need more than the limit of %d GB of memory; lower method.points or method.slabs", points, maxPointBytes>>30)
	case r.settings.Train.Optimizer == LM && bytes > maxNormalBytes:
		return doc.Errorf("network.width", `%d parameters need %.0f GB of memory under lm, past the limit of %d GB; lower network.width or network.depth, or set train.optimizer = "adam"`,
			parameters, math.Ceil(bytes/(1<<30)), maxNormalBytes>>30)
	}
	return nil
}

// firstShape returns the sizes that a run starts with.
func (r *run) firstShape() Shape {
	p, s := r.problem, r.settings
	digits, dimension := -math.Log10(r.accuracy), len(p.Domain.Vars)
	first := Shape{Gain: 0.3, Stages: min(max(int(math.Round(digits)), 4), 8), Slabs: 1, Depth: 2, Width: 4 + 4*dimension, Oversampling: 3, Activation: "tanh", Coarseness: 1}
	switch {
	case r.placed:
		first.Layout, first.Depth, first.Gain, first.Stages = placed, 1, 0.03, min(first.Stages+2, 9)
	case s.Network.Time == Stages && s.Train.Optimizer == LM && s.Train.Tolerance > 0 && dimension <= lowDimension && r.networkIsOpen && len(r.bumps) == 0:
		first.Layout, first.Depth, first.Gain, first.Width = spread, 1, 0.06, int((digits+1)*1.15*math.Pow(3, float64(dimension)))
	case s.Train.Optimizer != LM:
		first.Depth, first.Width = 3, 32
	case dimension > lowDimension:
		first.Depth, first.Width, first.Activation = 1, max(8, min(32, 800/dimension)), "sin"
		if s.Network.Depth > 1 {
			first.Width, first.Activation = deepWidth, deepActivation
		}
	case len(r.layers)+len(r.bumps)+len(r.interfaces) > 0 || s.Network.Time == Input:
		first.Width = 20
	}
	if s.Network.Time == Input {
		first.Stages, first.Slabs = min(first.Stages, 4), 4
	}
	if given := s.Method.Tableau.Tableau; given != nil {
		first.Stages = given.Stages()
	}
	first.Width, first.Depth = cmp.Or(s.Network.Width, first.Width), cmp.Or(s.Network.Depth, first.Depth)
	first.Activation = cmp.Or(s.Network.Activation, first.Activation)
	return first
}

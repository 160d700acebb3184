package train

import (
	"cmp"
	"math"
	"slices"

	"pinn/model"
	"pinn/train/optimizer"
)

// layout says how a network's hidden units get their weights.
type layout int

const (
	free   layout = iota // at random, and then by training
	placed               // on a line, where the solution bends
	spread               // sines of evenly spread frequencies
)

// Shape holds the sizes of a piece, which the next piece starts from.
type Shape struct {
	Layout                      layout
	Stages, Slabs, Width, Depth int
	Activation                  string
	// Oversampling is the number of rows for each parameter.
	Oversampling float64
	// Coarseness scales the error that units are placed for.
	Coarseness float64
	// Stretch scales a spread network's frequencies along each axis.
	Stretch []float64
	// Misfit is where the residual was large, once uniform points have proved too few.
	Misfit *storedDensity
	// Gain is the error that a piece makes for each unit of the root of its loss, in amplitudes.
	Gain float64
}

func (s Shape) sizes(inputs, outputs int) []int {
	return slices.Concat([]int{inputs}, slices.Repeat([]int{s.Width}, s.Depth), []int{outputs})
}

// lowDimension is the most inputs for which hidden units can be spread by hand.
const lowDimension = 3

// Limits on memory, in bytes.
const maxNormalBytes, maxWeightBytes, maxPointBytes = 4 << 30, 128 << 20, 2 << 30

// checkSize refuses a shape that would not fit in memory.
func (r *run) checkSize(w *piece, inputs, outputs int) error {
	doc := r.problem.Document
	parameters := model.Parameters(w.sizes(inputs, outputs))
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
	case s.Network.Time == Stages && s.Train.Optimizer == LM && s.Train.Tolerance > 0 && dimension <= lowDimension && r.networkIsOpen && !r.survey.Narrow():
		first.Layout, first.Depth, first.Gain, first.Width = spread, 1, 0.06, int((digits+1)*1.15*math.Pow(3, float64(dimension)))
	case s.Train.Optimizer != LM:
		first.Depth, first.Width = 3, 32
	case dimension > lowDimension:
		first.Depth, first.Width, first.Activation = 1, max(8, min(32, 800/dimension)), "sin"
		if s.Network.Depth > 1 {
			first.Width, first.Activation = deepWidth, deepActivation
		}
	case r.survey.Detailed() || s.Network.Time == Input:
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

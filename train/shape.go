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
	// Misfit is where the residual was large, under the adaptive sampler.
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

// firstGain is a guess at each layout's [Shape.Gain], until an estimate has measured it.
var firstGain = map[layout]float64{free: 0.3, placed: 0.03, spread: 0.06}

// The first sizes. A slab has a stage for each digit wanted, within bounds; placed units are cheap, and get more.
const (
	leastStages, usualStages, placedStages = 4, 8, 2
	windowSlabs, firstOversampling         = 4, 3
	// First-order optimisers get plainDepth layers of plainWidth.
	plainDepth, plainWidth = 3, 32
	// One layer in many dimensions has about wideWeights weights, and from leastUnits to plainWidth units.
	wideWeights = 800
	// A spread network has unitsPerDigit·3^d units for each digit wanted, and one more.
	unitsPerDigit = 1.15
)

// firstShape returns the sizes that a run starts with.
func (r *run) firstShape() Shape {
	s, digits, dimension := r.settings, -math.Log10(r.accuracy), len(r.problem.Domain.Vars)
	first := Shape{Stages: min(max(int(math.Round(digits)), leastStages), usualStages), Slabs: 1, Depth: 2, Width: 4 * (1 + dimension),
		Activation: "tanh", Oversampling: firstOversampling, Coarseness: 1}
	switch {
	case r.placed:
		first.Layout, first.Depth, first.Stages = placed, 1, min(first.Stages+placedStages, usualStages+1)
	case s.Train.Optimizer != LM:
		first.Depth, first.Width = plainDepth, plainWidth
	case s.Network == Network{Time: Stages} && s.Train.Tolerance > 0 && dimension <= lowDimension && !r.survey.Narrow():
		first.Layout, first.Depth, first.Width = spread, 1, int((digits+1)*unitsPerDigit*math.Pow(3, float64(dimension)))
	case dimension > lowDimension && s.Network.Depth > 1:
		first.Width, first.Activation = deepWidth, deepActivation
	case dimension > lowDimension:
		first.Depth, first.Width, first.Activation = 1, max(leastUnits, min(plainWidth, wideWeights/dimension)), "sin"
	case r.survey.Detailed() || s.Network.Time == Input:
		first.Width = deepWidth
	}
	if s.Network.Time == Input {
		first.Stages, first.Slabs = leastStages, windowSlabs
	}
	if given := s.Method.Tableau.Tableau; given != nil {
		first.Stages = given.Stages()
	}
	first.Width, first.Depth = cmp.Or(s.Network.Width, first.Width), cmp.Or(s.Network.Depth, first.Depth)
	first.Activation, first.Gain = cmp.Or(s.Network.Activation, first.Activation), firstGain[first.Layout]
	return first
}

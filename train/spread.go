package train

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"pinn/internal/formula"
	"pinn/internal/kernel"
	"pinn/model"
)

// In two or three dimensions, one layer of sines whose frequencies fill a ball approximates a smooth function
// about as well as polynomials with as many terms, and only its last layer needs solving for.

const (
	// bandwidth times the d-th root of the number of units is the ball's radius, for inputs in [-1, 1].
	bandwidth = 0.65
	// Features are steep, and do with lower frequencies. A periodic axis needs no overlap, and takes higher ones.
	withFeatures, periodic = 0.6, 1.5
	// anisotropy is the power of an axis's mean squared frequency by which its frequencies are stretched.
	anisotropy    = 0.35
	stretchPoints = 256
)

// spreadNetwork returns such a layer, with its frequencies spread evenly and its last layer zero.
func (r *run) spreadNetwork(w *piece, inputs, outputs int) *model.Network {
	sine, _ := kernel.ParseActivation("sin")
	net := &model.Network{Sizes: []int{inputs, w.Width, outputs}, Activation: sine}
	net.Theta = make([]float64, model.Parameters(net.Sizes))
	axes := len(r.problem.Domain.Vars)
	radius := bandwidth * math.Pow(float64(w.Width), 1/float64(axes))
	if inputs > axes {
		radius *= withFeatures
	}
	draws := r.stream(networkStream, 0).Unit(inputs+2, w.Width)
	for j := range w.Width {
		row := net.Layer(0).Row(j)
		frequency := row[:inputs]
		for i := range frequency {
			frequency[i] = distuv.UnitNormal.Quantile(draws[i+2][j])
		}
		floats.Scale(radius*math.Pow(draws[0][j], 1/float64(axes))/floats.Norm(frequency, 2), frequency)
		floats.Mul(frequency[:len(w.Stretch)], w.Stretch)
		for i, axis := range r.problem.Space {
			if axis.Periodic { // whole periods make the unit periodic too, and need no more than their own number
				frequency[i] = math.Pi * math.Round(frequency[i]*periodic/math.Pi)
			}
		}
		row[inputs] = math.Pi * draws[1][j]
	}
	return net
}

// stretch returns how much each axis's frequencies should exceed the others', to judge by a network that has
// been solved for.
func (r *run) stretch(guide *piece) ([]float64, error) {
	p, axes := r.problem, r.problem.Inputs()[:len(r.problem.Domain.Vars)]
	if len(guide.Trial.Inputs) > len(axes) {
		return nil, nil // the features carry the detail
	}
	query := model.Query{Levels: guide.Trial.Nodes, Sloped: len(guide.Trial.Nodes), Aligned: true, Values: []model.Expr{p.U}}
	for _, axis := range axes {
		slope := formula.Var("slope along " + axis.Name)
		query.Derivatives = append(query.Derivatives, model.Derivative{Var: slope, Along: axis.Var})
		query.Slopes = append(query.Slopes, formula.Div(slope, model.Scaled(axis).Diff(axis.Var)))
	}
	at := p.Domain.Interior(r.stream(networkStream, 1), stretchPoints, nil)
	rows, err := model.NewRows(bare(guide.Trial), query, at.Len(), false, nil)
	if err != nil {
		return nil, err
	}
	squares := make([]float64, 1+len(axes))
	for i, row := range rows.Evaluate(model.Points{Columns: at.X}) {
		squares[i/query.Sloped] += kernel.Dot(row, row)
	}
	stretch := squares[1:]
	for i := range stretch {
		// Even a flat axis needs some frequencies, hence the 1.
		stretch[i] = math.Pow(1+stretch[i]/(squares[0]+math.SmallestNonzeroFloat64), anisotropy)
	}
	floats.Scale(1/stat.GeometricMean(stretch, nil), stretch)
	return stretch, nil
}

// bare returns the trial function that is the network alone, in the units of u.
func bare(t *model.Trial) *model.Trial {
	network := *t
	network.Lift, network.Factor = formula.Num(0), formula.Num(t.Problem.Scales.Amplitude)
	return &network
}

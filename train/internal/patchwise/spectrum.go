package patchwise

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"pinn/internal/geometry"
	"pinn/internal/kernel"
	"pinn/model"
)

// spectra finds the tails of networks on the mesh, whose nodes count by the given roots of weights.
func (t *track) spectra(in *inspection, patches *model.Patches, roots []float64) {
	unknowns, n := len(t.lift), len(t.mesh.Leaves)
	means, variances := kernel.NewMatrix(unknowns, n), make([]float64, n)
	t.Team.Each(len(t.mesh.Leaves), func(_, patch int) {
		layer, degree := patches.Layer(patch), t.mesh.Layout.Patches[patch].Degree
		weights, modes := kernel.NewMatrix(layer.Cols, len(roots)), kernel.NewMatrix(layer.Cols, len(roots))
		var top, below float64
		var tails, slopes, signed, unsigned geometry.Point
		units, lower := model.UnitList(t.axes(), degree), neighbours(t.axes(), degree)
		for of := range unknowns {
			for node, root := range roots {
				for unit, w := range layer.Row(node*unknowns + of) {
					weights.Data[unit*weights.Stride+node] = w * root / t.Scales[of]
				}
			}
			t.modes.Of(modes, weights, patch, of)
			means.Row(of)[patch] = kernel.Dot(modes.Row(0), roots)
			for unit, orders := range units[:layer.Cols] {
				total, square := 0, kernel.Dot(modes.Row(unit), modes.Row(unit))
				for axis, order := range orders {
					// A Legendre polynomial's slope has the mean square k(k + 1)(2k + 1)/2.
					total, slopes[axis] = total+order, slopes[axis]+square*float64(order*(order+1)*(2*order+1))/2
				}
				if total > 0 {
					variances[patch] += square
				}
				if total > max(0, degree-2) {
					top += square
					for axis, order := range orders {
						tails[axis] += square * float64(order*order) / float64(total*total)
						if 2*order >= total {
							product := kernel.Dot(modes.Row(unit), modes.Row(lower[unit][axis]))
							signed[axis], unsigned[axis] = signed[axis]+product, unsigned[axis]+math.Abs(product)
						}
					}
				} else if total > max(0, degree-4) {
					below += square
				}
			}
		}
		for axis, square := range tails {
			if unsigned[axis] > 0 && t.mesh.Layout.Patches[patch].Signs == nil {
				in.lean[patch][axis] = signed[axis] / unsigned[axis]
			}
			if in.tails[patch][axis] = math.Sqrt(square); axis < len(t.Problem.Space) {
				in.slopes[patch][axis] = 2 * math.Sqrt(slopes[axis]) / t.mesh.Layout.Patches[patch].Box.Width(axis)
			}
		}
		in.decay[patch] = math.Sqrt(top / below)
	})
	variance := stat.Mean(variances, t.modes.Volumes)
	for of := range unknowns {
		variance += stat.PopVariance(means.Row(of), t.modes.Volumes)
	}
	// In a family it may all lie along the parameters. No path through the domain is more than winding times its width.
	const winding = 100
	steepest := 0.0
	for _, slopes := range in.slopes {
		for axis, slope := range slopes[:len(t.Problem.Space)] {
			steepest = max(steepest, slope*t.region.Box.Width(axis))
		}
	}
	in.deviation = min(math.Sqrt(variance), winding*steepest)
}

var knownNeighbours sync.Map

// neighbours returns for each unit the position of that of one degree less along each axis.
func neighbours(axes, degree int) []model.Orders {
	if found, ok := knownNeighbours.Load([2]int{axes, degree}); ok {
		return found.([]model.Orders)
	}
	units := model.UnitList(axes, degree)
	lower := make([]model.Orders, len(units))
	for i, orders := range units {
		for axis := range axes {
			less := orders
			less[axis] = max(0, less[axis]-1)
			lower[i][axis] = slices.Index(units, less)
		}
	}
	knownNeighbours.Store([2]int{axes, degree}, lower)
	return lower
}

package patchwise

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"pinn/internal/formula"
	"pinn/internal/geometry"
	"pinn/internal/kernel"
	"pinn/loss"
	"pinn/model"
	"pinn/problem"
	"pinn/tableau"
	"pinn/train/internal/pass"
)

// tangent carries the derivatives of a solution by the fitted constants through its slabs. They obey the linearised rows,
// so every constant shares each slab's factor.
type tangent struct {
	*track
	varied *loss.Varied
	// accuracy is that of the linear solves, relative to their answers.
	accuracy float64
	// stored computes, from the inputs and the unknowns, each H's derivative by each unknown and then by each constant.
	stored *formula.Machine
	// slopes has the derivative of the last slab by each constant.
	slopes []*model.Trial
	// weights runs the derivatives of the sensors' formulas on the solution, and parts what those read on the slopes.
	weights, parts model.Runner
}

// The linear solves are as accurate as the solution, within these limits.
const roughestTangent, closestTangent = 1e-3, 1e-7

// Flops returns the work of the pass in hand, since it last offered its state.
func (s *Solver) Flops() float64 { return s.work }

// Varies reports that [Solver.Sensitivities] can be had: see [problem.Problem.Variations].
func (s *Solver) Varies() bool { return s.variations != nil }

// Sensitivities returns the derivative of each of a fit's readings by each constant, a row for each reading.
func (s *Solver) Sensitivities(ctx context.Context, pieces []pass.Piece, accuracy float64) (*mat.Dense, error) {
	p, fit := s.Problem, s.Problem.Fit
	g, err := s.newTangent()
	if err != nil {
		return nil, err
	}
	g.accuracy = min(max(accuracy, closestTangent), roughestTangent)
	pieces = divided(p, pieces)
	all := mat.NewDense(len(fit.Values), len(s.variations), nil)
	readings, times := make([][]int, len(pieces)), slices.Repeat([]float64{p.Time.High}, len(fit.Values))
	for i := range times {
		if !p.Steady {
			times[i] = p.Clock(fit.Points[len(fit.Points)-1][i])
		}
		at := sort.Search(len(pieces)-1, func(k int) bool { return times[i] <= pieces[k].End })
		readings[at] = append(readings[at], i)
	}
	for i, piece := range pieces {
		if !slices.ContainsFunc(readings[i:], func(some []int) bool { return some != nil }) {
			break
		}
		if err := cmp.Or(g.follow(ctx, piece), ctx.Err()); err != nil {
			return nil, err
		} else if err := g.read(all, piece, readings[i], times); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// seriesDegree returns the highest degree of the fitted functions of some axes.
func seriesDegree(p *problem.Problem, axes ...problem.Axis) (degree int) {
	for _, f := range p.Fit.Functions {
		if slices.ContainsFunc(axes, func(a problem.Axis) bool { return slices.Contains(f.Of, a.Name) }) {
			degree = max(degree, f.Orders[len(f.Orders)-1][0])
		}
	}
	return degree
}

// enriched raises the degrees of patches so that they resolve every term of the fitted functions of space.
func (g *tangent) enriched(tree *geometry.Tree) *geometry.Tree {
	series := float64(seriesDegree(g.Problem, g.Problem.Space...))
	degree := min(geometry.MaxDegree, int(1.2*series/math.Pow(float64(tree.Patches()), 0.5/float64(g.axes()))))
	if g.Width > 0 || degree == 0 {
		return tree
	}
	return tree.Edit(func(leaf *geometry.Tree) *geometry.Tree { return leaf.WithDegree(max(leaf.Degree, degree)) })
}

// take makes the slab in hand a solution that has its nodes, on the same patches or on ones of lower degree.
func (g *tangent) take(solved *model.Trial) error {
	if all := solved.Weights(); len(all) == len(g.Weights())<<len(g.mirrors) {
		copy(g.Weights(), all[len(all)-len(g.Weights()):]) // the images come first
		return nil
	}
	values, err := g.sample(solved, g.interior(solved))
	if err != nil {
		return err
	}
	times := slices.Clone(solved.Nodes)
	for i, node := range times {
		times[i] = solved.Begin + node*solved.Length()
	}
	return g.project(g.trial.Patches, values, times)
}

// divided cuts slabs so short that they resolve every term of the fitted functions of time, which the solution may hardly have.
func divided(p *problem.Problem, pieces []pass.Piece) (parts []pass.Piece) {
	const stagesPerDegree = 4
	degree := seriesDegree(p, p.Time)
	for _, piece := range pieces {
		count := math.Ceil(piece.Length() / p.Span() * stagesPerDegree * float64(degree) / float64(max(1, piece.Degree())))
		if !(count > 1) {
			parts = append(parts, piece)
			continue
		}
		edges := pass.EqualParts(piece.Begin, piece.End, int(count))
		for k := range int(count) {
			part, nodes := piece, slices.Clone(piece.Nodes)
			for i, node := range nodes {
				nodes[i] = (float64(k) + node) / count
			}
			part.Trial = piece.Retime(piece.End, nodes)
			part.Begin, part.End, part.Nodes = edges[k], edges[k+1], piece.Nodes
			parts = append(parts, part)
		}
	}
	return parts
}

func (s *Solver) newTangent() (*tangent, error) {
	p, at := s.Problem, model.Query{Levels: []float64{0}, Sloped: 1}
	g := &tangent{track: &track{Solver: s}, weights: model.Runner{Query: at, Team: s.Team}, parts: model.Runner{Query: at, Team: s.Team}}
	inputs, outputs := append(slices.Clone(p.Domain.Vars), p.Time.Var), []model.Expr(nil)
	for _, u := range p.Unknowns {
		inputs = append(inputs, u.Value)
		for _, e := range p.Equations {
			outputs = append(outputs, e.Stored.Diff(u.Value))
		}
	}
	for _, by := range s.variations {
		for _, e := range by.Equations {
			outputs = append(outputs, e.Stored)
		}
	}
	include := func(list *[]model.Expr, e model.Expr) {
		if !slices.Contains(*list, e) {
			*list = append(*list, e)
		}
	}
	for i, sensor := range p.Fit.Sensors {
		for _, v := range sensor.Formula.Vars() {
			if _, ok := p.DerivativeOf(v); ok {
				include(&g.parts.Query.Slopes, v)
				include(&g.weights.Query.Slopes, sensor.Formula.Diff(v))
			}
		}
		for _, by := range s.variations {
			include(&g.weights.Query.Slopes, by.Sensors[i])
		}
	}
	program, err := formula.Compile(inputs, outputs)
	if err == nil {
		g.stored = program.Machine()
	}
	return g, err
}

// follow finds the slopes over one more slab.
func (g *tangent) follow(ctx context.Context, piece pass.Piece) error {
	if rule := tableau.Radau(max(1, piece.Degree())); g.loss == nil || len(g.loss.Nodes()) != rule.Stages() {
		previous := g.previous
		g.track = g.newTrack(rule, 1)
		g.ctx, g.previous, g.varied = ctx, previous, g.loss.Vary(g.variations)
	}
	if g.mesh == nil || g.previous.Patches.Layout != piece.Patches.Layout {
		if err := g.use(g.enriched(g.region.Rebuild(piece.Patches.Layout))); err != nil {
			return err
		}
	}
	if err := g.open(piece.Begin, piece.End, nil); err != nil {
		return err
	} else if err := g.take(piece.Retime(piece.End, g.trial.Nodes)); err != nil {
		return err
	}
	if !g.loss.Frozen || !g.usable() {
		if err := g.Linearise(); err != nil {
			return err
		}
	}
	starts, err := g.startChanges(piece.Begin)
	if err = cmp.Or(err, g.varied.Evaluate()); err != nil {
		return err
	}
	count, rows := len(g.variations), g.loss.Rows()
	together := map[bool]int{true: count, false: 1}[g.jacobian.Coupled]
	g.slopes = g.slopes[:0]
	for first := 0; first < count; first += together {
		sides, one := kernel.Matrix{Rows: rows, Cols: together, Stride: together, Data: make([]float64, rows*together)}, make([]float64, rows)
		for k := range together {
			g.varied.Weighted(one, first+k, starts[first+k])
			for i, v := range one {
				sides.Data[i*together+k] = v
			}
		}
		x := g.packed(make([]float64, together*len(g.Weights())), together)
		g.factor.Solve(x, g.packed(sides.Data, together), len(g.jacobian.A.Blocks))
		part := func(x kernel.Matrix, k int) kernel.Matrix { return x.View(0, k, x.Rows, x.Cols/together) }
		if !g.jacobian.Coupled {
			x, _ = g.minimise(sides.Data, g.accuracy*g.size(x))
		}
		for k := range together {
			slope := g.trial.Clone()
			slope.Lift = g.zeros
			g.unpack(slope.Weights(), part(x, k))
			g.slopes = append(g.slopes, slope)
		}
	}
	g.advance(piece.Trial)
	return nil
}

// startChanges returns, by constant and equation, the derivative of H at the start of the slab.
func (g *tangent) startChanges(begin float64) (changes [][][]float64, err error) {
	m, x := len(g.lift), g.mesh.Interior.X
	out := slices.Collect(slices.Chunk(make([]float64, (m+len(g.variations))*m*len(x[0])), len(x[0])))
	g.stored.Eval(slices.Concat(x, [][]float64{{begin}}, g.starts), out)
	for k, by := range g.variations {
		var moved [][]float64
		switch {
		case g.Problem.Steady:
		case g.previous == nil:
			moved, err = g.Problem.Evaluate(by.Starts, x, []float64{begin})
		default:
			moved, err = g.ends.Run(g.slopes[k], nil, g.interior(g.slopes[k]))
		}
		if err != nil {
			return nil, err
		}
		change := out[(m+k)*m:][:m]
		for of, values := range moved {
			for e := range change {
				kernel.AddProduct(change[e], out[of*m+e], values)
			}
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// read writes the sensitivities of some readings, which lie in a slab.
func (g *tangent) read(all *mat.Dense, piece pass.Piece, readings []int, times []float64) error {
	if readings == nil {
		return nil
	}
	fit, at := g.Problem.Fit, model.Points{Columns: make([][]float64, g.axes()), Length: []float64{0}}
	for _, i := range readings {
		for axis := range at.Columns {
			at.Columns[axis] = append(at.Columns[axis], fit.Points[axis][i])
		}
		at.Begin = append(at.Begin, times[i])
	}
	at.Patch = piece.Patches.Find(g.Problem, at.Columns)
	weights, err := g.weights.Run(piece.Trial, nil, at)
	of := func(e model.Expr) []float64 { return weights[slices.Index(g.weights.Query.Slopes, e)] }
	var parts [][]float64
	for k := 0; k < len(g.slopes) && err == nil; k++ {
		parts, err = g.parts.Run(g.unfold(g.slopes[k]), parts, at)
		for s := 0; s < len(fit.Sensors) && err == nil; s++ {
			sensor := fit.Sensors[s]
			from, to := sort.SearchInts(readings, sensor.From), sort.SearchInts(readings, sensor.To)
			sum := slices.Clone(of(g.variations[k].Sensors[s])[from:to])
			for j, v := range g.parts.Query.Slopes {
				if sensor.Formula.Uses(v) {
					kernel.AddProduct(sum, of(sensor.Formula.Diff(v))[from:], parts[j][from:])
				}
			}
			for i, v := range sum {
				all.Set(readings[from+i], k, v)
			}
		}
	}
	return err
}

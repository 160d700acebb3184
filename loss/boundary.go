package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
)

// Edge is a condition on a surface: a boundary, the two ends of a periodic axis, or an interface.
type Edge struct {
	// conditions vanish on the surface or, if across is set, agree between the two places that
	// it makes of each point.
	conditions []condition
	across     func(sampler.Points) [2][][]float64
	draw       func(sampler.Source, int, sampler.Mixture) sampler.Points
	// pieces counts faces or sheets; share is the surface's part of the points for edges.
	pieces int
	share  float64
}

// condition is a formula with its typical sensitivity to u and to u's gradient.
type condition struct {
	formula          model.Expr
	byValue, bySlope float64
}

const (
	// probePoints are enough to find typical sizes, and every root of a level on a line.
	probePoints = 64
	// gap is how far from an interface its sides are read, as a fraction of the box.
	gap = 1e-11
)

// Edges returns the conditions that need rows: the given boundaries, the periodic axes, and the flux
// across each interface.
func Edges(p *problem.Problem, boundaries []problem.Boundary, interfaces []problem.Interface) []Edge {
	var edges []Edge
	add := func(e Edge, formulas ...model.Expr) {
		probe := e.draw(sampler.Source{}, probePoints, nil)
		if probe.Len() == 0 {
			return
		}
		for _, f := range formulas {
			e.conditions = append(e.conditions, measure(p, f, probe))
		}
		if e.pieces == 0 {
			e.pieces, e.share = probePoints/4, 1
		} else {
			e.share = float64(e.pieces) / float64(2*len(p.Space))
		}
		edges = append(edges, e)
	}
	for _, b := range boundaries {
		if b.Level.Valid() {
			add(surface(p, b.Level), b.Condition)
		} else {
			add(faces(p, b.Faces), b.Condition)
		}
	}
	for i, axis := range p.Space {
		if axis.Periodic {
			e := faces(p, []sampler.Face{{Axis: i}})
			e.across = func(at sampler.Points) [2][][]float64 {
				far := slices.Clone(at.X)
				far[i] = slices.Repeat([]float64{axis.High}, at.Len())
				return [2][][]float64{at.X, far}
			}
			add(e, p.U, p.Gradient[i])
		}
	}
	for _, in := range interfaces {
		e, flux := surface(p, in.Level), make([]model.Expr, len(in.Flux))
		e.across = func(at sampler.Points) [2][][]float64 { return [2][][]float64{beside(p, at, -gap), beside(p, at, gap)} }
		for i, component := range in.Flux {
			flux[i] = formula.Mul(p.Normal[i], component)
		}
		add(e, formula.Add(flux...))
	}
	return edges
}

func faces(p *problem.Problem, faces []sampler.Face) Edge {
	return Edge{pieces: len(faces), draw: func(s sampler.Source, n int, m sampler.Mixture) sampler.Points {
		return p.Domain.Faces(s, n, faces, m)
	}}
}

func surface(p *problem.Problem, level model.Expr) Edge {
	return Edge{draw: func(s sampler.Source, n int, m sampler.Mixture) sampler.Points {
		return p.Domain.Surface(s, n, level, m)
	}}
}

// beside moves points along their normals by a fraction of the box.
func beside(p *problem.Problem, at sampler.Points, fraction float64) [][]float64 {
	moved := make([][]float64, len(at.X))
	for i := range moved {
		size := max(p.Domain.High[i], -p.Domain.Low[i], p.Domain.High[i]-p.Domain.Low[i])
		moved[i] = floats.AddScaledTo(make([]float64, at.Len()), at.X[i], fraction*size, at.Normal[i])
	}
	return moved
}

// measure finds a condition's mean sensitivities over the surface and the range of u.
func measure(p *problem.Problem, f model.Expr, at sampler.Points) condition {
	n := at.Len()
	ramp := func(low, high float64) []float64 { return floats.Span(make([]float64, n+1), low, high)[:n] }
	inputs := slices.Concat(p.Domain.Vars, p.Normal, []model.Expr{p.Time.Var, p.U}, p.Gradient)
	in := slices.Concat(at.X, at.Normal[:len(p.Space)], [][]float64{ramp(p.Time.Low, p.Time.High),
		ramp(p.Scales.Offset-p.Scales.Amplitude/2, p.Scales.Offset+p.Scales.Amplitude/2)})
	var squares []model.Expr
	for i, g := range p.Gradient {
		squares = append(squares, formula.Pow(f.Diff(g), formula.Num(2)))
		in = append(in, []float64{p.Scales.Amplitude / (p.Space[i].High - p.Space[i].Low)})
	}
	c := condition{formula: f}
	program, err := formula.Compile(inputs, []model.Expr{formula.Call("abs", f.Diff(p.U)), formula.Call("sqrt", formula.Add(squares...))})
	if err != nil {
		return c // the query fails to compile too, and says why
	}
	out := [][]float64{make([]float64, n), make([]float64, n)}
	program.Machine().Eval(in, out)
	for i, mean := range []*float64{&c.byValue, &c.bySlope} {
		finite := slices.DeleteFunc(out[i], func(v float64) bool { return !(v < math.Inf(1)) })
		*mean = floats.Sum(finite) / float64(max(1, len(finite)))
	}
	return c
}

// reach is the distance that diffusion covers in the interval: a slope that is wrong by s at an edge
// makes u wrong by about s·reach.
func (b Builder) reach() float64 {
	p, sum, axes := b.problem(), 0.0, 0.0
	for i, axis := range p.Space {
		if k := p.Scales.Diffusivity[i]; k > 0 {
			sum, axes = sum+min(axis.High-axis.Low, math.Sqrt(k*b.Trial.Length())), axes+1
		}
	}
	return sum / axes
}

// Edge returns weight·mean of the squared conditions on an edge, in units of u. The whole boundary
// gets about the given number of points. A staged trial function is asked at its nodes, and any other
// at scattered times.
func (b Builder) Edge(e Edge, weight float64, points int) Term {
	p, staged := b.problem(), b.Trial.Staged()
	query := model.Query{Name: "edge", Columns: p.Normal, Levels: []float64{0}, Aligned: staged, Paired: e.across != nil}
	points = max(int(math.Ceil(float64(points)*e.share)), min(e.pieces, points))
	if staged {
		query.Levels = b.Trial.Nodes
		if len(p.Domain.Vars) == 1 {
			points = e.pieces
		}
	}
	query.Sloped = len(query.Levels)
	for _, c := range e.conditions {
		if size := c.byValue + c.bySlope/b.reach(); size != 0 {
			c.formula = formula.Mul(formula.Num(1/size), c.formula)
		}
		query.Slopes = append(query.Slopes, weighted(c.formula)...)
	}
	rows := len(query.Slopes) * query.Sloped
	for r := 0; query.Paired && r < rows; r++ {
		query.Combine = append(query.Combine, make([]float64, 2*rows))
		query.Combine[r][2*r], query.Combine[r][2*r+1] = 1, -1
	}
	scale := math.Sqrt(weight/float64(query.Sloped)) / p.Scales.Amplitude
	return Term{Query: query, Parts: repeat(Boundary, rows), Points: points, Draw: func(source sampler.Source) []model.Points {
		at := e.draw(source, points, b.Density)
		drawn := weigh(at, scale)
		if !staged {
			drawn = b.scatter(at, scale)
		}
		places := [][][]float64{at.X}
		if query.Paired {
			pair := e.across(at)
			places = pair[:]
		}
		sides := make([]model.Points, len(places))
		for i, x := range places {
			sides[i] = drawn
			sides[i].Columns = slices.Concat(x, at.Normal[:len(p.Space)])
		}
		return sides
	}}
}

// EdgePoints returns how many points the boundary needs beside the given number inside: a fifth as many
// on a line, where they spread over time alone, rising to as many in high dimensions.
func (b Builder) EdgePoints(interior int) int {
	const perDimension = 5
	return max(2, interior*min(len(b.problem().Space), perDimension)/perDimension)
}

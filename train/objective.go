package train

import (
	"cmp"
	"math"

	"pinn/loss"
	"pinn/sampler"
)

const (
	// First-order optimisers get plainPoints points in each slab, and four slabs' worth under continuous.
	plainPoints = 128
	leastPoints = 48
	// Penalties weigh 1 under first-order optimisers, which stiffness slows, and strongWeight under lm.
	strongWeight = 3
	// Beside a share of 1 for the bulk, toMisfit of the points go to large residuals. Placed units have points of
	// their own, and leave the other shares placedFocus of their size.
	toMisfit, placedFocus = 0.7, 0.25
)

func (r *run) slabEdges(w *piece) []float64 {
	if r.settings.Network.Time == Stages {
		return []float64{w.Begin, w.End}
	}
	return r.schedule.edges(w.Begin, w.End, w.Slabs)
}

// points returns method.points for a network of the given size, and the rows that each point has.
func (r *run) points(w *piece, parameters int) (points, rows int) {
	slabs := len(r.slabEdges(w)) - 1
	points, rows = plainPoints, w.Stages
	if r.settings.Method.Residual == Continuous {
		points, rows, slabs = 4*plainPoints, 1, 1
	}
	if w.Layout != free { // only the last layer is solved for
		parameters = (w.Width + 1) * w.Stages
	}
	if r.settings.Train.Optimizer == LM {
		points = max(leastPoints, int(math.Ceil(w.Oversampling*float64(parameters)/float64(rows*slabs))))
	}
	return cmp.Or(r.settings.Method.Points, points), rows
}

func (r *run) penaltyWeight() float64 {
	if r.settings.Train.Optimizer == LM {
		return strongWeight
	}
	return 1
}

// density says where a piece has detail: at its units, layers and bumps, and where its residual was large.
func (r *run) density(w *piece) (mixture sampler.Mixture) {
	if w.density != nil {
		return w.density
	}
	mixture = r.survey.Density(r.interval(w), !r.placed)
	if w.Misfit != nil {
		mixture = append(mixture, sampler.Part{Share: toMisfit, Density: w.Misfit.Density})
	}
	if r.placed {
		for i := range mixture {
			mixture[i].Share *= placedFocus
		}
		mixture = append(mixture, sampler.Part{Share: 1, Density: r.unitDensity(w.Centres)})
	} else if mixture != nil {
		mixture = append(mixture, sampler.Part{Share: 1})
	}
	w.density = mixture
	return mixture
}

// followMisfit sends a share of the points to where the residual is large.
func (r *run) followMisfit(w *piece) {
	const pointsPerBox = 8
	places, misfit := r.system.Misfit()
	w.Misfit = &storedDensity{r.problem.Domain.Fit(places, misfit, pointsPerBox)}
}

func (r *run) builder(w *piece) loss.Builder {
	return loss.Builder{Trial: w.Trial, Edges: r.slabEdges(w), Density: r.density(w)}
}

// objective compiles the loss of a piece.
func (r *run) objective(w *piece) (*loss.System, error) {
	m, b := r.settings.Method, r.builder(w)
	if m.Sampler == Uniform || m.Sampler == Sobol {
		b.Density = nil
	}
	w.Points, _ = r.points(w, len(w.Trial.Network.Theta))
	var terms []loss.Term
	switch m.Residual {
	case RK:
		terms = append(terms, b.RungeKutta(r.tableau(w.Stages), w.Points))
	case Interpolant:
		terms = append(terms, b.Interpolant(r.tableau(w.Stages), m.QAux == Extend, w.Points))
	case Continuous:
		terms = append(terms, b.Continuous(w.Points))
	}
	// Edges are asked at scattered times unless the network is staged, so they need a point for each level.
	points := terms[0].Points
	if !w.Trial.Staged() {
		points *= terms[0].Query.Sloped
	}
	points = b.EdgePoints(points)
	if weight := cmp.Or(m.ICWeight, r.penaltyWeight()); !w.Trial.Staged() && !w.Trial.FromStart {
		if r.initial == H1 && w.Trial.Previous == nil {
			terms = append(terms, b.H1(weight, points))
		} else {
			terms = append(terms, b.Match(0, weight, points))
		}
	}
	for _, edge := range r.survey.Edges {
		terms = append(terms, b.Edge(edge, r.penaltyWeight(), points))
	}
	return loss.NewSystem(w.Trial, terms, r.team)
}

// The streams of random numbers that a seed is split into.
const (
	trainingStream = iota
	estimateStream
	glanceStream
	networkStream
)

// source returns the points of the current iteration.
func (r *run) source() sampler.Source {
	draw := 0
	if period := int(r.settings.Method.Resample); period > 0 {
		draw = r.Iteration / period
	}
	source := r.stream(trainingStream, draw)
	if r.settings.Method.Sampler == Uniform {
		source.Kind = sampler.Uniform
	}
	return source
}

func (r *run) stream(stream, index int) sampler.Source {
	return sampler.Source{Seed: uint64(r.settings.Train.Seed)}.Split(uint64(stream), uint64(index))
}

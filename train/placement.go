package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/sampler"
	"pinn/train/survey"
)

// On a line, one layer of units tanh((x − c)·steepness/spacing) approximates as well as a spectral method
// does, if the spacing of the centres c follows the solution. This file chooses the centres.
const (
	// Steeper units alias, and gentler ones are too nearly dependent.
	steepness = 0.3
	// Where the derivative of the given order is D, a spacing of reach·(ε/|D|)^(1/order) errs by about ε.
	order, reach = 8, 4.0
	// The spacing grows by at most grading per unit of distance, and a line gets at least leastUnits.
	grading, leastUnits = 0.25, 8
	// overhang units lie beyond each end of a segment, where their tails are needed.
	overhang = 4
	// layerSpacing is the spacing at a layer or a bump, as a fraction of its width.
	layerSpacing = 0.3
	// firstGrid is the number of cells on which the start is looked at first.
	firstGrid = 128
	maxUnits  = 400
)

// spacing is a wanted distance between units, linear between the points x.
type spacing struct{ x, size []float64 }

// wantedSpacing looks at functions, sampled on the grid, and returns the spacing that resolves them within
// the given error. It takes no difference across a cut.
func wantedSpacing(grid []float64, functions [][]float64, cuts []float64, within float64) spacing {
	s := spacing{grid, slices.Repeat([]float64{(grid[len(grid)-1] - grid[0]) / leastUnits}, len(grid))}
	for _, f := range functions {
		derivative := slices.Clone(f)
		for k := 1; k <= order; k++ {
			for i := range len(grid) - k {
				derivative[i] = float64(k) * (derivative[i+1] - derivative[i]) / (grid[i+k] - grid[i])
			}
		}
		for i := range len(grid) - order {
			size := reach * math.Pow(within/math.Abs(derivative[i]), 1.0/order)
			if size > 0 && !slices.ContainsFunc(cuts, func(c float64) bool { return grid[i] <= c && c <= grid[i+order] }) {
				// No finer than a few times the grid, which knows nothing finer.
				size = max(size, (grid[i+order]-grid[i])/(3*order))
				for j := i + order/2 - 2; j <= i+order/2+2; j++ {
					s.size[j] = min(s.size[j], size)
				}
			}
		}
	}
	return s
}

// pin asks for a spacing at one point.
func (s *spacing) pin(x, size float64) {
	i, found := slices.BinarySearch(s.x, x)
	if !found {
		s.x, s.size = slices.Insert(slices.Clone(s.x), i, x), slices.Insert(s.size, i, math.Inf(1))
	}
	s.size[i] = min(s.size[i], size)
}

// walk returns points from low to high at the graded spacing times stretch.
func (s spacing) walk(low, high, stretch float64) []float64 {
	size := func(x float64) float64 {
		least := (high - low) / leastUnits
		for i, y := range s.x {
			if y >= low && y <= high {
				least = min(least, s.size[i]+grading*math.Abs(x-y))
			}
		}
		return stretch * least
	}
	// Short steps count the units; the centres then sit at equal counts.
	const substeps = 4
	path := []float64{low}
	for x := low; x < high; path = append(path, x) {
		x += size(x+size(x)/(2*substeps)) / substeps
	}
	last := len(path) - 1
	total := float64(last) - (path[last]-high)/(path[last]-path[last-1])
	points := make([]float64, max(2, int(math.Ceil(total/substeps))+1))
	for i := range len(points) - 1 {
		whole, part := math.Modf(total * float64(i) / float64(len(points)-1))
		points[i] = path[int(whole)] + part*(path[int(whole)+1]-path[int(whole)])
	}
	points[len(points)-1] = high
	return points
}

// centres returns the units' centres inside each segment, at most limit units in all with their overhang.
func (s spacing) centres(segments []float64, limit int) (all [][]float64) {
	for stretch := 1.0; ; stretch *= 1.05 {
		all = all[:0]
		for i, high := range segments[1:] {
			all = append(all, s.walk(segments[i], high, stretch))
		}
		if count := len(slices.Concat(all...)); count+2*overhang*len(all) <= limit || count == 2*len(all) {
			return all
		}
	}
}

// gridAround returns the centres and the midpoints between them.
func gridAround(centres [][]float64) (grid []float64) {
	flat := slices.Compact(slices.Concat(centres...))
	for i, x := range flat[1:] {
		grid = append(grid, flat[i], (flat[i]+x)/2)
	}
	return append(grid, flat[len(flat)-1])
}

// place chooses centres for a piece, good to the given error, from a guide: a trial function near it in time with
// the centres that it had, or else the start.
func (r *run) place(w *piece, guide *piece, within float64) error {
	p, segments := r.problem, r.survey.Segments()
	limit := maxUnits
	if r.settings.Network.Width > 0 {
		limit = r.settings.Network.Width
	}
	choose := func(s spacing) {
		for _, x := range segments {
			s.pin(x, math.Inf(1))
		}
		for _, detail := range slices.Concat(r.survey.Details(r.interval(w), r.faint(w.Begin)), w.Pins) {
			s.pin(detail.X, layerSpacing*detail.Width)
		}
		w.Centres = s.centres(segments, limit)
	}
	if guide == nil {
		grid := floats.Span(make([]float64, firstGrid+1), segments[0], segments[len(segments)-1])
		for range 3 { // each round can resolve three times finer detail
			start, kinks := r.survey.Start(grid)
			choose(wantedSpacing(grid, [][]float64{start}, kinks, within))
			grid = gridAround([][]float64{gridAround(w.Centres)})
		}
		return nil
	}
	levels := []float64{1}
	if guide.Begin == w.Begin {
		levels = guide.Trial.Nodes
	}
	grid := gridAround(guide.Centres)
	// The units must resolve g, which is not u.
	rows, err := model.NewRows(bare(guide.Trial), model.Query{Levels: levels, Aligned: true, Values: []model.Expr{p.U}}, len(grid), false, nil)
	if err == nil {
		choose(wantedSpacing(grid, rows.Evaluate(model.Points{Columns: [][]float64{grid}}), segments[1:len(segments)-1], within))
	}
	return err
}

// pinMisfit asks for finer units at the few places that hold most of the residual, if there are such.
func pinMisfit(w *piece, places, misfit []float64) {
	const outstanding = 4 // times the mean
	centres, mean := slices.Concat(w.Centres...), floats.Sum(misfit)/float64(len(misfit))
	w.Pins = slices.Clip(w.Pins)
	for i, x := range places {
		if k, _ := slices.BinarySearch(centres, x); misfit[i] > outstanding*mean && k > 0 && k < len(centres) {
			w.Pins = append(w.Pins, survey.Detail{X: x, Width: centres[k] - centres[k-1]})
		}
	}
}

// placedNetwork returns the inputs and the network for the given centres. Each segment has an input that is
// x there and constant elsewhere, so u may kink between segments.
func (r *run) placedNetwork(centres [][]float64, outputs int) ([]model.Expr, *model.Network) {
	x, net := r.problem.Space[0].Var, &model.Network{}
	var inputs []model.Expr
	var reads []int
	add := func(segment int, centre, size float64) {
		at := make([]float64, len(centres))
		for i, other := range centres {
			at[i] = min(max(centre, other[0]), other[len(other)-1])
		}
		at[segment] = centre
		net.Centre, net.Scale, reads = append(net.Centre, at), append(net.Scale, steepness/size), append(reads, segment)
	}
	for segment, c := range centres {
		last, input := len(c)-1, x
		if segment > 0 {
			input = formula.Call("max", input, formula.Num(c[0]))
		}
		if segment < len(centres)-1 {
			input = formula.Call("min", input, formula.Num(c[last]))
		}
		inputs = append(inputs, input)
		for i, centre := range c {
			lo, hi := max(0, i-1), min(last, i+1)
			add(segment, centre, (c[hi]-c[lo])/float64(hi-lo))
		}
		for k := 1.0; k <= overhang; k++ {
			add(segment, c[0]-k*(c[1]-c[0]), c[1]-c[0])
			add(segment, c[last]+k*(c[last]-c[last-1]), c[last]-c[last-1])
		}
	}
	// A width that is set is met exactly, with wider units spread over the line.
	for k := 0; len(reads) < r.settings.Network.Width; k++ {
		c := centres[k%len(centres)]
		_, fraction := math.Modf(math.Phi * float64(k+1))
		add(k%len(centres), c[0]+fraction*(c[len(c)-1]-c[0]), (c[len(c)-1]-c[0])/(2+float64(k)/2))
	}
	net.Sizes = []int{len(inputs), len(reads), outputs}
	net.Theta = make([]float64, model.Parameters(net.Sizes))
	for j, segment := range reads {
		net.Layer(0).Row(j)[segment] = 1
	}
	return inputs, net
}

// unitDensity puts an equal share of the points between each two centres.
func (r *run) unitDensity(centres [][]float64) *sampler.Density {
	// The combinations of units that are small everywhere are largest near the ends, so points crowd there.
	crowd := []float64{0.02, 0.15, 0.5}
	edges := slices.Concat(centres...)
	for _, c := range centres {
		for _, fraction := range crowd {
			last := len(c) - 1
			edges = append(edges, c[0]+fraction*(c[1]-c[0]), c[last]-fraction*(c[last]-c[last-1]))
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	return r.problem.Domain.Steps(0, edges, slices.Repeat([]float64{1}, len(edges)-1))
}

package solution

import (
	"cmp"
	"math"
	"slices"

	"pinn/internal/geometry"
	"pinn/problem"
	"pinn/sampler"
)

// An extreme is found as the largest height, which is the formula times [signOf] the kind. A rule's points miss each summit by
// more than near summits may differ, so every hill that could be the highest is closed in on.

const (
	// Between its points a site may rise by the share hope of the spread of their heights.
	hope = 0.15
	// A window has windowOrder points a side. Each is zoom times as wide as the last, and there are at most mostZooms.
	windowOrder, zoom, mostZooms = 8, 0.25, 24
)

// mostHills bounds those that are closed in on, by the number of axes. Each zoom keeps the better half.
var mostHills = [problem.QuadratureAxes + 1]int{1, 64, 24, 8}

// hill is the highest point that is known of one.
type hill struct {
	reading
	height float64
	// point is its position in its rule, and x its free coordinates. half is how far around it the summit may lie.
	point   int
	x, half geometry.Point
}

// height returns that of a point, or NaN if it is left out. Next to a jump in the data the solution overshoots, so there
// only what is sure counts.
func (o observed) height(i int) float64 {
	if !o.kept(i) {
		return math.NaN()
	}
	h := signOf(o.output.Kind) * o.values()[i]
	if o.own[exemptRow][i] != 0 {
		const sure = 4
		h -= sure * o.doubt(0, i)
	}
	return h
}

// top returns a site's highest point, or -1, and by how much the formula may be higher between its points.
func (o observed) top(s site) (point int, rise float64) {
	point, best := -1, math.Inf(-1)
	for i := s.from; i < s.to; i++ {
		if h := o.height(i); h > best {
			point, best = i, h
		}
	}
	low, high := span(o.values()[s.from:s.to])
	return point, hope * max(0, high-low)
}

func (o observed) hillAt(point int) hill {
	h := hill{height: o.height(point), point: point}
	h.Value = signOf(o.output.Kind) * h.height
	for i := 0; i < len(o.free) && i < len(h.x); i++ {
		h.x[i] = o.Columns[o.free[i]][point]
	}
	return h
}

// summit returns the highest point of a rule, with the largest error on its patch.
func (o observed) summit() hill {
	best, ceiling := hill{height: math.Inf(-1), point: -1}, math.Inf(-1)
	var own site
	for _, s := range o.sites {
		if point, rise := o.top(s); point >= 0 {
			if ceiling = max(ceiling, o.height(point)+rise); o.height(point) > best.height {
				best, own = o.hillAt(point), s
			}
		}
	}
	if best.point < 0 {
		best.Value = math.NaN()
		return best
	}
	for i := range o.weight {
		if o.kept(i) && o.patch(i) == o.patch(best.point) && o.own[exemptRow][i] == 0 && o.sameSides(best.point, i) {
			best.Error = max(best.Error, o.doubt(0, i))
		}
	}
	best.Error = max(best.Error, o.doubt(0, best.point)+math.Abs(best.Value-o.values()[best.point]))
	// A summit on the edge of a part that moves with the solution is off by as much as the formula changes across its error.
	least, most := span(o.values()[own.from:own.to])
	for k, margin := range o.margins(own) {
		if low, high := span(o.own[o.row(1+k)][own.from:own.to]); o.output.Where.Valid() && low < margin && high > -margin && high > low {
			best.Error += margin * (most - least) / (high - low)
		}
	}
	best.Error, best.slack, best.unsettled = best.Error+o.rounding()*math.Abs(best.Value), ceiling-best.height, o.unsettled(best.point)
	return best
}

// hills returns the points that may lie on the highest hill, one for each part of a site that a first window covers.
func (o observed) hills(best float64) (all []hill) {
	for _, s := range o.sites {
		point, rise := o.top(s)
		var found []hill
		for i := s.from; point >= 0 && i < s.to; i++ {
			if o.height(i)+rise >= best {
				found = append(found, o.hillAt(i))
				for axis := range o.free {
					found[len(found)-1].half[axis] = zoom * s.leaf.Width(axis)
				}
			}
		}
		all = append(all, o.distinct(found, math.MaxInt)...)
	}
	return o.distinct(all, mostHills[len(o.free)])
}

// distinct returns up to so many of the highest hills, leaving out any that lies well inside the window of a higher one.
func (g *Gauge) distinct(hills []hill, most int) (kept []hill) {
	const wellInside = 0.5
	slices.SortStableFunc(hills, func(a, b hill) int { return cmp.Compare(b.height, a.height) })
	for _, h := range hills {
		if len(kept) < most && !slices.ContainsFunc(kept, func(k hill) bool { return k.distance(h.x, len(g.free)) < wellInside }) {
			kept = append(kept, h)
		}
	}
	return kept
}

// distance returns how far off a point is, in halves of the window.
func (h hill) distance(x geometry.Point, axes int) (d float64) {
	for i := range axes {
		d = max(d, math.Abs(x[i]-h.x[i])/h.half[i])
	}
	return d
}

// extreme reads a maximum or a minimum.
func (g *Gauge) extreme(at moment, points int) reading {
	surveyed := g.survey(at)[0]
	first, rise := g.uncover(at, surveyed.seen, points)
	r := g.search(at, first)
	if r.slack += rise; surveyed.hides && r.slack < r.Error {
		g.noteValue(r.Value)
	}
	return r
}

// search finds the extreme from a rule that shows every hill.
func (g *Gauge) search(at moment, first observed) reading {
	best := first.summit()
	if best.point < 0 {
		return best.reading
	} else if first.sites[0].leaf == nil {
		return g.climb(at, first)
	}
	hills := first.hills(best.height)
	for round := 0; round < mostZooms; round++ {
		open := false
		for i, h := range hills {
			if round == 0 || h.slack > negligible*h.Error {
				hills[i], open = g.closeIn(at, h), true
			}
		}
		hills = g.distinct(hills, max(1, mostHills[len(g.free)]>>(round+1)))
		top := hills[0].height
		if hills = slices.DeleteFunc(hills, func(h hill) bool { return h.height+h.slack < top }); !open {
			break
		}
	}
	if best = hills[0]; best.slack > best.Error { // after so many zooms, that is a jump
		best.slack = 0
	}
	return best.reading
}

// closeIn looks at the window around a hill, and narrows that unless the summit may lie beyond it.
func (g *Gauge) closeIn(at moment, h hill) hill {
	const atEdge = 0.9
	var window geometry.Box
	for i := range g.free {
		window.Low[i], window.High[i] = h.x[i]-h.half[i], h.x[i]+h.half[i]
	}
	tree := g.tree(at.Trial, &window)
	if h.slack = 0; tree == nil {
		return h
	}
	o := g.observe(at, g.gaussRule(at.Trial, tree, func(int) int { return windowOrder }), true)[0]
	next, narrowing := o.summit(), zoom
	if edge := g.edge(at, o, h.half); edge.height > next.height {
		next.Value, next.height, next.x = edge.Value, edge.height, edge.x
	}
	if next.point < 0 {
		return h
	} else if next.height <= h.height {
		next.Value, next.height, next.x = h.Value, h.height, h.x
	} else if h.distance(next.x, len(g.free)) > atEdge && next.height-h.height > negligible*next.Error {
		narrowing = 1
	}
	for i := range g.free {
		next.half[i] = narrowing * h.half[i]
	}
	next.Error = max(next.Error, h.Error)
	return next
}

// edge returns the highest point on the edge of a part that moves with the solution, which no rule follows. It halves the
// way from each point outside to the nearest one inside.
func (g *Gauge) edge(at moment, o observed, scale geometry.Point) hill {
	const halvings = 32
	var in, out []int
	for i := 0; g.output.Where.Valid() && g.switches != nil && i < o.Len(); i++ {
		if o.kept(i) {
			in = append(in, i)
		} else {
			out = append(out, i)
		}
	}
	if in == nil || out == nil {
		return hill{height: math.Inf(-1)}
	}
	nearest := make([]int, len(out))
	for k, i := range out {
		least := math.Inf(1)
		for _, j := range in {
			squares := 0.0
			for a, axis := range g.free {
				squares += square((o.Columns[axis][i] - o.Columns[axis][j]) / scale[a])
			}
			if squares < least {
				nearest[k], least = j, squares
			}
		}
	}
	inner, outer, inside := gather(o.Columns, nearest), gather(o.Columns, out), make([]bool, len(out))
	for range halvings {
		middle := gather(o.Columns, out)
		for axis, column := range middle {
			for k := range column {
				column[k] = (inner[axis][k] + outer[axis][k]) / 2
			}
		}
		g.problem.Domain.Inside(middle, inside)
		seen := g.observe(at, g.listRule(at.Trial, middle, len(out)), false)[0]
		for axis, column := range middle {
			for k, x := range column {
				if seen.kept(k) && inside[k] {
					inner[axis][k] = x
				} else {
					outer[axis][k] = x
				}
			}
		}
	}
	return g.observe(at, g.listRule(at.Trial, inner, len(out)), true)[0].summit()
}

// climb closes in on an extreme in many dimensions, from the highest point of each sample. The last gain is still in doubt.
func (g *Gauge) climb(at moment, first observed) reading {
	const mostClimbs = 12
	var starts []int
	for _, s := range first.sites {
		if point, _ := first.top(s); point >= 0 {
			starts = append(starts, point)
		}
	}
	domain, best := g.problem.Domain, first.summit()
	from := sampler.Points{X: first.Columns, Extra: make([]float64, first.Len()), Weight: first.weight}.Pick(starts)
	for axis := 0; g.output.On != nil && axis < len(from.X); axis++ {
		from.Normal = append(from.Normal, make([]float64, len(starts)))
		for k, x := range from.X[axis] {
			if x == domain.Low[axis] || x == domain.High[axis] { // it stays on its face
				from.Normal[axis][k] = 1
			}
		}
	}
	look := func(points sampler.Points) observed {
		return g.observe(at, g.listRule(at.Trial, points.X, points.Len()), true)[0]
	}
	for range mostClimbs {
		trail, _ := domain.Climb(from, problem.Expr{}, func(points sampler.Points) []float64 {
			o, heights := look(points), make([]float64, points.Len())
			for i := range heights {
				heights[i] = o.height(i)
			}
			return heights
		})
		next := look(trail).summit()
		next.slack, from = 2*(next.height-best.height), trail.Pick([]int{next.point})
		next.Error = max(next.Error, best.Error)
		if best = next; best.slack <= negligible*best.Error {
			break
		}
	}
	return best.reading
}

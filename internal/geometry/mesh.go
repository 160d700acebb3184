package geometry

import (
	"math"
	"slices"

	"pinn/internal/team"
	"pinn/sampler"
)

// Mesh is the patches of a tree, with a quadrature rule for each, for each face between two, and for each face on a
// boundary.
type Mesh struct {
	Tree   *Tree
	Layout *Layout
	// Leaves has the leaf of each patch.
	Leaves []*Tree
	// Interior has a site for each patch, in order.
	Interior, Faces Sample
	Boundaries      []Sample
}

// Sample is the points of some sites, with a column for each axis.
type Sample struct {
	X [][]float64
	// Weight is the volume or area that each point stands for.
	Weight []float64
	// Normal points out of a site's Patch, and Across is the same point as its Other sees it.
	Normal, Across [][]float64
	Sites          []Site
}

// Site is the points From to To, which lie in a patch or on one of its faces. Other is the patch across the face, or -1.
type Site struct{ Patch, Other, From, To int }

// Mesher makes meshes, and remembers the rules of curved pieces from one to the next.
type Mesher struct {
	Team *team.Team
	// Order gives the number of Gauss points along each axis for a degree.
	Order func(degree int) int

	rules map[job][]sheet
}

// job asks for the rules of one cell, or of the face on an axis between two, either of which may be absent.
type job struct {
	below, above *cell
	axis, order  int
	face         Box
}

const inside = -1 // as a job's axis

// sheet is a rule, and the pieces on its two sides. A piece is -1 where the domain has none.
type sheet struct {
	first, second int
	nodes         []node
	volume        bool
}

// Mesh returns the mesh of a tree.
func (m *Mesher) Mesh(t *Tree) *Mesh { return m.mesh(t, m.jobs(t)) }

// Interiors returns a mesh with the interior points of some leaves alone. Its layout cannot locate a point.
func (m *Mesher) Interiors(t *Tree, wanted func(leaf *Tree) bool) *Mesh {
	var jobs []job
	t = t.Edit(func(leaf *Tree) *Tree {
		if leaf.Empty() || !wanted(leaf) {
			return &Tree{cell: &cell{Box: leaf.Box, region: leaf.region}}
		}
		jobs = append(jobs, job{leaf.cell, leaf.cell, inside, m.Order(leaf.Degree), leaf.Box})
		return leaf
	})
	return m.mesh(t, jobs)
}

func (m *Mesher) mesh(t *Tree, jobs []job) *Mesh {
	r := t.region
	mesh := &Mesh{Tree: t, Layout: t.Layout(), Boundaries: make([]Sample, len(r.Boundaries))}
	first := map[*cell]int{}
	t.Leaves(func(leaf *Tree) {
		first[leaf.cell] = len(mesh.Leaves)
		for range leaf.pieces {
			mesh.Leaves = append(mesh.Leaves, leaf)
		}
	})
	sheets := make([][]sheet, len(jobs))
	m.Team.Run(len(jobs), func(_, i int) {
		if sheets[i] = m.rules[jobs[i]]; sheets[i] == nil {
			sheets[i] = jobs[i].run()
		}
	})
	m.rules = make(map[job][]sheet, len(jobs))
	type placed struct {
		Site
		nodes []node
	}
	samples := map[*Sample][]placed{}
	for i, j := range jobs {
		m.rules[j] = sheets[i]
		for _, s := range sheets[i] {
			site, to := Site{Patch: first[j.below] + s.first, Other: -1}, &mesh.Faces
			switch {
			case s.volume:
				to = &mesh.Interior
			case s.first >= 0 && s.second >= 0:
				site.Other = first[j.above] + s.second
			default:
				if s.first < 0 {
					site.Patch = first[j.above] + s.second
				}
				boundary := j.boundary(s)
				if boundary < 0 {
					continue
				}
				to = &mesh.Boundaries[boundary]
			}
			samples[to] = append(samples[to], placed{site, s.nodes})
		}
	}
	for s, sites := range samples {
		count := 0
		for _, site := range sites {
			site.From, site.To, count = count, count+len(site.nodes), count+len(site.nodes)
			s.Sites = append(s.Sites, site.Site)
		}
		s.allocate(r, count, s != &mesh.Interior, s == &mesh.Faces)
		for i, site := range sites {
			s.fill(r, s.Sites[i].From, site.nodes)
		}
	}
	return mesh
}

func (m *Mesher) jobs(t *Tree) (jobs []job) {
	r := t.region
	t.Leaves(func(leaf *Tree) {
		if !leaf.Empty() {
			jobs = append(jobs, job{leaf.cell, leaf.cell, inside, m.Order(leaf.Degree), leaf.Box})
		}
	})
	join := func(below, above *Tree, axis int) {
		facing(below, above, axis, func(below, above *Tree, face Box) {
			if !below.Empty() || !above.Empty() {
				jobs = append(jobs, job{below.cell, above.cell, axis, m.Order(max(below.Degree, above.Degree)), face})
			}
		})
	}
	var walk func(*Tree)
	walk = func(t *Tree) {
		if t.Leaf() {
			return
		}
		if t.Axis < r.Space {
			join(t.Below, t.Above, t.Axis)
		}
		walk(t.Below)
		walk(t.Above)
	}
	walk(t)
	for axis := range r.Space {
		if r.Periodic[axis] {
			join(t, t, axis)
			continue
		}
		for _, high := range []bool{false, true} {
			t.onFace(axis, high, func(leaf *Tree) {
				j := job{nil, leaf.cell, axis, m.Order(leaf.Degree), leaf.Box}
				if j.face.High[axis] = leaf.Low[axis]; high {
					j.below, j.above, j.face.Low[axis], j.face.High[axis] = leaf.cell, nil, leaf.High[axis], leaf.High[axis]
				}
				if !leaf.Empty() {
					jobs = append(jobs, j)
				}
			})
		}
	}
	return jobs
}

// any returns one of the job's cells.
func (j job) any() *cell {
	if j.below != nil {
		return j.below
	}
	return j.above
}

// boundary returns the boundary on which a sheet with one side lies, or -1.
func (j job) boundary(s sheet) int {
	r := j.any().region
	if j.below == nil || j.above == nil {
		return r.faceBoundary(sampler.Face{Axis: j.axis, High: j.above == nil})
	}
	middle := s.nodes[len(s.nodes)/2]
	return r.cutBoundary(middle.x, middle.normal)
}

// run makes the job's rules. Normals point out of the first piece, or out of the second if there is no first.
func (j job) run() (sheets []sheet) {
	c := j.any()
	axes := len(c.region.Vars)
	if j.axis != inside {
		sheets = j.runFace()
	}
	for i := 0; j.axis == inside && i < len(c.pieces); i++ {
		q := c.quadrature(c.levels, j.order, c.pieces[i].Box)
		nodes := slices.DeleteFunc(q.rule(c.Box, axes, nil), func(n node) bool { return signsAt(q.probes, n.x) != c.pieces[i].signs })
		if len(nodes) == 0 { // a sliver that only the survey's lines met
			nodes = q.bySigns(c.quadrature(c.levels, surveyOrder, c.Box).rule(c.Box, axes, nil))[0].nodes[:1]
		}
		sheets = append(sheets, sheet{first: i, nodes: nodes, volume: true})
	}
	for i := 0; j.axis == inside && i < len(c.levels); i++ {
		q := c.quadrature(c.levels, j.order, leastPiece(c))
		for _, g := range groupBy(q.rule(c.Box, axes, q.probes[i]), func(n node) uint64 { return signsAt(q.probes, n.x) | 1<<i }) {
			sheets = append(sheets, sheet{first: c.pieceWith(g.signs), second: c.pieceWith(g.signs &^ (1 << i)), nodes: g.nodes})
		}
	}
	sheets = slices.DeleteFunc(sheets, func(s sheet) bool { return s.first < 0 && s.second < 0 })
	for _, s := range sheets {
		for i := 0; s.first < 0 && i < len(s.nodes); i++ {
			for axis := range s.nodes[i].normal {
				s.nodes[i].normal[axis] *= -1
			}
		}
	}
	return sheets
}

// runFace makes the rules of a flat face.
func (j job) runFace() (sheets []sheet) {
	r := j.any().region
	var levels []*level
	var probes [2][]*probe
	cells := [2]*cell{j.below, j.above}
	for side, c := range cells {
		for i := 0; c != nil && i < len(c.levels); i++ {
			if probes[side] = append(probes[side], newProbe(c.levels[i])); !slices.Contains(levels, c.levels[i]) {
				levels = append(levels, c.levels[i])
			}
		}
	}
	extent := leastPiece(j.below, j.above)
	for axis := range r.Vars {
		extent.High[axis] = min(extent.High[axis], j.face.Width(axis))
	}
	nodes := j.any().quadrature(levels, j.order, extent).rule(j.face, len(r.Vars), nil)
	_, switches := r.planes.Load(plane{j.axis, j.face.Low[j.axis]})
	for i := range nodes {
		nodes[i].normal[j.axis], nodes[i].plain = 1, !switches && r.Box.Low[j.axis] < j.face.Low[j.axis] && j.face.Low[j.axis] < r.Box.High[j.axis]
	}
	// Each side is read on its own face, which differs across a periodic seam.
	pieceOf := func(side int, x Point) int {
		if cells[side] == nil {
			return -1
		}
		x[j.axis] = [2]float64{cells[side].High[j.axis], cells[side].Low[j.axis]}[side]
		return cells[side].pieceWith(signsAt(probes[side], x))
	}
	groups := []group{{nodes: nodes}}
	if len(levels) > 0 {
		groups = groupBy(nodes, func(n node) uint64 { return uint64(1+pieceOf(0, n.x))<<32 | uint64(1+pieceOf(1, n.x)) })
	}
	for _, g := range groups {
		sheets = append(sheets, sheet{first: pieceOf(0, g.nodes[0].x), second: pieceOf(1, g.nodes[0].x), nodes: g.nodes})
	}
	return sheets
}

// leastPiece returns a box with the least width that a piece of the cells has along each axis.
func leastPiece(cells ...*cell) (least Box) {
	for axis := range least.High {
		least.High[axis] = math.Inf(1)
		for _, c := range cells {
			for i := 0; c != nil && i < len(c.pieces); i++ {
				least.High[axis] = min(least.High[axis], c.pieces[i].Width(axis))
			}
		}
	}
	return least
}

func (s *Sample) allocate(r *Region, count int, surface, paired bool) {
	columns := func(n int) (all [][]float64) {
		for range n {
			all = append(all, make([]float64, count))
		}
		return all
	}
	s.X, s.Weight = columns(len(r.Vars)), make([]float64, count)
	if surface {
		s.Normal = columns(r.Space)
	}
	if paired {
		s.Across = columns(len(r.Vars))
	}
}

// fill writes nodes from a position on. The sides of a face are read a gap away from it, where each has its own material.
// A plain face has no gap, as what lies in one is never asked.
func (s *Sample) fill(r *Region, from int, nodes []node) {
	for axis, column := range s.X {
		gap := r.gap(axis)
		for i := range nodes {
			x, normal := nodes[i].x[axis], nodes[i].normal[axis]
			if r.Log[axis] {
				x = math.Exp(x)
			}
			if column[from+i] = x; axis < len(s.Normal) {
				s.Normal[axis][from+i] = normal
			}
			if s.Across != nil && nodes[i].plain {
				s.Across[axis][from+i] = x
			} else if s.Across != nil {
				across, step := x, gap*normal
				if normal == 1 && x == r.Box.High[axis] { // a periodic seam, whose place is known exactly
					const finer = 0.01
					across, step = r.Box.Low[axis], finer*step
				}
				column[from+i], s.Across[axis][from+i] = x-step, across+step
			}
		}
	}
	for i := range nodes {
		s.Weight[from+i] = nodes[i].weight
	}
}

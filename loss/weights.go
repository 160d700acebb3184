package loss

import (
	"cmp"
	"math"
	"slices"

	"pinn/internal/geometry"
	"pinn/internal/kernel"
)

// A row is divided by the size of its linearisation at the shortest wave that its patch holds, which puts it in units of
// the unknowns. It is then multiplied by the root of how stiff the equations are there, which makes the loss an energy:
// for σ·c·u − div(k grad u) at wave number κ, the stiffness is σ·c + k·κ² in a patch, and that over κ on a face.
//
// A thin patch is stiff only across. Heat that its rows fail to balance spreads along it, where it is soft, so the
// rows that balance heat take the stiffness of its softest axis.

const (
	// meanWeight is the weight of a site's mean row beside its others. It only steadies the factor, as that row is met exactly.
	meanWeight = 10
	// valueWeight is that of a jump in value beside one in flux. A larger one stiffens the patches at a singular corner, and
	// that error is felt far from it.
	valueWeight = 0.5
	// The softer side of a face counts as at least leastStiffness of the stiffer one.
	leastStiffness = 1e-6
	// A row weighs at most mostThinness times more for the thinness of its patch.
	mostThinness = 300
	// across is the least component of a normal along an axis for a face to count as across it.
	across = 1e-9
)

// meanWeight returns the factor on the integral of a formula over a site that gives its mean row.
func (t *patchTerm) meanWeight(site, formula int) float64 {
	s := t.sample.Sites[site]
	if !t.formulas[formula].conserves {
		return 0
	}
	return meanWeight * t.weights[site*len(t.formulas)+formula] / math.Sqrt(kernel.Sum(t.sample.Weight[s.From:s.To]))
}

// waveNumbers returns those of the shortest waves that a patch holds.
func (s *Patched) waveNumbers(patch int) (numbers geometry.Point) {
	p := &s.mesh.Layout.Patches[patch]
	for axis := range s.problem.Space {
		numbers[axis] = float64(max(p.Degree, 2)) / p.Box.Width(axis)
	}
	return numbers
}

// termSizes sets sizes, by formula and unknown, to those of the entries of a site's side at the given wave numbers.
func (s *Patched) termSizes(sizes []float64, t *patchTerm, site, side int, numbers geometry.Point, sigma float64) {
	clear(sizes)
	for k, e := range t.entries {
		size := t.typical[(site*t.sides+side)*len(t.entries)+k] * s.scales[e.unknown]
		if e.stored {
			size *= sigma
		}
		for axis, order := range e.orders {
			for range order {
				size *= numbers[axis]
			}
		}
		sizes[e.formula*len(s.scales)+e.unknown] += size
	}
}

// stiffness describes the equations on a mesh, by patch and equation.
type stiffness struct {
	sigma, volume float64
	// softest is the size along the axis where that is least, and usual, by equation alone, the typical whole size. Dividing
	// by that makes the equations weigh alike, whatever their units.
	softest, usual []float64
}

// weigh sets the sizes of the rows for the rate σ of the slab and, if asked, their weights.
func (s *Patched) weigh(sigma float64, weights bool) {
	for _, t := range s.terms {
		t.sizes = resize(t.sizes, len(t.sample.Sites)*len(t.formulas))
		t.weights = resize(t.weights, len(t.sizes))
	}
	k, interior := s.measure(sigma), s.terms[0]
	if s.measured = k; weights {
		s.weighed = k
	}
	for at := 0; weights && at < len(interior.sizes); at++ {
		unit := 1 / math.Sqrt(k.volume*k.usual[at%len(k.usual)])
		interior.setWeights(at, unit/math.Sqrt(interior.sizes[at]), unit/math.Sqrt(k.softest[at]))
	}
	for _, t := range s.terms[1:] {
		s.team.Each(len(t.sample.Sites), func(_, site int) { s.weighFace(t, site, k, weights) })
	}
}

// setWeights takes a row's weight by the stiffness across its patch, and by that along it.
func (t *patchTerm) setWeights(at int, stiff, soft float64) {
	t.weights[at] = max(stiff, min(soft, mostThinness*stiff))
}

// measure finds the sizes of the equations in each patch.
func (s *Patched) measure(sigma float64) *stiffness {
	interior, m := s.terms[0], len(s.scales)
	k := &stiffness{sigma: sigma, softest: make([]float64, len(interior.sizes)), usual: make([]float64, m)}
	known, sizes, flat := make([]float64, m), make([]float64, m*m), make([]float64, m*m)
	for patch, site := range interior.sample.Sites {
		numbers, share := s.waveNumbers(patch), kernel.Sum(interior.sample.Weight[site.From:site.To])
		k.volume += share
		s.termSizes(sizes, interior, patch, 0, numbers, sigma)
		for e := range m {
			size := kernel.Sum(sizes[e*m : (e+1)*m])
			if interior.sizes[patch*m+e], k.softest[patch*m+e] = size, size; size > 0 {
				k.usual[e], known[e] = k.usual[e]+share*math.Log(size), known[e]+share
			}
		}
		s.termSizes(flat, interior, patch, 0, geometry.Point{}, sigma)
		for axis := 0; axis < len(s.problem.Space) && len(s.problem.Space) > 1; axis++ {
			var along geometry.Point
			along[axis] = numbers[axis]
			s.termSizes(sizes, interior, patch, 0, along, sigma)
			for e := range m {
				if size := kernel.Sum(sizes[e*m : (e+1)*m]); size > kernel.Sum(flat[e*m:(e+1)*m]) {
					k.softest[patch*m+e] = min(k.softest[patch*m+e], size*float64(len(s.problem.Space)))
				}
			}
		}
	}
	for e := range k.usual {
		if k.usual[e] = math.Exp(k.usual[e] / known[e]); known[e] == 0 {
			k.usual[e] = cmp.Or(s.problem.Equations[e].Size, 1)
		}
	}
	for at, size := range interior.sizes {
		interior.sizes[at], k.softest[at] = cmp.Or(size, k.usual[at%m]), cmp.Or(k.softest[at], k.usual[at%m])
	}
	return k
}

// side describes one formula on one side of a face.
type side struct {
	// size is that of its linearisation, of which byValue is by the unknowns' values.
	size, byValue float64
	// importance is the root of the energy of a change by the unknowns' scales on the face, and thinness the factor by which
	// the patch is softer along the face than across it.
	importance, thinness float64
}

// sides describes each formula on one side of a face.
func (s *Patched) sides(t *patchTerm, index, which int, normal geometry.Point, k *stiffness) []side {
	m, site := len(s.scales), t.sample.Sites[index]
	patch := [2]int{site.Patch, site.Other}[which]
	scratch := make([]float64, (2*len(t.formulas)+m+1)*m)
	own, flat, sizes, energy := scratch[:len(t.formulas)*m], scratch[len(t.formulas)*m:][:len(t.formulas)*m], scratch[2*len(t.formulas)*m:][:m*m], scratch[len(scratch)-m:]
	numbers, thinness := s.waveNumbers(patch), 1.0
	s.termSizes(own, t, index, which, numbers, 0)
	s.termSizes(flat, t, index, which, geometry.Point{}, 0)
	kernel.Product(numbers[:], numbers[:], normal[:])
	s.termSizes(sizes, s.terms[0], patch, 0, numbers, k.sigma)
	for e := range m {
		row := sizes[e*m : (e+1)*m]
		total := kernel.Sum(row)
		for j := 0; j < m && total > 0; j++ {
			energy[j] += row[j] / total * row[j] / k.usual[e] / kernel.Sum(numbers[:]) / k.volume
		}
		thinness = max(thinness, total/k.softest[patch*m+e])
	}
	all := make([]side, len(t.formulas))
	for f := range all {
		all[f] = side{size: kernel.Sum(own[f*m : (f+1)*m]), byValue: kernel.Sum(flat[f*m : (f+1)*m]), thinness: thinness}
		for j := 0; j < m && all[f].size > 0; j++ {
			all[f].importance += own[f*m+j] / all[f].size * math.Sqrt(energy[j])
		}
	}
	return all
}

// weights returns a formula's weight by the stiffness across the patch, and by that along it.
func (s side) weights() (stiff, soft float64) {
	if s.size == 0 {
		return math.Inf(1), math.Inf(1)
	}
	return s.importance / s.size, s.importance / math.Sqrt(s.thinness) / (s.byValue + (s.size-s.byValue)/s.thinness)
}

func (s *Patched) weighFace(t *patchTerm, index int, k *stiffness, weights bool) {
	normal := meanNormal(t.sample, t.sample.Sites[index])
	first := s.sides(t, index, 0, normal, k)
	second := first
	if t.sides == 2 {
		second = s.sides(t, index, 1, normal, k)
	}
	for f, formula := range t.formulas {
		at, a, b := index*len(t.formulas)+f, first[f], second[f]
		if t.sizes[at] = max(a.size, b.size); t.sides == 2 && !slices.ContainsFunc(formula.axes, func(axis int) bool { return normal[axis] > across }) {
			t.sizes[at] = 0
		}
		switch stiff, soft := a.weights(); {
		case !weights:
		case t.sizes[at] == 0 || a.importance+b.importance == 0:
			t.setWeights(at, 0, 0)
		case formula.conserves: // the stiffer side takes up a jump in flux
			otherStiff, otherSoft := b.weights()
			t.setWeights(at, min(stiff, otherStiff), min(soft, otherSoft))
		case t.sides == 1:
			t.setWeights(at, stiff, 0)
		default: // and the softer side one in value
			mean := math.Sqrt2 * a.importance * b.importance / math.Hypot(a.importance, b.importance)
			t.setWeights(at, valueWeight*max(mean, math.Sqrt(leastStiffness)*max(a.importance, b.importance))/t.sizes[at], 0)
		}
	}
}

// meanNormal returns the mean size of each component of a site's normal.
func meanNormal(s *geometry.Sample, site geometry.Site) (normal geometry.Point) {
	for axis, column := range s.Normal {
		for _, n := range column[site.From:site.To] {
			normal[axis] += math.Abs(n) / float64(site.To-site.From)
		}
	}
	return normal
}

func resize(s []float64, n int) []float64 { return slices.Grow(s[:0], n)[:n] }

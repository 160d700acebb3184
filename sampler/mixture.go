package sampler

import (
	"sort"

	"gonum.org/v1/gonum/floats"
)

// Part is a density and its share of the points. A nil Density is uniform.
type Part struct {
	Share   float64
	Density *Density
}

// Mixture is a blend of densities, each with a stratified draw of its own. Shares are
// relative, and a mixture without any is uniform.
type Mixture []Part

// A quota is what one part of a mixture has to draw.
type quota struct {
	source  Source
	n       int
	density *Density
}

// allot shares out n points, rounding at random so that no part is favoured. No quota is empty.
func (m Mixture) allot(s Source, n int) []quota {
	total := 0.0
	for _, part := range m {
		total += part.Share
	}
	if !(total > 0) {
		m, total = Mixture{{Share: 1}}, 1
	}
	var quotas []quota
	offset, sum, given := open(uint32(mix(s.Seed+golden))), 0.0, 0
	for k, part := range m {
		sum += part.Share
		if due := min(n, int(sum/total*float64(n)+offset)); due > given {
			quotas = append(quotas, quota{s.Split(uint64(k)), due - given, part.Density})
			given = due
		}
	}
	return quotas
}

// Interior returns exactly n points strictly inside the domain.
func (d *Domain) Interior(s Source, n int, m Mixture) Points {
	quotas := m.allot(s, n)
	var u cloud
	means := make([]float64, len(quotas))
	for k, q := range quotas {
		var drawn cloud
		drawn, means[k] = d.draw(q.source, q.n, q.density)
		u = u.join(drawn)
	}
	if len(quotas) == 0 || len(quotas) == 1 && quotas[0].density == nil {
		return d.points(u)
	}
	pdf := make([]float64, n)
	for k, q := range quotas {
		floats.AddScaled(pdf, float64(q.n)/float64(n)/means[k], q.density.values(u))
	}
	p := d.points(u)
	floats.Div(p.Weight, pdf)
	if d.cut != nil { // the means are estimates, and this cancels their common error
		floats.Scale(float64(n)/floats.Sum(p.Weight), p.Weight)
	}
	return p
}

// cumulate turns masses into their running sums, in place.
func cumulate(mass []float64) []float64 { return floats.CumSum(mass, mass) }

// choose maps each number in (0, 1) to an index, with chances given by running sums of masses.
func choose(running, u []float64) []int {
	indices := make([]int, len(u))
	for i, v := range u {
		indices[i] = sort.SearchFloat64s(running, v*running[len(running)-1])
	}
	return indices
}

package sampler

import "math/rand/v2"

// Kind is a way of filling the unit cube.
type Kind int

const (
	// Sobol is a low-discrepancy sequence, scrambled afresh by each seed.
	Sobol Kind = iota
	// Uniform is independent random points.
	Uniform
)

// Source names a sequence of points. It has no state: the same Source gives the same points.
type Source struct {
	Seed uint64
	Kind Kind
}

// golden is 2⁶⁴/φ, the stride of SplitMix64.
const golden = 0x9e3779b97f4a7c15

// mix is the finaliser of SplitMix64.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Split returns an independent source for each list of keys.
func (s Source) Split(keys ...uint64) Source {
	for _, key := range keys {
		s.Seed = mix(mix(s.Seed+golden) + key*golden)
	}
	return s
}

// Unit returns n points in the open unit cube, a column per axis.
func (s Source) Unit(dims, n int) [][]float64 {
	u := newCloud(dims, n)
	s.fill(u, 0)
	return u
}

// fill writes the points of the sequence from index first on.
func (s Source) fill(u cloud, first int) {
	if s.Kind == Sobol {
		for axis, directions := range sobolAxes(len(u)) {
			directions.fill(u[axis], uint32(first), s.Split(uint64(axis)).Seed)
		}
		return
	}
	for axis, column := range u {
		state := s.Split(uint64(axis)).Seed + uint64(first)*golden
		for i := range column {
			state += golden
			column[i] = open(uint32(mix(state)))
		}
	}
}

// open maps 32 bits into (0, 1).
func open(word uint32) float64 { return (float64(word) + 0.5) / (1 << 32) }

// random returns a generator for the choices that need no stratification.
func (s Source) random() *rand.Rand { return rand.New(rand.NewPCG(mix(s.Seed), golden)) }

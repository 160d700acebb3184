package sampler

import (
	"math/bits"
	"slices"
	"sync"
)

// initialNumbers start the recurrences of axes 2 to 37. They are from S. Joe and F. Y. Kuo,
// "Constructing Sobol sequences with better two-dimensional projections" (2008). A [pairing] chooses the later ones.
var initialNumbers = [][]uint32{
	{1}, {1, 3}, {1, 3, 1}, {1, 1, 1}, {1, 1, 3, 3}, {1, 3, 5, 13},
	{1, 1, 5, 5, 17}, {1, 1, 5, 5, 5}, {1, 1, 7, 11, 19},
	{1, 1, 5, 1, 1}, {1, 1, 1, 3, 11}, {1, 3, 5, 5, 31},
	{1, 3, 3, 9, 7, 49}, {1, 1, 1, 15, 21, 21}, {1, 3, 1, 13, 27, 49},
	{1, 1, 1, 15, 7, 5}, {1, 3, 1, 15, 13, 25}, {1, 1, 5, 5, 19, 61},
	{1, 3, 7, 11, 23, 15, 103}, {1, 3, 7, 13, 13, 15, 69}, {1, 1, 3, 13, 7, 35, 63},
	{1, 3, 5, 9, 1, 25, 53}, {1, 3, 1, 13, 9, 35, 107}, {1, 3, 1, 5, 27, 61, 31},
	{1, 1, 5, 11, 19, 41, 61}, {1, 3, 5, 3, 3, 13, 69}, {1, 1, 7, 13, 1, 19, 1},
	{1, 3, 7, 5, 13, 19, 59}, {1, 1, 3, 9, 25, 29, 41}, {1, 3, 5, 13, 23, 1, 55},
	{1, 3, 7, 3, 13, 59, 17}, {1, 3, 1, 3, 5, 53, 69}, {1, 1, 5, 5, 23, 33, 13},
	{1, 1, 7, 7, 1, 61, 123}, {1, 1, 7, 9, 13, 61, 49}, {1, 3, 3, 5, 3, 55, 33},
}

// directions are the direction numbers of one axis, with the leading binary digit in bit 0,
// which is the order that the scramble needs.
type directions [32]uint32

// digits returns the coordinate of one point before scrambling. It is linear over GF(2) in index.
func (v *directions) digits(index uint32) (sum uint32) {
	for ; index != 0; index &= index - 1 {
		sum ^= v[bits.TrailingZeros32(index)]
	}
	return sum
}

// fill writes coordinates with Owen's nested scramble. Sums and products carry only upward,
// so each digit is flipped by a hash of the digits before it (Laine and Karras).
func (v *directions) fill(column []float64, first uint32, seed uint64) {
	// The low bits of the index go through a table, so that no point waits for the one before.
	const (
		lowBits = 6
		run     = 1 << lowBits
	)
	var low [run]uint32
	for k := range lowBits {
		for i := range 1 << k {
			low[1<<k+i] = low[i] ^ v[k]
		}
	}
	more := mix(seed)
	shift, odd, even, last := uint32(seed), uint32(seed>>32)|1, uint32(more)&^1, uint32(more>>32)
	for len(column) > 0 {
		high, lows := v.digits(first&^(run-1)), low[first%run:]
		out := column[:min(len(column), len(lows))]
		for i, x := range lows[:len(out)] {
			// The two fixed multipliers are from Nathan Vegdahl's search for such hashes.
			x ^= high
			x ^= x * 0x3d20adea
			x = (x + shift) * odd
			x ^= x * 0x05526c56
			x ^= x * even
			out[i] = open(bits.Reverse32(x + last))
		}
		column, first = column[len(out):], first+uint32(len(out))
	}
}

// sobolTable grows to the highest dimension asked for.
var sobolTable = struct {
	sync.Mutex
	axes       []directions
	polynomial uint64 // of the last axis
	pairing    pairing
}{pairing: pairing{}}

func sobolAxes(dims int) []directions {
	t := &sobolTable
	t.Lock()
	defer t.Unlock()
	for len(t.axes) < dims {
		t.polynomial = nextPrimitive(t.polynomial)
		v := newDirections(len(t.axes), t.polynomial, t.pairing)
		t.pairing.add(&v)
		t.axes = append(t.axes, v)
	}
	return t.axes[:dims]
}

func newDirections(axis int, polynomial uint64, earlier pairing) directions {
	var v directions
	degree := bits.Len64(polynomial) - 1
	for k := range v {
		switch {
		case axis == 0:
			v[k] = 1 << k
		case k >= degree:
			v[k] = v[k-degree] << degree
			for j := 1; j <= degree; j++ {
				v[k] ^= uint32(polynomial>>(degree-j)&1) * v[k-j]
			}
		case axis <= len(initialNumbers):
			v[k] = bits.Reverse32(initialNumbers[axis-1][k] << (31 - k))
		default:
			earlier.choose(&v, k, uint32(Source{}.Split(uint64(axis), uint64(k)).Seed))
		}
	}
	return v
}

// nextPrimitive returns the first primitive polynomial over GF(2) after p. After 0 comes
// the constant 1, which stands for the first axis.
func nextPrimitive(p uint64) uint64 {
	if p <= 1 {
		return 2*p + 1
	}
	for {
		p += 2
		period := uint64(1)<<(bits.Len64(p)-1) - 1
		if powerOfX(period, p) == 1 &&
			!slices.ContainsFunc(primeFactors(period), func(f uint64) bool { return powerOfX(period/f, p) == 1 }) {
			return p
		}
	}
}

// powerOfX returns xⁿ modulo the polynomial p.
func powerOfX(n, p uint64) uint64 {
	degree := bits.Len64(p) - 1
	timesX := func(a uint64) uint64 { return a<<1 ^ p*(a>>(degree-1)) }
	power := uint64(1)
	for k := bits.Len64(n) - 1; k >= 0; k-- {
		var square uint64
		for j := degree - 1; j >= 0; j-- {
			square = timesX(square) ^ power*(power>>j&1)
		}
		if power = square; n>>k&1 == 1 {
			power = timesX(power)
		}
	}
	return power
}

// primeFactors lists the factors of an odd number, with repeats.
func primeFactors(n uint64) []uint64 {
	var factors []uint64
	for f := uint64(3); f*f <= n; f += 2 {
		for ; n%f == 0; n /= f {
			factors = append(factors, f)
		}
	}
	if n > 1 {
		factors = append(factors, n)
	}
	return factors
}

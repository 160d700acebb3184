package sampler

import (
	"math"
	"math/bits"
)

const (
	// pairedDigits is how many leading digits of an axis are chosen to pair well: cells of an eighth.
	pairedDigits = 3
	// pairedBits is how many bits of the index they are chosen for: samples of up to 2¹⁶ points.
	pairedBits = 16
	// coarseFirst is how much more a tie weighs for each digit less, so that quadrants come before finer cells.
	coarseFirst = 8
)

// pairing chooses the free direction numbers of new Sobol axes so that they pair well with the earlier ones.
//
// The parity of some digits of a coordinate is the parity of some bits of the point's index. If two axes
// have parities that read the same of the low k bits, they are tied over the first 2ᵏ points, and half
// the cells of that size in their plane are empty. A pairing holds the weight of the parities so far by [reads].
type pairing map[uint32]float64

// reads returns which of the index's bits 0 to k decide the parity of the digits in mask, below a leading 1.
func (v *directions) reads(mask uint32, k int) uint32 {
	key := uint32(1)
	for _, digits := range v[:k+1] {
		key = key<<1 | uint32(bits.OnesCount32(digits&mask)&1)
	}
	return key
}

func parityWeight(mask uint32) float64 { return math.Pow(coarseFirst, -float64(bits.Len32(mask))) }

// choose sets v[k] to the number with the least weight of ties. The bits of random settle all else.
func (p pairing) choose(v *directions, k int, random uint32) {
	start := random%(1<<k) | 1<<k // digit k is 1 and the later ones 0, as in every Sobol sequence
	best, least := start, math.Inf(1)
	for flipped := range uint32(1) << min(k, pairedDigits) {
		v[k] = start ^ flipped
		ties := 0.0
		for mask := uint32(1); mask < 1<<pairedDigits; mask++ {
			ties += parityWeight(mask) * p[v.reads(mask, k)]
		}
		if ties < least {
			best, least = v[k], ties
		}
	}
	v[k] = best
}

func (p pairing) add(v *directions) {
	for mask := uint32(1); mask < 1<<pairedDigits; mask++ {
		key, weight := v.reads(mask, pairedBits-1), parityWeight(mask)
		for ; key > 1; key >>= 1 {
			p[key] += weight
		}
	}
}

package patchwise

import (
	"math"

	"pinn/internal/kernel"
	"pinn/model"
	"pinn/tableau"
)

// timeTail has the RMS and the largest size of the highest Legendre term of a slab's polynomial in time, and the same of
// the term below it.
type timeTail struct{ timeRMS, timeLargest, timeBelow, largestBelow float64 }

// tailInTime measures the tail that stands for a finished slab's error in time.
func (t *track) tailInTime(whole *model.Trial) (timeTail, error) {
	tail, err := t.highestTerms(whole, whole.Degree())
	if t.Tableau == nil || err != nil {
		return tail, err
	}
	// Stiff errors that a tableau does not damp stay at the ends of every slab, however short, but leave its stages alone.
	if nodes := t.Tableau.C; len(nodes) > 2 && t.Tableau.Extrapolates() {
		var inner timeTail
		if inner, err = t.highestTerms(whole.Retime(whole.End, nodes), len(nodes)-1); inner.timeRMS < tail.timeRMS {
			tail = inner
		}
	}
	// The companion has more stages here, and so sees the error itself: that is about the first term that is missing.
	const caution = 3
	if decay := caution * tail.timeRMS / tail.timeBelow; decay < 1 {
		tail.timeRMS, tail.timeLargest = decay*tail.timeRMS, decay*tail.timeLargest
	}
	return tail, err
}

// highestTerms measures a function's Legendre terms of a degree and of the one below.
func (t *track) highestTerms(whole *model.Trial, degree int) (tail timeTail, err error) {
	if degree == 0 {
		return tail, nil
	}
	terms := whole.Mix(legendreTerms(whole.Nodes, degree, degree-1), []float64{0, 1})
	terms.Lift = t.zeros
	values, err := t.sample(terms, t.interior(terms))
	if err != nil {
		return tail, err
	}
	var top, below float64
	exempt, volume := t.exempt(whole, 1)(t.mesh.Interior.X), t.volume()
	for of, scale := range t.Scales[:len(t.Problem.Named())] {
		for p, weight := range t.mesh.Interior.Weight {
			highest, next := values[2*of][p]/scale, values[2*of+1][p]/scale
			top, below = top+weight*highest*highest, below+weight*next*next
			if exempt == nil || exempt[p] == 0 {
				tail.timeLargest, tail.largestBelow = max(tail.timeLargest, math.Abs(highest)), max(tail.largestBelow, math.Abs(next))
			}
		}
	}
	if tail.timeRMS, tail.timeBelow = math.Sqrt(top/volume), math.Sqrt(below/volume); degree == 1 {
		tail.timeBelow = 1 // the scale itself
	}
	// A Legendre polynomial is largest at its ends.
	tail.timeLargest, tail.largestBelow = tail.timeLargest*math.Sqrt(float64(2*degree+1)), tail.largestBelow*math.Sqrt(float64(2*degree-1))
	return tail, nil
}

// legendreTerms returns the rows that give, from a polynomial's values at some nodes, its coefficients on the Legendre
// polynomials of the given degrees, scaled to a mean square of 1.
func legendreTerms(nodes []float64, degrees ...int) (rows [][]float64) {
	rule, basis, values := tableau.Gauss(len(nodes)), tableau.NewBasis(nodes), make([]float64, len(nodes))
	for _, degree := range degrees {
		row := make([]float64, len(nodes))
		for i, c := range rule.C {
			previous, current := 0.0, 1.0
			for n := 0.0; n < float64(degree); n++ {
				previous, current = current, ((2*n+1)*(2*c-1)*current-n*previous)/(n+1)
			}
			basis.At(c, values, nil)
			kernel.AddScaled(row, values, rule.B[i]*current*math.Sqrt(float64(2*degree+1)))
		}
		rows = append(rows, row)
	}
	return rows
}

// missing returns the RMS of the first term that the polynomial lacks.
func (tail timeTail) missing() float64 {
	return tail.timeRMS * min(1, tail.timeRMS/max(tail.timeBelow, math.SmallestNonzeroFloat64))
}

// dropped returns the RMS and the largest size of a mode too fast for the slab, if the whole tail were due to that. A Radau
// slab leaves such a mode in its start alone, as half the difference of the two highest Legendre polynomials.
func (tail timeTail) dropped(degree int) (rms, largest float64) {
	return 2 * math.Sqrt(float64(2*degree+1)) * tail.timeRMS, 2 * tail.timeLargest
}

// A peak that lies between the points is up to between times what they show.
const between = 1.2

// skipped returns the largest error from a mode that fades before the slab's first stage, where no sample lies. Its terms
// do not fall, unlike those of a mode that the slab follows.
func (tail timeTail) skipped() float64 {
	_, largest := tail.dropped(0)
	return between * largest * math.Pow(min(1, tail.timeLargest/max(tail.largestBelow, math.SmallestNonzeroFloat64)), 4)
}

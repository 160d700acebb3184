package sampler

import "math"

// An axis maps the unit interval onto one side of the box. On a face, low and high are equal.
type axis struct {
	low, high float64
	log       bool
	span      float64 // high − low, or the difference of their logarithms
}

func newAxis(low, high float64, log bool) axis {
	if log {
		return axis{low, high, true, math.Log(high / low)}
	}
	return axis{low, high, false, high - low}
}

// place maps unit coordinates u to x, which may be u itself. Rounding never puts an inner point on an end.
func (a axis) place(x, u []float64) {
	x = x[:len(u)]
	if a.log {
		for i, v := range u {
			x[i] = a.clamp(a.low*math.Exp(v*a.span), v)
		}
		return
	}
	for i, v := range u {
		p := a.low + v*a.span
		if p <= a.low || p >= a.high || v >= 1 {
			p = a.clamp(p, v)
		}
		x[i] = p
	}
}

func (a axis) clamp(x, u float64) float64 {
	switch {
	case u <= 0:
		return a.low
	case u >= 1:
		return a.high
	case x <= a.low:
		return math.Nextafter(a.low, a.high)
	case x >= a.high:
		return math.Nextafter(a.high, a.low)
	}
	return x
}

// unit is the inverse of place, for x clamped to the axis.
func (a axis) unit(x float64) float64 {
	x = min(max(x, a.low), a.high)
	if a.log {
		return math.Log(x/a.low) / a.span
	}
	return (x - a.low) / a.span
}

// stretch is dx/du.
func (a axis) stretch(x float64) float64 {
	if a.log {
		return x * a.span
	}
	return a.span
}

// slack is the distance from x that still counts as x.
func (a axis) slack(x float64) float64 {
	const (
		ofBox    = 1e-9
		rounding = 1e-15
	)
	return ofBox*math.Abs(a.stretch(x)) + rounding*math.Abs(x)
}

// A frame is the axes of a box.
type frame []axis

// place returns the points of the box at unit coordinates u.
func (f frame) place(u cloud) cloud {
	x := newCloud(len(f), u.len())
	f.placeInto(x, u)
	return x
}

func (f frame) placeInto(x, u cloud) {
	for j, a := range f {
		a.place(x[j], u[j])
	}
}

func (f frame) placePoint(u []float64) []float64 {
	x := make([]float64, len(f))
	for j, a := range f {
		a.place(x[j:j+1], u[j:j+1])
	}
	return x
}

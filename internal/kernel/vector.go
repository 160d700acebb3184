package kernel

import "math"

// In every function here the first slice sets the length, dst may be one of
// the operands, and an element's result does not depend on its position.

// trigLimit bounds the arguments that three doubles of π reduce accurately.
const trigLimit = 1 << 28

// Dot returns Σ a·b.
func Dot(a, b []float64) float64 { return active.dot(a, b[:len(a)]) }

// Sum returns Σ a.
func Sum(a []float64) float64 { return active.sum(a) }

// Fill sets dst = v.
func Fill(dst []float64, v float64) { active.fill(dst, v) }

// Shift sets dst = a + v.
func Shift(dst, a []float64, v float64) { active.shift(dst, a[:len(dst)], v) }

// Scale sets dst = s·a.
func Scale(dst, a []float64, s float64) { active.scale(dst, a[:len(dst)], s) }

// AddScaled sets dst += s·a.
func AddScaled(dst, a []float64, s float64) { active.addScaled(dst, a[:len(dst)], s) }

// Add sets dst = a + b.
func Add(dst, a, b []float64) { active.add(dst, a[:len(dst)], b[:len(dst)]) }

// Sub sets dst = a − b.
func Sub(dst, a, b []float64) { active.sub(dst, a[:len(dst)], b[:len(dst)]) }

// Product sets dst = a·b.
func Product(dst, a, b []float64) { active.product(dst, a[:len(dst)], b[:len(dst)]) }

// Quotient sets dst = a/b.
func Quotient(dst, a, b []float64) { active.quotient(dst, a[:len(dst)], b[:len(dst)]) }

// AddProduct sets dst += a·b.
func AddProduct(dst, a, b []float64) { active.addProduct(dst, a[:len(dst)], b[:len(dst)]) }

// Tanh sets dst = tanh a.
func Tanh(dst, a []float64) { active.tanh(dst, a[:len(dst)]) }

// Exp sets dst = exp a.
func Exp(dst, a []float64) { active.exp(dst, a[:len(dst)]) }

// Sin sets dst = sin a.
func Sin(dst, a []float64) { trig(dst, a[:len(dst)], active.sin, math.Sin) }

// Cos sets dst = cos a.
func Cos(dst, a []float64) { trig(dst, a[:len(dst)], active.cos, math.Cos) }

func trig(dst, a []float64, moderate func(dst, a []float64), huge func(float64) float64) {
	if Dot(a, a) < trigLimit*trigLimit {
		moderate(dst, a)
		return
	}
	for i, x := range a {
		if math.Abs(x) < trigLimit {
			moderate(dst[i:i+1], a[i:i+1])
		} else {
			dst[i] = huge(x)
		}
	}
}

// Adam updates the moments m and v with grad, then sets
// theta −= rate·m/(√v + epsilon). Bias correction belongs in rate and epsilon.
func Adam(theta, m, v, grad []float64, beta1, beta2, rate, epsilon float64) {
	n := len(theta)
	active.adam(theta, m[:n], v[:n], grad[:n], beta1, beta2, rate, epsilon)
}

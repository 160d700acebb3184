package kernel

import "math"

// portable is the plain Go twin of the assembly.
var portable = kernels{
	name: "portable",

	mul: mulGo, dots: dotsGo, outer: outerGo, transpose: transposeGo,

	dot: dotGo, sum: sumGo, fill: fillGo, shift: shiftGo, scale: scaleGo, addScaled: addScaledGo,
	add: addGo, sub: subGo, product: productGo, quotient: quotientGo, addProduct: addProductGo,
	tanh: each(math.Tanh), exp: each(expGo), sin: each(math.Sin), cos: each(math.Cos), adam: adamGo,

	biasTanh: biasTanhGo,
	forward:  forwardGo, forwardTanh: forwardTanhGo,
	backward: backwardGo, backwardTanh: backwardTanhGo,
}

func dotGo(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
	}
	for i, x := range a {
		s0 += x * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func sumGo(a []float64) float64 {
	var s float64
	for _, x := range a {
		s += x
	}
	return s
}

func fillGo(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}

func shiftGo(dst, a []float64, v float64) {
	for i := range dst {
		dst[i] = a[i] + v
	}
}

func scaleGo(dst, a []float64, s float64) {
	for i := range dst {
		dst[i] = s * a[i]
	}
}

func addScaledGo(dst, a []float64, s float64) {
	for i := range dst {
		dst[i] += s * a[i]
	}
}

func addGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func subGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func productGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func quotientGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

func addProductGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

func each(f func(float64) float64) func(dst, a []float64) {
	return func(dst, a []float64) {
		for i := range dst {
			dst[i] = f(a[i])
		}
	}
}

// expGo avoids the top of the range, where math.Exp overflows early on amd64.
func expGo(x float64) float64 {
	const nearOverflow = 709
	if x > nearOverflow {
		return math.E * math.Exp(x-1)
	}
	return math.Exp(x)
}

func adamGo(theta, m, v, grad []float64, beta1, beta2, rate, epsilon float64) {
	for i, g := range grad {
		m[i] = beta1*m[i] + (1-beta1)*g
		v[i] = beta2*v[i] + (1-beta2)*g*g
		theta[i] -= rate * m[i] / (math.Sqrt(v[i]) + epsilon)
	}
}

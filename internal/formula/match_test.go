package formula

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestMatcher(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"(x - 0.3)^2", "(0.7 - (1 - x))^2", true},
		{"(x - 0.3)^3", "(0.3 - x)^3", false},
		{"x*(1 - x)*y", "y*(1 - x)*(1 - (1 - x))", true},
		{"x < 1 and y > 2 and x > 0", "0 < x and (2 < y and 1 - x > 0)", true},
		{"x < 1", "x <= 1", false},
		{"sin(-x)*cos(-y)/tanh(-2*x)", "cos(y)*sin(x)/tanh(x*2)", true},
		{"where(x < 1, -y, 2*x)", "-where(1 > x, y, -2*x)", true},
		{"exp(-((x - 0.3)/1e-6)^2)", "exp(-((x - 0.300000000001)/1e-6)^2)", false},
		{"x + 1e-200*y", "x", false},
		{"max(x, y)", "min(y, x)", false},
	} {
		var m Matcher
		if got := m.Same(mustParse(t, c.a, plane()), mustParse(t, c.b, plane())); got != c.same {
			t.Errorf("%s and %s match: %v", c.a, c.b, got)
		}
	}
}

// Whatever matches its image in a mirror takes the same values there.
func TestMatchedImagesAgree(t *testing.T) {
	check(t, func(rt *rapid.T) {
		e, mirror := randomExpr(rt, 3, opsFrom(opTable)), map[Expr]Expr{x: Sub(Num(quarter(rt)), x)}
		var m Matcher
		image, a, b := e.Substitute(mirror), quarter(rt)+0.125, quarter(rt)
		for _, sign := range []float64{1, -1} {
			own, other := at(e, a, b), sign*at(image, a, b)
			if m.Same(e, Mul(Num(sign), image)) && math.Abs(own-other) > 1e-9*(1+math.Abs(own)) && math.Abs(own-other) < math.Inf(1) {
				rt.Fatalf("%v matches %g times %v, but they are %g and %g", e, sign, image, own, other)
			}
		}
	})
}

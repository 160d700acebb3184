package train_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pinn/train"
)

// Each is solved on a part of its domain, and judged on all of it.
func TestMirroredProblems(t *testing.T) {
	const square = "[problem]\nequation = 'u_t = lap(u)'\n[domain]\nx = [-1, 1]\ny = [-1, 1]\nt = [0, 0.1]\n[boundary]\nall = 'u = 0'\n[train]\ntolerance = 1e-5"
	const log = "log(((x - 0.5)^2 + y^2)*((x + 0.5)^2 + y^2))"
	for name, sets := range map[string]string{
		"even and odd": "problem.initial=cos(pi*x/2)*sin(pi*y);problem.exact=cos(pi*x/2)*sin(pi*y)*exp(-1.25*pi^2*t)",
		"two holes, one of them in the mirror": "problem.initial=" + log + ";problem.exact=" + log + ";boundary.all=u = " + log +
			";domain.where.left=(x + 0.5)^2 + y^2 > 0.04;domain.where.right=(x - 0.5)^2 + y^2 > 0.04",
		"a flux that jumps on the plane": "problem.equation=u_t = div(grad(u)) + (sign(x)*u)_x;problem.initial=exp(-abs(x));problem.exact=exp(-abs(x));boundary.all=u = exp(-abs(x))",
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, square, strings.Split(sets, ";")...)
			if mirrors := p.Fold().Mirrors; len(mirrors) != 2 {
				t.Errorf("the mirrors are %v", mirrors)
			}
			meets(t, p, s)
		})
	}
}

// A faint tilt hides the mirrors, and changes no output.
func TestMirrorsChangeNoOutput(t *testing.T) {
	const part = `
[problem]
equation = "div(where(abs(y - 0.3) < 0.1, 10, 1)*grad(u)) = -1 - tilt*(x + y)"
[domain]
x = [0.1, 1.1]
y = [0, 0.6]
where.hole = "(x - 0.6)^2 + (y - 0.3)^2 > 0.15^2"
[boundary]
hole = "u = 0"
all = "u_n = -u"
[outputs]
mean = { mean = "u", within = 1e-6 }
left = { integral = "u_n", on = "x_min", within = 1e-6 }
spot = { value = "u_x", at = { x = 0.2, y = 0.1 }, within = 1e-5 }
`
	var outputs [2]map[string]train.Output
	for i, tilt := range []float64{0, 1e-12} {
		p, s := load(t, part, fmt.Sprint("constants.tilt=", tilt))
		summary := solve(t, p, s, train.Options{}).Summary
		if outputs[i] = summary.Outputs; !summary.Converged || len(p.Fold().Mirrors) != 2-2*i {
			t.Fatal(p.Fold().Mirrors, summary.Advice)
		}
	}
	for name, a := range outputs[0] {
		if b := outputs[1][name]; !(math.Abs(float64(a.Value-b.Value)) <= float64(a.ErrorEstimate+b.ErrorEstimate)) {
			t.Errorf("%s is %v with the mirrors, and %v without", name, a, b)
		}
	}
}

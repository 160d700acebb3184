package train_test

import (
	"fmt"
	"math"
	"testing"

	"pinn/train"
)

// These problems look smooth to a residual, or rough where they are not.

const (
	square = line + "y = [0, 1]\n"
	pinned = "[boundary]\nall = ['u = 0', 'u_nn = 0']\n"
)

func knowing(formula string) string { return "exact = '" + formula + "'\n" }

func TestAwkwardProblemsAreSolved(t *testing.T) {
	// The film's resistance up to x is x + atan((x − 0.61)/1e-7)/10, but for a constant and a millionth.
	const film = "(1 + 1e-6 - 1/(1 + ((x - 0.61)/1e-4)^2))"
	for name, c := range map[string]struct {
		text      string
		tolerance float64
	}{
		"a short wave that grows from very little": {equation("u_t = -1e-3*u_xx - 3.125e-8*u_xxxx", "sin(pi*x) + 1e-5*sin(40*pi*x)") +
			knowing("sin(pi*x)*exp((1e-3*pi^2 - 3.125e-8*pi^4)*t) + 1e-5*sin(40*pi*x)*exp((1.6*pi^2 - 0.08*pi^4)*t)") + strip + pinned, 1e-3},
		"a faint hum at a resonance": {equation("u_tt = u_xx + 0.3*sin(20*pi*x)*cos(20*pi*t)", "") + "initial = { u = 'sin(pi*x)', u_t = '0' }\n" +
			knowing("sin(pi*x)*cos(pi*t) + 0.3*t*sin(20*pi*x)*sin(20*pi*t)/(40*pi)") + line + "t = [0, 10]\n" + held, 1e-2},
		"an insulating film": {equation("("+film+"*u_x)_x = 0", "") + knowing("(x + atan((x - 0.61)/1e-7)/10 + pi/20)/(1 + pi/10)") + line + "[boundary]\nall = 'u = x'\n", 1e-2},
		"a front into dry ground": {equation("u_t = (u*u_x)_x", "max(0, 1 - x^2/6)") + knowing("max(0, t^(-1/3) - x^2/(6*t))") +
			"[domain]\nx = [-4, 4]\nt = [1, 3]\n" + shut, 1e-3},
		"a value that jumps along a wall": {equation("lap(u) = 0", "") + knowing("atan2(x, y - 0.3)/pi") + square +
			"[boundary]\nall = 'u = atan2(x, y - 0.3)/pi'\nx_min = 'u = y < 0.3'\n", 1e-4},
		"a cusp in a value": {equation("lap(u) = 0", "") + knowing("(x^2 + y^2)^0.2*cos(0.4*atan2(y, x))") + square +
			"[boundary]\nall = 'u = (x^2 + y^2)^0.2*cos(0.4*atan2(y, x))'\n", 1e-3},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, c.text, fmt.Sprint("train.tolerance=", c.tolerance), "train.time_limit=60")
			result := solve(t, p, s, train.Options{})
			if wrong := errorOf(t, result); !result.Summary.Converged || wrong > c.tolerance {
				t.Errorf("the error is %.2g; %s", wrong, result.Summary.Advice)
			}
		})
	}
}

// An axis is no pole, however the equation is spelt.
func TestSpellingsOfAnAxisCostAlike(t *testing.T) {
	var sizes []int
	for _, text := range []string{"r*(1 + u)*u_t = (r*u_r)_r + r*u_zz", "(1 + u)*u_t = (r*u_r)_r/r + u_zz"} {
		p, s := load(t, equation(text, "1")+"[domain]\nr = [0, 1]\nz = [0, 4]\nt = [0, 1]\n"+shut+"z_min = 'u_n = -20*u'\n", "train.tolerance=1e-3", "train.time_limit=20")
		summary := solve(t, p, s, train.Options{}).Summary
		if sizes = append(sizes, summary.Parameters); !summary.Converged {
			t.Error(text, summary.Advice)
		}
	}
	if sizes[1] > 2*sizes[0] {
		t.Errorf("the two take %v weights", sizes)
	}
}

// Where a held strip ends the solution is singular. A value far from there has five digits long before the field has.
func TestAnOutputCostsLessThanTheField(t *testing.T) {
	text := equation("u_t = lap(u)", "0") + square + "t = [0, 0.5]\n" + shut + "y_min = 'u = 0'\ny_max = 'where(x < 0.3, u - 1, u_n) = 0'\n"
	p, s := load(t, text, "train.tolerance=1e-5")
	field := solve(t, p, s, train.Options{})
	p, s = load(t, text+"[outputs]\nfar = { value = 'u', at = { x = 0.5, y = 0.5 }, within = 1e-5 }\n", "train.tolerance=1e-2")
	one := solve(t, p, s, train.Options{}).Summary
	want, _ := field.Solution.At(0.5, 0.5, 0.5)
	if got := float64(one.Outputs["far"].Value); !one.Converged || math.Abs(got-want) > 1e-5 || one.Parameters > field.Summary.Parameters/2 {
		t.Errorf("%.9g from %d weights, beside %.9g from %d; %s", got, one.Parameters, want, field.Summary.Parameters, one.Advice)
	}
}

package train_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"pinn/train"
)

// These problems hold something that a pointwise residual on uniform points cannot see.

const insulated = `
[problem]
equation = "u_t = u_xx"
initial = "cos(pi*x)"
[domain]
x = [0, 1]
t = [0, 0.2]
[boundary]
all = "u_n = 0"
`

// Heat is conserved, so the mean over space and time is the start's plus half of what the sources add.
func TestHeatIsConserved(t *testing.T) {
	for _, c := range []struct {
		name, sets string
		mean       float64
	}{
		{"a seam between two materials", "boundary.all=periodic;problem.initial=sin(2*pi*x);problem.equation=u_t = div(where(x < 0.5, 1, 0.1)*grad(u))", 0},
		{"a seam in a graded material", "boundary.all=periodic;problem.initial=sin(2*pi*x);problem.equation=u_t = div((1 + 3*x)*grad(u))", 0},
		{"a narrow triangle", "problem.equation=u_t = u_xx + max(0, 1 - abs(x - 0.37)/1e-3)/1e-3", 0.1},
		{"one level with two close roots", "problem.equation=u_t = u_xx + where((x - 0.4)^2 < 1e-4, 50, 0)", 0.1},
		{"a level with roots on the walls", "problem.equation=u_t = div((1 + floor(3*x))*grad(u))", 0},
		{"absorption in a thin skin", "problem.equation=u_t = u_xx + 1e3*exp(-1e3*x)", 0.1},
		{"a very brief pulse", "problem.equation=u_t = u_xx + where(t > 0.1 and t < 0.1001, 1e4, 0)", 0.49975},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, s := load(t, insulated, strings.Split(c.sets, ";")...)
			result := solve(t, p, s, train.Options{})
			const sampling = 3e-4
			if mean := stat.Mean(sample(t, result.Solution, "u")[0], nil); !result.Summary.Converged || math.Abs(mean-c.mean) > sampling {
				t.Errorf("mean %g, want %g; %s", mean, c.mean, result.Summary.Advice)
			}
		})
	}
}

// Each of these adds about 0.1 to the mean, which a short run cannot resolve; it must then say so.
func TestSmallSpotsInAPlateAreNotOverlooked(t *testing.T) {
	for name, set := range map[string]string{
		"disc source": "problem.equation=u_t = lap(u) + where((x - 0.37)^2 + (y - 0.6)^2 < 0.005^2, 1/(pi*0.005^2), 0)",
		"cone source": "problem.equation=u_t = lap(u) + max(0, 1 - sqrt((x - 0.37)^2 + (y - 0.6)^2)/0.01)*3/(pi*0.01^2)",
		"disc start":  "problem.initial=cos(pi*x) + where((x - 0.37)^2 + (y - 0.6)^2 < 0.005^2, 0.1/(pi*0.005^2), 0)",
		"flux patch":  "boundary.y_min=u_n = where(abs(x - 0.37) < 0.002, 250, 0)",
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, insulated, "domain.y=[0, 1]", "problem.equation=u_t = lap(u)", set, "train.tolerance=0.01", "train.iterations=12")
			result := solve(t, p, s, train.Options{})
			mean, deviation := stat.MeanStdDev(sample(t, result.Solution, "u")[0], nil)
			if least := math.Abs(mean-0.1) / max(deviation, 0.5); float64(result.Summary.ErrorEstimate) < least/2 {
				t.Errorf("estimate %.2g, but the mean alone is off by %.2g deviations", result.Summary.ErrorEstimate, least)
			}
		})
	}
}

// A wall that changes suddenly makes u a function of x/√t, whatever k(u) is.
func TestASuddenWallWithVaryingConductivityIsSelfSimilar(t *testing.T) {
	p, s := load(t, insulated, "problem.equation=u_t = div((1 + 9*u)*grad(u))", "problem.initial=0", "boundary.x_min=u = 1", "domain.t=[0, 0.004]")
	result := solve(t, p, s, train.Options{})
	early, _ := result.Solution.At(0.1, 0.001)
	late, _ := result.Solution.At(0.2, 0.004)
	if !result.Summary.Converged || math.Abs(early-late) > 1e-4 || early < 0.3 {
		t.Errorf("u is %g and %g; %s", early, late, result.Summary.Advice)
	}
}

// Each member of these families is switched at its own time.
func TestSwitchesThatMoveWithAParameter(t *testing.T) {
	const mode = "cos(pi*x)*exp(-pi^2*t)"
	for name, sets := range map[string]string{
		"a pulse's length": "parameters.a=[1e-4, 2e-3];problem.equation=u_t = u_xx + (t < a)/a;problem.exact=min(t/a, 1) + " + mode,
		"a pulse's start":  "parameters.a=[0.05, 0.1];problem.equation=u_t = u_xx + 50*(a < t < a + 0.02);problem.exact=50*min(max(t - a, 0), 0.02) + " + mode,
		"a diffusivity":    "parameters.a=[0.05, 0.15];problem.equation=u_t = where(t < a, 0.1, 2)*u_xx;problem.exact=cos(pi*x)*exp(-pi^2*(0.1*min(t, a) + 2*max(t - a, 0)))",
		"a ramp's end":     "parameters.a=[10, 40];problem.equation=u_t = u_xx + 10*min(a*t, 1);problem.exact=10*where(a*t < 1, a*t^2/2, t - 0.5/a) + " + mode,
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, insulated, append(strings.Split(sets, ";"), "train.tolerance=5e-3")...)
			meets(t, p, s)
		})
	}
}

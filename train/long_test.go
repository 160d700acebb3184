//go:build long

package train_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"pinn/train"
)

func problemsIn(t *testing.T, folder string) (names []string) {
	paths, err := filepath.Glob(filepath.Join("testdata", "problems", folder, "*.toml"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no problems in ", folder, err)
	}
	for _, path := range paths {
		names = append(names, folder+"/"+strings.TrimSuffix(filepath.Base(path), ".toml"))
	}
	return names
}

// Every run must be honest, and nine in ten must meet their tolerance. The time limit ends the hardest early.
func TestManufactured(t *testing.T) {
	runs, met := 0, 0
	for _, name := range problemsIn(t, "manufactured") {
		for _, tolerance := range []float64{1e-3, 1e-5, 1e-7} {
			t.Run(fmt.Sprint(name, " ", tolerance), func(t *testing.T) {
				p, s := open(t, name, fmt.Sprint("train.tolerance=", tolerance), "train.time_limit=20")
				result := solve(t, p, s, train.Options{})
				if runs++; result.Summary.Converged {
					met++
				}
				judge(t, result)
			})
		}
	}
	if t.Logf("%d of %d met", met, runs); 10*met < 9*runs {
		t.Fail()
	}
}

func TestAllKindsAndWideProblems(t *testing.T) {
	for _, name := range append(problemsIn(t, "kinds"), problemsIn(t, "wide")...) {
		t.Run(name, func(t *testing.T) {
			p, s := open(t, name, "train.time_limit=60")
			if name != "wide/gaussian-8d" {
				meets(t, p, s)
				return
			}
			s.Train.TimeLimit = 10 // it needs minutes, and must miss honestly in less
			judge(t, solve(t, p, s, train.Options{}))
		})
	}
}

func TestStandardErrorsCoverTheTruth(t *testing.T) {
	covered := 0
	for seed := range uint64(20) {
		if fitsWithin(t, seed) {
			covered++
		}
	}
	if t.Logf("%d of 20 within two standard errors", covered); covered < 17 {
		t.Fail()
	}
}

func TestManyNarrowFeatures(t *testing.T) { narrowFeatures(t, 2, 20) }

func TestManyRandomSystems(t *testing.T) { randomSystems(t, 2, 25) }

func TestMuchChaos(t *testing.T) {
	for seed := range uint64(24) {
		checkChaos(t, seed)
	}
}

// Each of these has a place where the answer is far larger than any rough one shows. It may be missed, but not overlooked.
func TestNarrowResponsesAreNotOverlooked(t *testing.T) {
	for name, c := range map[string]struct {
		text      string
		at        []float64
		want, off float64
	}{
		"a corner of three parameters": {equation("u_xx = -pi^2*sin(pi*x)*(1 + 0.01/(0.01 + a + b + c))", "") + line + held +
			"[parameters]\na = [0, 1]\nb = [0, 1]\nc = [0, 1]\n[train]\ntolerance = 1e-2\n", []float64{0.5, 0, 0, 0}, 2, 0.2},
		"a corner near a resonance": {equation("u_xx + 2.4*(a + b + c + d)*u = -sin(pi*x)", "") + line + held +
			"[parameters]\na = [0, 1]\nb = [0, 1]\nc = [0, 1]\nd = [0, 1]\n[train]\ntolerance = 1e-2\n", []float64{0.5, 1, 1, 1, 1}, 1 / (math.Pi*math.Pi - 9.6), 0.37},
		"a weakly driven resonance": {"[problem]\nunknown = ['p', 'q']\nequation = ['p_xx + w^2*p + 1e-4*q + sin(3*pi*x) + 1e-6*sin(pi*x) = 0', " +
			"'q_xx + w^2*q - 1e-4*p + sin(3*pi*x) = 0']\n" + line + "[boundary]\nall = ['p = 0', 'q = 0']\n[parameters]\nw = [1, 5]\n[train]\ntolerance = 1e-3\n",
			[]float64{0.5, math.Sqrt(math.Pi*math.Pi - 1e-4)}, 5e-3 - 1/(8*math.Pi*math.Pi), 4e-4},
		"a resonance that no closer answer shows": {"[problem]\nunknown = ['u', 'v']\nequation = ['u_xx + w^2*u - 1e-3*v = sin(pi*x) + 1e-6*sin(3*pi*x)', " +
			"'v_xx + w^2*v + 1e-3*u = sin(pi*x)']\n" + line + "[boundary]\nall = ['u = 0', 'v = 0']\n[parameters]\nw = [7, 11]\n[train]\ntolerance = 1e-3\n",
			[]float64{1.0 / 6, math.Sqrt(9*math.Pi*math.Pi + 1e-3)}, 5e-4 + 0.5/(8*math.Pi*math.Pi), 2.5e-4},
		"an equation at its resonance": {equation("u_xx + pi^2*u = 1", "") + line + held, []float64{0.5}, math.Inf(1), 0},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, c.text, "train.time_limit=15")
			result := solve(t, p, s, train.Options{})
			if u, err := result.Solution.At(c.at...); err != nil || result.Summary.Converged && !(math.Abs(u-c.want) <= c.off) {
				t.Errorf("converged to %g, not %g (%v)", u, c.want, err)
			}
		})
	}
}

// Where a held strip ends the solution is singular. A value far from there has five digits long before the field has.
func TestAnOutputCostsLessThanTheField(t *testing.T) {
	text := equation("u_t = lap(u)", "0") + "[domain]\nx = [0, 2]\ny = [0, 1]\nt = [0, 0.5]\n" + shut + "y_min = 'u = 0'\ny_max = 'where(0.7 < x < 1.1, u - 1, u_n) = 0'\n"
	p, s := load(t, text, "train.tolerance=1e-5")
	field := solve(t, p, s, train.Options{})
	p, s = load(t, text+"[outputs]\nfar = { value = 'u', at = { x = 0.5, y = 0.5 }, within = 1e-5 }\n", "train.tolerance=1e-2")
	one := solve(t, p, s, train.Options{}).Summary
	want, _ := field.Solution.At(0.5, 0.5, 0.5)
	if got := float64(one.Outputs["far"].Value); !one.Converged || math.Abs(got-want) > 1e-5 || one.Parameters > field.Summary.Parameters*2/3 {
		t.Errorf("%.9g from %d weights, beside %.9g from %d; %s", got, one.Parameters, want, field.Summary.Parameters, one.Advice)
	}
}

package train_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pinn/internal/input"
	"pinn/train"
)

func TestManufacturedSample(t *testing.T) {
	for i, c := range []struct {
		name      string
		tolerance float64
	}{
		{"drift-1d", 1e-7}, {"ripple-1d", 1e-5}, {"microns-1d", 1e-7}, {"seasons-1d", 1e-3}, {"moving-bump-1d", 1e-5},
		{"mixed-2d", 1e-5}, {"swirl-2d", 1e-3}, {"brick-3d", 1e-3},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, s := open(t, "manufactured/"+c.name, fmt.Sprint("train.tolerance=", c.tolerance), fmt.Sprint("train.seed=", i))
			meets(t, p, s)
		})
	}
}

func TestKindsOfProblem(t *testing.T) {
	for _, name := range []string{"1-convection-flux", "1-moving-values-2d", "1-periodic-1d", "1-periodic-2d", "1-radiation", "1-table",
		"2-cylinder", "2-dopant", "3-falling-conductivity", "3-fisher-front", "4-brief-pulse", "4-kink", "4-source-switches-on",
		"4-three-layers", "5-long-span", "5-narrow-source-1d", "6-annulus", "6-triangle", "7-put", "7-kolmogorov-2d"} {
		t.Run(name, func(t *testing.T) {
			p, s := open(t, "kinds/"+name)
			meets(t, p, s)
		})
	}
}

func TestEveryMethodMeetsALooseTolerance(t *testing.T) {
	for _, sets := range []string{
		"method.tableau=gauss3", "method.tableau=lobatto4", "method.tableau=lobatto4 method.initial=data", "method.boundary=penalty",
		"method.slabs=[0.1,0.3,1]", "network.depth=2", "network.width=24", "method.sampler=uniform method.resample=0",
		"method.sampler=adaptive network.depth=2", "train.optimizer=adam method.sampler=adaptive network.width=12 network.depth=2 method.points=32",
		"network.time=input", "method.initial=l2", "method.initial=h1", "method.windows=3", "method.residual=continuous",
		"method.residual=interpolant method.q_aux=extend", "train.optimizer=lbfgs network.width=12 network.depth=2",
		"train.optimizer=adam network.width=12 network.depth=2 method.points=32",
	} {
		t.Run(sets, func(t *testing.T) {
			p, s := load(t, rod, append(strings.Fields(sets), "train.tolerance=2e-3")...)
			meets(t, p, s)
		})
	}
}

func TestHobbledRunsMissHonestly(t *testing.T) {
	for sets, key := range map[string]string{
		"method.tableau=gauss2 method.slabs=2":      "method.slabs",
		"network.width=2":                           "network.width",
		"method.points=3 method.resample=0":         "method.points",
		"train.optimizer=adam train.iterations=200": "train.iterations",
		"train.time_limit=1e-9":                     "train.time_limit",
	} {
		for name, text := range map[string]string{"rod": rod, "plate": plate} {
			t.Run(name+" "+sets, func(t *testing.T) {
				p, s := load(t, text, append(strings.Fields(sets), "train.tolerance=1e-10")...)
				result := solve(t, p, s, train.Options{})
				if judge(t, result); !result.Summary.Missed() || !strings.Contains(result.Summary.Advice, key) {
					t.Errorf("want a miss that names %s, got %q", key, result.Summary.Advice)
				}
			})
		}
	}
}

func TestTrainedErrorFollowsTheTableausOrder(t *testing.T) {
	for name, order := range map[string]float64{"radau2": 3, "gauss2": 4, "lobatto3": 4} {
		var final []float64
		for _, slabs := range []string{"4", "8"} {
			p, s := load(t, rod, "method.tableau="+name, "method.slabs="+slabs, "train.tolerance=1e-10")
			final = append(final, float64(*solve(t, p, s, train.Options{}).Summary.FinalRelL2))
		}
		if got := math.Log2(final[0] / final[1]); math.Abs(got-order) > 0.2 {
			t.Errorf("%s: order %.2f at the last time, want %g", name, got, order)
		}
	}
}

func TestSetKeysAreHonoured(t *testing.T) {
	for _, sets := range []string{"train.optimizer=adam", "train.optimizer=lbfgs", "network.time=input method.windows=2", "network.time=stages"} {
		p, s := load(t, rod, append(strings.Fields(sets), "train.iterations=23", "method.slabs=4", "method.tableau=gauss2",
			"method.points=40", "network.width=17", "network.depth=1")...)
		got := solve(t, p, s, train.Options{}).Summary
		m, n := got.Settings.Method, got.Settings.Network
		if got.Iterations != 23 || got.Missed() || m.Slabs.Count != 4 || m.Tableau.Name != "gauss2" || m.Points != 40 || n.Width != 17 || n.Depth != 1 {
			t.Errorf("%s: %+v", sets, got)
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	scaled := strings.NewReplacer(`"sin(pi*x)"`, `"300 + 1e-2*sin(pi*x/1e-6)"`, "0.1*u_xx", "1e-19*u_xx", "x = [0, 1]", "x = [0, 1e-6]",
		"t = [0, 1]", "t = [0, 1e6]", `"u = 0"`, `"u = 300"`, `"sin(pi*x)*exp(-0.1*pi^2*t)"`, `"300 + 1e-2*sin(pi*x/1e-6)*exp(-1e-7*pi^2*t)"`).Replace(rod)
	p, s := load(t, scaled, "train.tolerance=1e-6")
	meets(t, p, s)
}

func TestAConstantSolutionIsJudgedByItsSize(t *testing.T) {
	for _, level := range []float64{0, 300} {
		p, s := load(t, rod, fmt.Sprint("problem.initial=", level), "boundary.all=u_n = 0")
		result := solve(t, p, s, train.Options{})
		u := sample(t, result.Solution, "u")[0]
		if !result.Summary.Converged || max(slices.Max(u)-level, level-slices.Min(u)) > 1e-4*max(1, level) {
			t.Errorf("level %g: u from %g to %g, %+v", level, slices.Min(u), slices.Max(u), result.Summary)
		}
	}
}

func TestExactIsOnlyReported(t *testing.T) {
	var answers [][]float64
	for _, exact := range []string{"0", "1e9*x*t"} {
		p, s := load(t, rod, "problem.exact="+exact)
		answers = append(answers, sample(t, solve(t, p, s, train.Options{}).Solution, "u")[0])
	}
	if !slices.Equal(answers[0], answers[1]) {
		t.Error("problem.exact changed the solution")
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for sets, cause := range map[string]string{
		"method.residual=rkk":                                      `did you mean "rk"`,
		"method.residual=continuous;network.time=stages":           "time as an input",
		"method.initial=data;network.time=input":                   "stages",
		"method.initial=built-in;problem.initial=1":                "disagrees with the boundary",
		"method.initial=built-in;problem.initial=min(x, 1 - x)":    "kink",
		"method.initial=h1;boundary.all=u_n = 0;problem.initial=1": "level",
		"method.boundary=built-in;boundary.all=u_n = 0":            "cannot be built in",
		"train.optimizer=lbfgs;method.resample=5":                  "fixed points",
		"method.slabs=[0.5,0.2]":                                   "out of order",
		"method.slabs=2;method.windows=3":                          "more windows",
		"network.width=1000;network.depth=3":                       "GB of memory",
		"network.width=100000":                                     "limit",
		"method.points=10000000;method.slabs=999;method.windows=1": "limit",
	} {
		p, s := load(t, rod, strings.Split(sets, ";")...)
		if _, err := train.Choose(p, s); !input.Is(err) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want bad input that says %q", sets, err, cause)
		}
	}
}

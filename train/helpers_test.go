package train_test

import (
	"math"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"pinn/problem"
	"pinn/sampler"
	"pinn/solution"
	"pinn/train"
)

// rod and plate decay from one mode.
const (
	rod = `
[problem]
equation = "u_t = 0.1*u_xx"
initial = "sin(pi*x)"
exact = "sin(pi*x)*exp(-0.1*pi^2*t)"
[domain]
x = [0, 1]
t = [0, 1]
[boundary]
all = "u = 0"
`
	plate = `
[problem]
equation = "u_t = lap(u)"
initial = "prod(sin(pi*x))"
exact = "prod(sin(pi*x))*exp(-sum(pi^2)*t)"
[domain]
dimension = 2
x = [0, 1]
t = [0, 0.02]
[boundary]
all = "u = 0"
`
)

func settingsOf(t testing.TB, p *problem.Problem, err error) (*problem.Problem, train.Settings) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	s, err := train.ReadSettings(p)
	if err != nil {
		t.Fatal(err)
	}
	return p, s
}

func load(t testing.TB, text string, sets ...string) (*problem.Problem, train.Settings) {
	t.Helper()
	p, err := problem.Parse(text, sets...)
	return settingsOf(t, p, err)
}

// open loads a problem of testdata/problems, such as "kinds/4-jump".
func open(t testing.TB, name string, sets ...string) (*problem.Problem, train.Settings) {
	t.Helper()
	p, err := problem.Load(filepath.Join("testdata", "problems", name+".toml"), sets...)
	return settingsOf(t, p, err)
}

func solve(t testing.TB, p *problem.Problem, s train.Settings, o train.Options) *train.Result {
	t.Helper()
	result, err := train.Solve(t.Context(), p, s, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// sample returns fields of a solution at fixed points that training has not seen.
func sample(t testing.TB, s *solution.Solution, fields ...string) [][]float64 {
	t.Helper()
	const points = 1 << 14
	p := s.Problem
	at := p.Domain.Interior(sampler.Source{Seed: 99}, points, nil)
	for i, fraction := range at.Extra {
		at.Extra[i] = p.Time.Low + fraction*(p.Time.High-p.Time.Low)
	}
	e, err := s.Evaluator(fields, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	out := make([][]float64, len(fields))
	for i := range out {
		out[i] = make([]float64, points)
	}
	if err := e.Eval(append(at.X, at.Extra)[:len(p.Inputs())], out); err != nil {
		t.Fatal(err)
	}
	return out
}

// errorOf returns a run's RMS error over the exact solution's deviation.
func errorOf(t testing.TB, result *train.Result) float64 {
	t.Helper()
	out := sample(t, result.Solution, solution.Error, solution.Exact)
	return floats.Norm(out[0], 2) / math.Sqrt(float64(len(out[0]))) / stat.StdDev(out[1], nil)
}

// judge fails a run whose estimate is not honest, and returns its true error.
func judge(t testing.TB, result *train.Result) float64 {
	t.Helper()
	summary := result.Summary
	truth, estimate := errorOf(t, result), float64(summary.ErrorEstimate)
	t.Logf("error %.1e, estimate %.1e (%.1f times), %.1f s", truth, estimate, estimate/truth, summary.Seconds)
	if !(estimate >= truth/2 && estimate <= 100*truth) {
		t.Errorf("the estimate %.2g is not within 0.5 to 100 times the error %.2g", estimate, truth)
	}
	if summary.Converged && !(truth <= summary.Tolerance) {
		t.Errorf("converged with an error of %.2g, above the tolerance %g", truth, summary.Tolerance)
	}
	return truth
}

// meets solves a problem and fails unless it honestly meets its tolerance.
func meets(t testing.TB, p *problem.Problem, s train.Settings) *train.Result {
	t.Helper()
	result := solve(t, p, s, train.Options{})
	if judge(t, result); !result.Summary.Converged {
		t.Error(result.Summary.Advice)
	}
	return result
}

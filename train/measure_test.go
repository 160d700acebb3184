package train

import (
	"math"
	"strings"
	"testing"
	"time"

	"pinn/internal/team"
	"pinn/problem"
	"pinn/train/internal/pass"
)

func TestAnAnswerFarOffInOnePlaceStatesNoSmallError(t *testing.T) {
	for _, c := range []struct{ largest, want float64 }{{0.02, 2e-4}, {0.9, 0.045}} {
		m := measure{figures: []pass.Figures{{Error: 2e-4, Largest: c.largest}}, scales: []float64{1 + 2e-4}, ranges: []float64{2}}
		if got := m.relative(0); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("with a largest error of %g, the RMS error is %g, not %g", c.largest, got, c.want)
		}
	}
}

func TestAFamilyMissesIfTimeEndsBeforeItsMembersAreSolved(t *testing.T) {
	p, err := problem.Parse("[problem]\nequation = 'u_xx = -a'\n[domain]\nx = [0, 1]\n[parameters]\na = [1, 2]\n[boundary]\nall = 'u = 0'\n")
	if err != nil {
		t.Fatal(err)
	}
	threads := team.New(1)
	defer threads.Close()
	r, err := newRun(p, Settings{Network: Network{Activation: "tanh"}, Train: Training{Tolerance: 1e-2, TimeLimit: 100}}, Options{}, threads)
	if err != nil {
		t.Fatal(err)
	} else if result, err := r.solve(t.Context()); err != nil || !result.Summary.Converged {
		t.Fatal("it does not converge in good time", err)
	}
	r.members, r.started = nil, r.started.Add(-time.Hour)
	r.vouch(t.Context(), true)
	if result, err := r.finish(); err != nil || result.Summary.Converged || !strings.Contains(result.Summary.Advice, "time ran out") {
		t.Errorf("got %+v, %v", result, err)
	}
}

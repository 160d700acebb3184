package optimizer

import (
	"math"
	"testing"
)

// logarithm has the row log(100·θ), which is not a number below zero. It fails a test that never stops asking.
func logarithm(t *testing.T, start float64) *toy {
	calls := 0
	return &toy{theta: []float64{start}, count: 1, row: func(_ int, x, slope []float64) float64 {
		if calls++; calls > 1e5 {
			t.Fatalf("the line search does not end; it is at %g", x[0])
		}
		slope[0] = 1 / x[0]
		return math.Log(100 * x[0])
	}}
}

func TestLBFGSStopsOnALossThatIsNotANumber(t *testing.T) {
	o := logarithm(t, -1)
	if before, _ := new(LBFGS).Step(o); !math.IsNaN(before) || o.theta[0] != -1 {
		t.Errorf("reports %g and moves to %v", before, o.theta)
	}
}

func TestLBFGSBacksOffFromALossThatIsNotANumber(t *testing.T) {
	o := logarithm(t, 0.5)
	if loss := minimise(t, &LBFGS{}, o, 30); !(loss < 1e-20) {
		t.Errorf("the loss stops at %g", loss)
	}
}

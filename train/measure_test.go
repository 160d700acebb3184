package train

import (
	"math"
	"testing"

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

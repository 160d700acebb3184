package problem_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinn/problem"
)

func TestATableIsFaintOnlyByItsTones(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		rows int
		adds func(x float64) float64
		want float64
	}{
		"a ripple":   {2000, func(x float64) float64 { return 1e-5 * math.Sin(40*math.Pi*x) }, 2e-5},
		"few rows":   {100, func(float64) float64 { return 0 }, 1},
		"some noise": {2000, func(float64) float64 { return 1e-4 * random.NormFloat64() }, 1},
	} {
		var table strings.Builder
		for i := range c.rows + 1 {
			x := float64(i) / float64(c.rows)
			fmt.Fprintf(&table, "%g,%.9f\n", x, math.Sin(math.Pi*x)+c.adds(x))
		}
		path := filepath.Join(t.TempDir(), "start.csv")
		if err := os.WriteFile(path, []byte(table.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := problem.Parse("[problem]\nequation = 'u_t = u_xx + u'\ninitial = 'table(\"" + filepath.ToSlash(path) + "\", x)'\n" +
			"[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\nall = 'u_n = 0'\n")
		if err != nil {
			t.Fatal(err)
		} else if math.Abs(p.Faintest/c.want-1) > 0.2 {
			t.Errorf("%s: the faintest oscillation is %g, not %g", name, p.Faintest, c.want)
		}
	}
}

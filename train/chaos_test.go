package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"pinn/train"
)

// lorenz is Lorenz's system at every point of a ring, from a start that is the same everywhere.
const lorenz = `
[problem]
unknown = ["a", "b", "c"]
equation = ["a_t = 10*(b - a) + a_xx/100", "b_t = a*(28 - c) - b + b_xx/100", "c_t = a*b - 8/3*c + c_xx/100"]
initial = { a = "%v", b = "%v", c = "%v" }
[domain]
x = [0, 1]
t = [0, %v]
[boundary]
x = "periodic"
`

// lorenzCourse returns the first unknown at even times, by the classical Runge-Kutta method.
func lorenzCourse(u []float64, span float64, times int) (course []float64) {
	const steps = 100
	h := span / float64(times*steps)
	rate := func(slope []float64, share float64) []float64 {
		v := floats.AddScaledTo(make([]float64, 3), u, share*h, slope)
		return []float64{10 * (v[1] - v[0]), v[0]*(28-v[2]) - v[1], v[0]*v[1] - 8*v[2]/3}
	}
	for range times {
		course = append(course, u[0])
		for range steps {
			k1 := rate(u, 0)
			k2 := rate(k1, 0.5)
			k3 := rate(k2, 0.5)
			for i, k4 := range rate(k3, 1) {
				u[i] += h / 6 * (k1[i] + 2*k2[i] + 2*k3[i] + k4)
			}
		}
	}
	return course
}

// Chaos leaves one mode of error, which a solution and its companion may share, and takes Newton's method far from its guess.
func checkChaos(t *testing.T, seeds ...uint64) {
	const times = 400
	for _, seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		start := []float64{20*random.Float64() - 10, 20*random.Float64() - 10, 10 + 25*random.Float64()}
		span, tolerance := 3+7*random.Float64(), math.Pow(10, -1.5-2*random.Float64())
		p, s := load(t, fmt.Sprintf(lorenz, start[0], start[1], start[2], span), fmt.Sprint("train.tolerance=", tolerance))
		result, want := solve(t, p, s, train.Options{}), lorenzCourse(start, span, times)
		got := make([]float64, times)
		for i := range got {
			got[i], _ = result.Solution.At(0.3, span*float64(i)/times)
		}
		wrong := floats.Distance(got, want, 2) / math.Sqrt(times) / stat.StdDev(want, nil)
		estimate := float64(result.Summary.ErrorEstimate)
		if t.Logf("seed %d: %.2g of the tolerance, %.2g of the estimate", seed, wrong/tolerance, wrong/estimate); !result.Summary.Converged || !(wrong <= min(tolerance, 2*estimate)) {
			t.Errorf("seed %d: error %.2g, estimate %.2g, tolerance %.2g; %s", seed, wrong, estimate, tolerance, result.Summary.Advice)
		}
	}
}

func TestChaosIsFollowed(t *testing.T) { checkChaos(t, 25, 43, 61) }

package sampler

import (
	"math"
	"slices"
	"sync"

	"pinn/internal/formula"
)

// A field is a formula of the coordinates, compiled with its gradient.
type field struct {
	axes     []int     // those that the formula uses
	plain    sync.Pool // machines for the value
	gradient sync.Pool // machines for the value and its derivative along each of axes
}

func newField(e formula.Expr, vars []formula.Expr) (*field, error) {
	plain, err := formula.Compile(vars, []formula.Expr{e})
	if err != nil {
		return nil, err
	}
	f, used := &field{}, e.Vars()
	for j, v := range vars {
		if slices.Contains(used, v) {
			f.axes = append(f.axes, j)
		}
	}
	gradient := sync.OnceValue(func() *formula.Program {
		outputs := []formula.Expr{e}
		for _, j := range f.axes {
			outputs = append(outputs, e.Diff(vars[j]))
		}
		return must(formula.Compile(vars, outputs))
	})
	f.plain.New = func() any { return plain.Machine() }
	f.gradient.New = func() any { return gradient().Machine() }
	return f, nil
}

// must is for formulas that the caller has to keep to the domain's variables.
func must[T any](value T, err error) T {
	if err != nil {
		panic("sampler: " + err.Error())
	}
	return value
}

func run(machines *sync.Pool, x, out cloud) cloud {
	if out.len() > 0 {
		m := machines.Get().(*formula.Machine)
		m.Eval(x, out)
		machines.Put(m)
	}
	return out
}

func (f *field) values(x cloud) []float64 { return run(&f.plain, x, newCloud(1, x.len()))[0] }

// slopes returns the values, and a column of derivatives for each of f.axes.
func (f *field) slopes(x cloud) ([]float64, cloud) {
	out := run(&f.gradient, x, newCloud(1+len(f.axes), x.len()))
	return out[0], out[1:]
}

// bounds encloses the values over a box.
func (f *field) bounds(low, high []float64) (least, most float64) {
	var out [2]float64
	m := f.plain.Get().(*formula.Machine)
	m.Bounds(low, high, out[:1], out[1:])
	f.plain.Put(m)
	return out[0], out[1]
}

// newtonSteps is enough for an error that only halves at each step.
const newtonSteps = 48

// newton moves each point of u by relax times Newton's step for f = 0, keeping margin from the faces.
// A point stops once arrived accepts its value and its distance from f = 0.
// It returns the indices of those that arrived, in order.
func (fr frame) newton(f *field, u cloud, relax, margin float64, arrived func(value, distance float64) bool) []int {
	var done []int
	moving := make([]int, u.len())
	for i := range moving {
		moving[i] = i
	}
	for step := 0; step < newtonSteps && len(moving) > 0; step++ {
		x := fr.place(u.pick(moving))
		values, slopes := f.slopes(x)
		still := moving[:0]
		for k, i := range moving {
			var all, free float64 // squared lengths of the gradient, and of its part that no face blocks
			for c, j := range f.axes {
				g := slopes[c][k] * fr[j].stretch(x[j][k])
				all += g * g
				if push := -values[k] * g; push < 0 && u[j][i] <= margin || push > 0 && u[j][i] >= 1-margin {
					g = 0
				}
				slopes[c][k], free = g, free+g*g
			}
			length := relax * values[k] / free
			distance := math.NaN() // unknown where the slope is infinite
			if finite(all) {
				distance = math.Abs(values[k]) / math.Sqrt(all)
			}
			if arrived(values[k], distance) {
				done = append(done, i)
			} else if finite(length) && finite(free) {
				still = append(still, i)
				for c, j := range f.axes {
					u[j][i] = min(max(u[j][i]-length*slopes[c][k], margin), 1-margin)
				}
			}
		}
		moving = still
	}
	slices.Sort(done)
	return done
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

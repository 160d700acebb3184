package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"pinn/solution"
	"pinn/train"
)

// pulse is a formula in z of unit area and about unit width, with its integral from far below.
type pulse struct {
	text     string
	integral func(z float64) float64
}

func clamp(z, low, high float64) float64 { return min(max(z, low), high) }

func bell(z float64) float64 { return math.Erfc(-z) / 2 }

func triangle(z float64) float64 {
	z = clamp(z, -1, 1)
	return 0.5 + z - z*math.Abs(z)/2
}

var pulses = []pulse{
	{"exp(-z^2)/sqrt(pi)", bell},
	{"1/(sqrt(pi)*exp(z*z))", bell},
	{"0.5^(z^2/log(2))/sqrt(pi)", bell},
	{"sech(z)^2/2", func(z float64) float64 { return (1 + math.Tanh(z)) / 2 }},
	{"(1 - tanh(z)^2)/2", func(z float64) float64 { return (1 + math.Tanh(z)) / 2 }},
	{"2/pi*(1 + z^2)^-2", func(z float64) float64 { return 0.5 + (math.Atan(z)+z/(1+z*z))/math.Pi }},
	{"(1 + z^2)^-1.5/2", func(z float64) float64 { return (1 + z/math.Hypot(1, z)) / 2 }},
	{"exp(-abs(z))/2", func(z float64) float64 { return 0.5 + math.Copysign(-math.Expm1(-math.Abs(z))/2, z) }},
	{"(abs(z) < 1)/2", func(z float64) float64 { return (1 + clamp(z, -1, 1)) / 2 }},
	{"max(0, 1 - abs(z))", triangle},
	{"(sqrt((z - 1)^2 + 1e-12) + sqrt((z + 1)^2 + 1e-12))/2 - sqrt(z^2 + 1e-12)", triangle},
}

// needle is a pulse at a place, scaled to a width and still of unit area.
type needle struct {
	pulse
	place, width float64
}

// of spells it as a function of a formula.
func (n needle) of(argument string) string {
	return fmt.Sprintf("(%s)/%v", strings.ReplaceAll(n.text, "z", fmt.Sprintf("((%s - %v)/%v)", argument, n.place, n.width)), n.width)
}

// upTo is its integral from zero.
func (n needle) upTo(v float64) float64 {
	return n.integral((v-n.place)/n.width) - n.integral(-n.place/n.width)
}

// convolved is the integral from zero to v of the needle times a kernel of v less its argument, on points that crowd at it.
func (n needle) convolved(kernel func(lag float64) float64, v float64) (sum float64) {
	const steps = 3000
	from, to := math.Asinh(-n.place/n.width), math.Asinh((v-n.place)/n.width)
	for i, last, before := 1, 0.0, 0.0; i <= steps; i++ {
		x := n.place + n.width*math.Sinh(from+(to-from)*float64(i)/steps)
		now := n.upTo(x)
		sum, last, before = sum+(now-before)*kernel(v-(x+last)/2), x, now
	}
	return sum
}

// spread is a unit of heat, a time after it was at a place between the insulated walls, at a diffusivity of 0.02.
func spread(x, place, age float64) (u float64) {
	for _, image := range []float64{place, -place, 2 - place} {
		u += math.Exp(-(x-image)*(x-image)/(0.08*age)) / math.Sqrt(0.08*math.Pi*age)
	}
	return u
}

// A placing puts a needle somewhere in a problem on the unit interval and span. It returns the problem's keys, and its
// solution at a point, whose last entry is the time if there is one.
type placing func(n needle) (keys string, exact func(at []float64) float64)

const (
	held  = "[boundary]\nall = 'u = 0'\n"
	shut  = "[boundary]\nall = 'u_n = 0'\n"
	line  = "[domain]\nx = [0, 1]\n"
	strip = line + "t = [0, 1]\n"
)

func equation(text, start string) string {
	if start != "" {
		text += "'\ninitial = '" + start
	}
	return "[problem]\nequation = '" + text + "'\n"
}

func mode(x, decay float64) float64 { return math.Sin(math.Pi*x) * math.Exp(-decay) }

var placings = map[string]placing{
	"diffusivity": func(n needle) (string, func([]float64) float64) {
		return equation("u_t = (0.01 + 0.1*"+n.of("t")+")*u_xx", "sin(pi*x)") + strip + held,
			func(p []float64) float64 { return mode(p[0], math.Pi*math.Pi*(0.01*p[1]+0.1*n.upTo(p[1]))) }
	},
	"rate": func(n needle) (string, func([]float64) float64) {
		return equation("u_t = u_xx/pi^2 + u*"+n.of("t"), "sin(pi*x)") + strip + held,
			func(p []float64) float64 { return mode(p[0], p[1]-n.upTo(p[1])) }
	},
	"source in time": func(n needle) (string, func([]float64) float64) {
		return equation("u_t = u_xx/pi^2 + "+n.of("t"), "cos(pi*x)") + strip + shut,
			func(p []float64) float64 { return mode(p[0]+0.5, p[1]) + n.upTo(p[1]) }
	},
	"drift": func(n needle) (string, func([]float64) float64) {
		return equation("u_t + 0.2*u_x*"+n.of("t")+" = u_xx/(2*pi)^2", "sin(2*pi*x)") + strip + "[boundary]\nx = 'periodic'\n",
			func(p []float64) float64 { return mode(2*(p[0]-0.2*n.upTo(p[1])), p[1]) }
	},
	"source in space": func(n needle) (string, func([]float64) float64) {
		ramp := func(lag float64) float64 { return lag }
		whole := n.convolved(ramp, 1)
		return equation("u_xx = 1 - "+n.of("x"), "") + line + held,
			func(p []float64) float64 { return p[0]*(p[0]-1)/2 - n.convolved(ramp, p[0]) + p[0]*whole }
	},
	"resistance": func(n needle) (string, func([]float64) float64) {
		return equation("(u_x/(1 + "+n.of("x")+"))_x = 0", "") + line + "[boundary]\nall = 'u = x'\n",
			func(p []float64) float64 { return (p[0] + n.upTo(p[0])) / (1 + n.upTo(1)) }
	},
	"start": func(n needle) (string, func([]float64) float64) {
		return equation("u_t = 0.02*u_xx", "cos(pi*x) + 0.1*"+n.of("x")) + strip + shut,
			func(p []float64) float64 {
				return 0.1*spread(p[0], n.place, p[1]) + mode(p[0]+0.5, 0.02*math.Pi*math.Pi*p[1])
			}
	},
	"capacity": func(n needle) (string, func([]float64) float64) {
		return equation("(1 + 0.3*"+n.of("u")+")*u_t = u_xx + 1.3", "0") + strip + shut, func(p []float64) (u float64) {
			for step := 1.0; step > 1e-12; step /= 2 {
				if u+step+0.3*n.upTo(u+step) <= 1.3*p[1] {
					u += step
				}
			}
			return u
		}
	},
	"condition": func(n needle) (string, func([]float64) float64) {
		return equation("u_t = 0.02*u_xx", "cos(pi*x)") + strip + shut + "x_min = '0.02*u_n = 0.1*" + n.of("t") + "'\n", func(p []float64) float64 {
			return 0.1*n.convolved(func(age float64) float64 { return spread(p[0], 0, age) }, p[1]) + mode(p[0]+0.5, 0.02*math.Pi*math.Pi*p[1])
		}
	},
	"parameter": func(n needle) (string, func([]float64) float64) {
		return equation("u_t = u_xx/pi^2 + a*"+n.of("t"), "cos(pi*x)") + strip + shut + "[parameters]\na = [0, 1]\n",
			func(p []float64) float64 { return mode(p[0]+0.5, p[2]) + p[1]*n.upTo(p[2]) }
	},
}

// errorsOf returns a solution's RMS error over the deviation and its largest error over the range, at random points of
// the unit box. Times under a hundredth are left out.
func errorsOf(t *testing.T, s *solution.Solution, exact func([]float64) float64) (rms, largest float64) {
	const count = 600
	random, points, want, got := rand.New(rand.NewPCG(5, 6)), make([][]float64, len(s.Problem.Inputs())), make([]float64, count), make([]float64, count)
	for i := range want {
		at := make([]float64, len(points))
		for axis := range at {
			at[axis] = 0.01 + 0.99*random.Float64()
			points[axis] = append(points[axis], at[axis])
		}
		want[i] = exact(at)
	}
	e, err := s.Evaluator([]string{"u"}, 1)
	if err == nil {
		defer e.Close()
		err = e.Eval(points, [][]float64{got})
	}
	if err != nil {
		t.Fatal(err)
	}
	return floats.Distance(got, want, 2) / math.Sqrt(count) / stat.StdDev(want, nil), floats.Distance(got, want, math.Inf(1)) / (floats.Max(want) - floats.Min(want))
}

// narrowFeatures solves so many problems for each placing. None may converge wrongly, and 19 in 20 must converge.
func narrowFeatures(t *testing.T, seed uint64, count int) {
	runs, solved := 0, 0
	for name, place := range placings {
		random := rand.New(rand.NewPCG(seed, uint64(name[0])<<8|uint64(len(name))))
		for range count {
			n := needle{pulses[random.IntN(len(pulses))], 0.2 + 0.6*random.Float64(), math.Pow(10, -2.5-3*random.Float64())}
			if name == "start" { // its closed form is that of a point
				n.width /= 30
			}
			tolerance := math.Pow(10, -2-2.5*random.Float64())
			text, exact := place(n)
			p, s := load(t, text, fmt.Sprint("train.tolerance=", tolerance), "train.time_limit=10")
			result := solve(t, p, s, train.Options{})
			rms, largest := errorsOf(t, result.Solution, exact)
			if runs++; !result.Summary.Converged {
				t.Logf("%s missed: %s\n%s", name, result.Summary.Advice, text)
			} else if solved++; !(rms <= tolerance && largest <= 10*tolerance) {
				t.Errorf("%s: converged to %.2g with errors of %.2g and at most %.2g\n%s", name, tolerance, rms, largest, text)
			}
		}
	}
	if t.Logf("%d of %d solved", solved, runs); 20*solved < 19*runs {
		t.Fail()
	}
}

func TestNarrowFeaturesCannotHide(t *testing.T) { narrowFeatures(t, 1, 4) }

// The same pulse and spot in shifted and stretched coordinates must give the same answer.
func TestShiftingAndScalingChangeNothing(t *testing.T) {
	const text = `
[problem]
equation = "u_t*T = (0.02 + 20*exp(-((s - 0.3)/2e-3)^2))*L^2*u_xx + 300*exp(-((y - 0.61)/1e-3)^2)"
initial = "cos(pi*y)"
[constants]
y = "(x - X)/L"
s = "(t - S)/T"
[domain]
x = ["X", "X + L"]
t = ["S", "S + T"]
[boundary]
all = "u_n = 0"
`
	random := rand.New(rand.NewPCG(7, 8))
	var first []float64
	for i := range 6 {
		length, span := math.Pow(10, float64(min(i, 1))*(12*random.Float64()-6)), math.Pow(10, float64(min(i, 1))*(16*random.Float64()-8))
		far := func() float64 { return float64(i) * math.Pow(10, 4*random.Float64()) * random.NormFloat64() }
		p, s := load(t, text, fmt.Sprint("constants.L=", length), fmt.Sprint("constants.T=", span), fmt.Sprint("constants.X=", length*far()), fmt.Sprint("constants.S=", span*far()))
		result := solve(t, p, s, train.Options{})
		u := sample(t, result.Solution, "u")[0]
		if first == nil {
			first = u
		}
		if apart := floats.Distance(u, first, 2) / math.Sqrt(float64(len(u))) / stat.StdDev(first, nil); !result.Summary.Converged || apart > result.Summary.Tolerance {
			t.Errorf("%v: %.2g from the plain answer; %s", p.Source.Sets, apart, result.Summary.Advice)
		}
	}
}

// A solution and its companion would both lose these faint modes.
func TestFaintModesThatMatterAreKept(t *testing.T) {
	for name, text := range map[string]string{
		"growth": equation("u_t = u_xx + 25*u", "sin(2*pi*x) + 1e-7*sin(pi*x)") +
			"exact = 'sin(2*pi*x)*exp((25 - 4*pi^2)*t) + 1e-7*sin(pi*x)*exp((25 - pi^2)*t)'\n" + strip + held,
		"resonance": equation("u_xx + 246.7*u = 0.002*sin(5*pi*x) + 200*sin(pi*x)", "") +
			"exact = '0.002*sin(5*pi*x)/(246.7 - 25*pi^2) + 200*sin(pi*x)/(246.7 - pi^2)'\n" + line + held,
		"dispersion": equation("u_t + u_xxx/200 = 0", "sin(2*pi*x) + 0.003*sin(10*pi*x)") +
			"exact = 'sin(2*pi*x + (2*pi)^3*t/200) + 0.003*sin(10*pi*x + (10*pi)^3*t/200)'\n" + strip + "[boundary]\nx = 'periodic'\n",
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, text, "train.tolerance=1e-3")
			result := solve(t, p, s, train.Options{})
			if wrong := errorOf(t, result); !result.Summary.Converged || wrong > 1e-3 {
				t.Errorf("the error is %.2g; %s", wrong, result.Summary.Advice)
			}
		})
	}
}

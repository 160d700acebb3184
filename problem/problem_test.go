package problem

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinn/internal/input"
)

const rod = `[problem]
equation = "u_t = lap(u)"
initial = "sin(pi*x)"

[domain]
x = [0, 1]
t = [0, 1]

[boundary]
all = "u = 0"
`

const (
	equation = "problem.equation="
	initial  = "problem.initial="
	square   = "domain.y=[0,1]"
)

var backward = strings.Replace(rod, "initial", "final", 1)

func parse(t testing.TB, text string, sets ...string) *Problem {
	t.Helper()
	p, err := Parse(text, sets...)
	if err != nil {
		t.Fatalf("%v: %v", sets, err)
	}
	return p
}

// at evaluates e, given names and values in turn.
func at(e Expr, pairs ...any) float64 {
	values := map[Expr]float64{}
	for _, v := range e.Vars() {
		if i := slices.Index(pairs, any(v.Name())); i >= 0 {
			values[v] = pairs[i+1].(float64)
		}
	}
	return e.At(values)
}

// rateAt solves a single equation for u_t, with every second derivative ∂I∂J u equal to hessian(I, J).
func rateAt(p *Problem, hessian func(i, j int) float64, pairs ...any) float64 {
	for j, b := range p.Space {
		for i, a := range p.Space[:j+1] {
			pairs = append(pairs, p.Partial(0, a.Var, b.Var).Name(), hessian(i, j))
		}
	}
	return at(solveFor(p.Residual(p.Equations[0]), p.Partial(0, p.Time.Var)), pairs...)
}

func described(p *Problem) string {
	var text strings.Builder
	p.Describe(&text)
	return text.String()
}

func near(t *testing.T, what any, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-10*max(1, math.Abs(want))) {
		t.Errorf("%v: got %v, want %v", what, got, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !input.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want bad input with %q", err, want)
	}
}

// folder writes files, given names and contents in turn, and returns the first one's path.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, files[0])
}

func TestRate(t *testing.T) {
	const x, y, time, u, ux, uy, uxx, uxy, uyy = 0.3, 0.6, 0.25, 0.7, 1.5, -2.0, 3.0, 5.0, 7.0
	hessian := func(i, j int) float64 { return []float64{uxx, uxy, uyy}[i+j] }
	for _, c := range []struct {
		equation string
		linear   bool
		want     float64
	}{
		{"u_t = lap(u)", true, uxx + uyy},
		{"lap(u) = (2 + u)*u_t", false, (uxx + uyy) / (2 + u)},
		{"u_t - div((1 + x)*grad(u)) + 2*u = t", true, (1+x)*(uxx+uyy) + ux - 2*u + time},
		{"u_t = div((1 + u^2)*grad(u))", false, (1+u*u)*(uxx+uyy) + 2*u*(ux*ux+uy*uy)},
		{"u_t = u_xx + y*u_yx + 2*u_yy", true, uxx + y*uxy + 2*uyy},
		{"u_t = (1 + t)*u_xx + u_yy", true, (1+time)*uxx + uyy},
		{"u_t = (u^3*u_x)_x + ((1 + y)*u)_yy", false, u*u*u*uxx + 3*u*u*ux*ux + (1+y)*uyy + 2*uy},
		{"(exp(u) + t*u)_t = u_xx", false, (uxx - u) / (math.Exp(u) + time)},
		{"(1 + t + u^2)*u_t = u_xx", false, uxx / (1 + time + u*u)},
		{"u_t = u_x", true, ux},
		{"u_t = lap(u^2)", false, 2*u*(uxx+uyy) + 2*(ux*ux+uy*uy)},
		{"u_t = u_xx^3 + u_yy", false, uxx*uxx*uxx + uyy},
		{"u_t = u_xx + where(u_xx > 0, 1, 2)*u_yy", false, uxx + uyy},
		{"u_t = max(u_xx, 2*u_xx) - u_y", false, 2*uxx - uy},
		{"u_t = x^2*u_xx", true, x * x * uxx},
		{"u_t = (u_xx + 2*u_xy + u_yy)*(1 + x)", true, (uxx + 2*uxy + uyy) * (1 + x)},
	} {
		p := parse(t, rod, square, "boundary.all=periodic", equation+c.equation)
		near(t, c.equation, rateAt(p, hessian, "x", x, "y", y, "t", time, "u", u, "u_x", ux, "u_y", uy), c.want)
		if p.Linear != c.linear {
			t.Errorf("%s: linear %v", c.equation, p.Linear)
		}
	}
}

func TestNames(t *testing.T) {
	byAxes := func(i, j int) float64 { return float64(10*i + j + 1) }
	p := parse(t, rod, "domain.dimension=3", initial+"sum(s)", "constants.s=k*x^2", "constants.k=e", "constants.e=2",
		equation+"u_t = sum(x*u_xx + u_x) + lap(u) + u_x3x1")
	near(t, "start", at(p.Unknowns[0].Start, "x1", 1.0, "x2", 2.0, "x3", 3.0), 28)
	near(t, "rate", rateAt(p, byAxes, "x1", 1.0, "x2", 2.0, "x3", 3.0, "u_x1", 1.0, "u_x2", 1.0, "u_x3", 1.0), 2*1+3*12+4*23+3+3)

	p = parse(t, rod, "domain.dimension=1", initial+"sum(x)", equation+"u_t = sum(u_xx)")
	near(t, "one dimension", at(p.Unknowns[0].Start, "x1", 0.5), 0.5)

	p = parse(t, rod, "domain.theta=[0,1]", "problem.unknown=T", "boundary.all=T = T_inf", "constants.T_inf=3",
		equation+"T_t = T_xx + T_thetatheta + T_xtheta")
	near(t, "long names", rateAt(p, byAxes), 1+12+2)
}

func TestBackward(t *testing.T) {
	p := parse(t, backward, "domain.t=[1,3]", equation+"u_t + t*u_xx = 0", "problem.final=t*x", "boundary.all=u = t*x", "problem.exact=t")
	near(t, "clock", p.Clock(1.5), 2.5)
	near(t, "rate", rateAt(p, func(int, int) float64 { return 1 }, "t", 1.5), 2.5)
	near(t, "start", at(p.Unknowns[0].Start, "x", 1.0), 3)
	near(t, "boundary", at(p.Boundaries[0].Conditions[0].Value, "x", 1.0, "t", 1.5), 2.5)
	near(t, "exact", at(p.Unknowns[0].Exact, "t", 3.0), 1)

	_, err := Parse(backward)
	refused(t, err, "ill-posed")
}

func TestBoundaries(t *testing.T) {
	p := parse(t, rod, square, "domain.z=[0,1]", "boundary.z=periodic", "boundary.x_min=2*u = y", "boundary.x_max=-u_n = 3*u")
	if len(p.Boundaries) != 3 || !p.Space[2].Periodic || len(p.Boundaries[2].Faces) != 2 || p.Boundaries[1].Conditions[0].Value.Valid() {
		t.Fatalf("%+v", p.Boundaries)
	}
	near(t, "value", at(p.Boundaries[0].Conditions[0].Value, "y", 0.5), 0.25)
	near(t, "Robin", at(p.Boundaries[1].Conditions[0].Residual, "u", 2.0, "u_x", 5.0, "u_y", 7.0, "u_z", 1.0, "n[x]", 1.0, "n[y]", 0.0, "n[z]", 0.0), -11)

	// A quarter disc keeps two faces and touches the others.
	p = parse(t, rod, square, "domain.where.rim=x^2 + y^2 < 1")
	if faces := p.Boundaries[0].Faces; len(faces) != 2 || faces[0].High || faces[1].High || at(p.Boundaries[1].Level, "x", 0.1, "y", 0.1) >= 0 {
		t.Errorf("%+v", p.Boundaries)
	}

	p = parse(t, rod, "domain.dimension=100", initial+"0", equation+"u_t = lap(u)", "boundary.x_max=u_n = 0", "boundary.x7_max=u = 1")
	for i, want := range []int{100, 99, 1} {
		if got := len(p.Boundaries[i].Faces); got != want {
			t.Errorf("%s has %d faces, want %d", p.Boundaries[i].Name, got, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for want, sets := range map[string][]string{
		"u_t = -(u*u_x) + u_xx":                    {equation + "u_t + u*u_x = u_xx"},
		"u_n = -5; flux goes out and lowers u":     {"boundary.x_min=u_x = 5"},
		"u_n = 5; flux goes in and raises u":       {"boundary.x_max=u_x = 5"},
		"check the sign":                           {"boundary.x_min=u_x = -2*u"},
		"held in part, and insulated elsewhere":    {square, "boundary.x_min=where(y < 0.5, u - 1, u_n) = 0"},
		"held in part, and elsewhere flux goes in": {square, "boundary.x_min=where(y < 0.5, u - 1, u_n - 2) = 0"},
		"x_max: no condition is needed":            {equation + "u_t = -u_x", "boundary.x_max=none"},
		"u_t = (k*u_x)_x + 0.5*power\n":            {equation + "u_t = div(k*grad(u)) + power/2", "constants.k=0.7*exp(-2*u)/3", "constants.power=49*sin(x + t)"},
		"H_t = u_xx":                               {equation + "H_t = u_xx", "constants.H=u + tanh(u)"},
		"u_tt = -u_xxxx":                           {equation + "u_tt + u_xxxx = 0", `problem.initial={u="x", u_t=0}`, `boundary.all=["u = 0", "u_n = 0"]`},
		"start       u_t = 3*x at t = 0\nboundary    all: outward derivative u_n = 0\n": {equation + "u_tt = u_xx", `problem.initial={u=1, u_t="3*x"}`, "boundary.all=u_n = 0"},
		"u_t = (u_x1x1 + … + u_x2000x2000)":                                             {"domain.dimension=2000", equation + "u_t = lap(u)", initial + "sum(x^2)"},
	} {
		if got := described(parse(t, rod, sets...)); !strings.Contains(got, want) || len(got) > 1000 {
			t.Errorf("want a short text with %q, got\n%s", want, got)
		}
	}
}

// Which way a steady problem's flux goes is not known before it is solved.
func TestDescribeASteadyFlux(t *testing.T) {
	var text strings.Builder
	parse(t, strings.NewReplacer("initial", "guess", "t = [0, 1]\n", "").Replace(rod), equation+"u_xx = -1", "problem.exact=0", "boundary.all=u_n = 3 - u").Describe(&text)
	if !strings.Contains(text.String(), "the outflow grows with u, as in cooling") {
		t.Error(text.String())
	}
}

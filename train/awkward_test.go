package train_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pinn/train"
)

// These problems look smooth to a residual, or rough where they are not.

const (
	square = line + "y = [0, 1]\n"
	pinned = "[boundary]\nall = ['u = 0', 'u_nn = 0']\n"
)

func knowing(formula string) string { return "exact = '" + formula + "'\n" }

func TestAwkwardProblemsAreSolved(t *testing.T) {
	// The film's resistance up to x is x + atan((x − 0.61)/1e-7)/10, but for a constant and a millionth.
	const film = "(1 + 1e-6 - 1/(1 + ((x - 0.61)/1e-4)^2))"
	for name, c := range map[string]struct {
		text      string
		tolerance float64
	}{
		"a short wave that grows from very little": {equation("u_t = -1e-3*u_xx - 3.125e-8*u_xxxx", "sin(pi*x) + 1e-5*sin(40*pi*x)") +
			knowing("sin(pi*x)*exp((1e-3*pi^2 - 3.125e-8*pi^4)*t) + 1e-5*sin(40*pi*x)*exp((1.6*pi^2 - 0.08*pi^4)*t)") + strip + pinned, 1e-3},
		"a faint hum at a resonance": {equation("u_tt = u_xx + 0.3*sin(20*pi*x)*cos(20*pi*t)", "") + "initial = { u = 'sin(pi*x)', u_t = '0' }\n" +
			knowing("sin(pi*x)*cos(pi*t) + 0.3*t*sin(20*pi*x)*sin(20*pi*t)/(40*pi)") + line + "t = [0, 10]\n" + held, 1e-2},
		"the same in a beam": {equation("u_tt + u_xxxx = 0.3*sin(5*pi*x)*sin(25*pi^2*t)", "") + "initial = { u = 'sin(pi*x)', u_t = '0' }\n" +
			knowing("sin(pi*x)*cos(pi^2*t) + 0.3*sin(5*pi*x)*(sin(25*pi^2*t) - 25*pi^2*t*cos(25*pi^2*t))/(1250*pi^4)") + line + "t = [0, 2]\n" + pinned, 3e-4},
		"a spot of which samples see only the tail": {equation("-lap(u) = exp(-((x - 0.37)^2 + (y - 0.61)^2)/0.004^2)*(1 - ((x - 0.37)^2 + (y - 0.61)^2)/0.004^2)*4/0.004^2", "") +
			knowing("exp(-((x - 0.37)^2 + (y - 0.61)^2)/0.004^2)") + square + held, 1e-2},
		"a family that is level in space": {equation("u_xx = u - a", "") + knowing("a") + line + shut + "[parameters]\na = [1, 2]\n", 1e-4},
		"a bump in a rate that the first pass nearly meets": {equation("u_t = 0.05*u_xx - 900*where(abs(t - 0.437) < 4e-4, cos(pi*(t - 0.437)/8e-4)^2, 0)*u", "sin(pi*x)") +
			knowing("sin(pi*x)*exp(-0.05*pi^2*t - 450*(min(max(t - 0.4366, 0), 8e-4) - 4e-4/pi*sin(pi*min(max(t - 0.4366, 0), 8e-4)/4e-4)))") + strip + held, 1.5e-5},
		"a reaction alone": {equation("u_t = -u^2", "1 + x") + knowing("1/(t + 1/(1 + x))") + strip + "[boundary]\nall = 'none'\n", 1e-6},
		"a fast exchange": {"[problem]\nunknown = ['u', 'v']\nequation = ['u_t = u_xx + 1e9*v - 1e6*u', 'v_t = v_xx - 1e9*v + 1e6*u']\n" +
			"initial = { u = 'sin(pi*x)', v = 'sin(pi*x)/1000' }\nexact = { u = 'sin(pi*x)*exp(-pi^2*t)' }\n" + strip + "[boundary]\nall = ['u = 0', 'v = 0']\n", 1e-4},
		"an insulating film": {equation("("+film+"*u_x)_x = 0", "") + knowing("(x + atan((x - 0.61)/1e-7)/10 + pi/20)/(1 + pi/10)") + line + "[boundary]\nall = 'u = x'\n", 1e-2},
		"a front into dry ground": {equation("u_t = (u*u_x)_x", "max(0, 1 - x^2/6)") + knowing("max(0, t^(-1/3) - x^2/(6*t))") +
			"[domain]\nx = [-4, 4]\nt = [1, 3]\n" + shut, 1e-3},
		"a value that jumps along a wall": {equation("lap(u) = 0", "") + knowing("atan2(x, y - 0.3)/pi") + square +
			"[boundary]\nall = 'u = atan2(x, y - 0.3)/pi'\nx_min = 'u = y < 0.3'\n", 1e-4},
		"a cusp in a value": {equation("lap(u) = 0", "") + knowing("(x^2 + y^2)^0.2*cos(0.4*atan2(y, x))") + square +
			"[boundary]\nall = 'u = (x^2 + y^2)^0.2*cos(0.4*atan2(y, x))'\n", 1e-3},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, c.text, fmt.Sprint("train.tolerance=", c.tolerance), "train.time_limit=60")
			result := solve(t, p, s, train.Options{})
			if wrong := errorOf(t, result); !result.Summary.Converged || wrong > c.tolerance {
				t.Errorf("the error is %.2g; %s", wrong, result.Summary.Advice)
			}
		})
	}
}

// An axis is no pole, however the equation is spelt.
func TestSpellingsOfAnAxisCostAlike(t *testing.T) {
	var sizes []int
	for _, text := range []string{"r*(1 + u)*u_t = (r*u_r)_r + r*u_zz", "(1 + u)*u_t = (r*u_r)_r/r + u_zz"} {
		p, s := load(t, equation(text, "1")+"[domain]\nr = [0, 1]\nz = [0, 4]\nt = [0, 1]\n"+shut+"z_min = 'u_n = -20*u'\n", "train.tolerance=1e-3", "train.time_limit=20")
		summary := solve(t, p, s, train.Options{}).Summary
		if sizes = append(sizes, summary.Parameters); !summary.Converged {
			t.Error(text, summary.Advice)
		}
	}
	if sizes[1] > 2*sizes[0] {
		t.Errorf("the two take %v weights", sizes)
	}
}

// A light damping makes the imaginary part of a response a ten-thousandth of the real one, and not zero.
func TestASmallUnknownIsJudgedByItsOwnSize(t *testing.T) {
	p, s := load(t, "[problem]\nunknown = ['u', 'v']\nequation = ['u_xx - 1e-4*v_xx + 30*u = -sin(9*pi*x)', 'v_xx + 1e-4*u_xx + 30*v = 0']\n"+
		"exact = { v = '-0.0081*pi^2*sin(9*pi*x)/((81*pi^2 - 30)^2 + (0.0081*pi^2)^2)' }\n"+line+"[boundary]\nall = ['u = 0', 'v = 0']\n", "train.tolerance=1e-3")
	if u, v := p.Unknowns[0].Amplitude, p.Unknowns[1].Amplitude; v > u/100 {
		t.Errorf("the amplitudes are %g and %g", u, v)
	}
	if summary := solve(t, p, s, train.Options{}).Summary; !summary.Converged || *summary.RelL2 > 1e-3 {
		t.Errorf("the error is %.2g; %s", *summary.RelL2, summary.Advice)
	}
}

func TestAnOutputThatNeedsFarMoreThanTheField(t *testing.T) {
	p, s := load(t, equation("u_t = u_xx/pi^2", "sin(pi*x)")+strip+held+"[outputs]\nbend = { value = 'u_xx', at = { x = 0.02 }, within = 1e-5 }\n", "train.tolerance=1e-2")
	summary := solve(t, p, s, train.Options{}).Summary
	if got, want := float64(summary.Outputs["bend"].Value), -math.Pi*math.Pi*mode(0.02, 1); !summary.Converged || math.Abs(got-want) > 1e-5 {
		t.Errorf("got %g, want %g; %s", got, want, summary.Advice)
	}
}

// Each of these is far off in one small place, if anywhere.
func TestTheLargestErrorIsNotOverlooked(t *testing.T) {
	const early = 0.003
	for name, c := range map[string]struct {
		text      string
		at        []float64
		want, off float64
	}{
		"a spot that fades before the first stage": {equation("u_t = 1e-3*lap(u)", "sin(pi*x)*sin(pi*y) + 0.1*exp(-((x - 0.5)^2 + (y - 0.5)^2)/1e-6)") +
			square + "t = [0, 1]\n" + held, []float64{0.5, 0.5, early}, math.Exp(-2e-3*math.Pi*math.Pi*early) + 0.1/(1+4e3*early), 1e-2},
		"a needle in the value on a rim": {equation("lap(u) = 0", "") + "[domain]\nx = [-1, 1]\ny = [-1, 1]\n[domain.where]\nrim = 'x^2 + y^2 < 1'\n" +
			"[boundary]\nall = 'u = x + 1.5e-5*(1.0001^2 - x^2 - y^2)/((x - 0.60006)^2 + (y - 0.80008)^2)'\n", []float64{0.59994, 0.79992}, 0.74994, 2e-2},
		// r·u is a plane wave, so at the middle u is the slope of r·u at the start, at r = t.
		"a faint shell that focuses": {equation("u_tt = u_rr + 2*u_r/r", "") + "initial = { u = '1 - r^2 + 0.002*exp(-((r - 0.3)/0.02)^2)', u_t = '0' }\n" +
			"[domain]\nr = [0, 1]\nt = [0, 0.4]\n[boundary]\nr_min = 'u_r = 0'\nr_max = 'u = -3*t^2'\n", []float64{0, 0.31}, 1 - 3*0.31*0.31 - 0.029*math.Exp(-0.25), 1e-2},
		"a pulse in a value that reaches no point inside": {equation("u_t = u_xx", "1 - x") + strip +
			"[boundary]\nx_min = 'u = 1 + 2*exp(-((t - 0.77)/1e-6)^2)'\nx_max = 'u = 0'\n", []float64{0, 0.77 - 1.56e-6}, 1 + 2*math.Exp(-1.56*1.56), 1e-2},
		"a plume that each slab flattens a little": {equation("u_t + u_x + 0.5*u_y = 1e-4*lap(u)", "x + 0.07*exp(-((x + 0.5)^2 + (y + 0.2)^2)/0.03^2)") +
			"[domain]\nx = [-1, 1]\ny = [-1, 1]\nt = [0, 1]\n[boundary]\nall = 'u = x - t'\n", []float64{0.5, 0.3, 1}, 0.07*9/13 - 0.5, 3e-2},
		"a peak along a parameter": {equation("-lap(u) = sin(pi*x)*sin(pi*y) + exp(-((a - 0.371)/0.001)^2)*sin(2*pi*x)*sin(pi*y)", "") + square + held +
			"[parameters]\na = [0, 1]\n", []float64{0.75, 0.5, 0.3711}, (math.Sqrt2/4 - math.Exp(-0.01)/5) / (math.Pi * math.Pi), 5e-4},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, c.text, "train.tolerance=1e-3")
			result := solve(t, p, s, train.Options{})
			if u, err := result.Solution.At(c.at...); err != nil || !result.Summary.Converged || math.Abs(u-c.want) > c.off {
				t.Errorf("got %g, want %g (%v); %s", u, c.want, err, result.Summary.Advice)
			}
		})
	}
}

// A drift that leads away from every given value ties the solution to them by e⁻ᴾ, and a residual shows nothing of that.
func TestATrappingDriftIsNotOverlooked(t *testing.T) {
	const fluxIn = "[boundary]\nx_min = 'u_x = 0'\nx_max = 'u = 0'\n"
	for name, c := range map[string]struct {
		text string
		sets []string
	}{
		"a source below a free inflow": {text: equation("u_xx - 60*u_x = -60*(x > 0.6)", "") + line + fluxIn},
		"the same at great speed":      {text: equation("u_xx - 1e3*u_x = -1e3*sin(pi*x)^12", "") + line + fluxIn},
		"the same on given patches":    {equation("u_xx - 200*u_x = -200*sin(pi*x)^12", "") + line + fluxIn, []string{"network.patches=8"}},
		"the same on one network":      {equation("u_xx - 200*u_x = 2 - 400*x", "") + line + fluxIn, []string{"network.patches=1"}},
		"a drift that spreads":         {text: equation("u_xx - 400*(x - 0.45)*u_x = 0", "") + line + "[boundary]\nall = 'u = x'\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, c.text, append(c.sets, "train.tolerance=1e-3")...)
			if summary := solve(t, p, s, train.Options{}).Summary; summary.Converged || !strings.Contains(summary.Advice, "flows in") {
				t.Errorf("the estimate is %.2g; %s", summary.ErrorEstimate, summary.Advice)
			}
		})
	}
	// A sink ties it down: the roots of r² − 200r − 404 are −2 and 202.
	p, s := load(t, equation("u_xx - 200*u_x - 404*u = 0", "")+knowing("exp(-2*x) + exp(202*(x - 1))")+line+
		"[boundary]\nx_min = 'u_x = -2'\nx_max = 'u = 1 + exp(-2)'\n", "train.tolerance=1e-4")
	meets(t, p, s)
}

// Each of these has a neighbour with a small residual, on which a solution and its companion agree.
func TestAnErrorThatBothShareIsNotOverlooked(t *testing.T) {
	shock := equation("u*u_x = 0.06*u_xx", "") + knowing("-tanh((x - 0.2)/0.12)") + "[domain]\nx = [-1, 1]\n[boundary]\nall = 'u = -tanh((x - 0.2)/0.12)'\n"
	ringing := equation("u_tt = u_xx", "") + "initial = { u = '0.007*sin(5*pi*x)', u_t = 'x/40' }\n" + knowing("x*t/40 + 0.007*sin(5*pi*x)*cos(5*pi*t)") +
		line + "t = [0, 40]\n[boundary]\nall = 'u = x*t/40'\n"
	ripple := equation("u_tt = u_xx", "") + "initial = { u = 'sin(pi*x) + 0.012*sin(30*pi*x)', u_t = '0' }\n" +
		knowing("sin(pi*x)*cos(pi*t) + 0.012*sin(30*pi*x)*cos(30*pi*t)") + line + "t = [0, 4]\n" + held
	for name, c := range map[string]struct {
		text string
		sets []string
	}{
		"a ripple that only the companion keeps for a while": {ripple, []string{"method.tableau=radau3", "method.slabs=24"}},
		"a wire too thin for any patch": {equation("u_rr + u_r/r = 0", "") + knowing("1 - log(r/1e-8)/(1 - log(1e-8))") +
			"[domain]\nr = [1e-8, 1]\n[boundary]\nr_min = 'u = 1'\nr_max = 'u_n = -u'\n", nil},
		"a conductor that floats": {equation("div(where(0.2 < x < 0.7, 6e7, 1e-12)*grad(u)) = 0", "") + knowing("2*min(x, 0.2) + 2*max(x - 0.7, 0)") +
			line + "[boundary]\nall = 'u = x'\n", []string{"train.tolerance=1e-4"}},
		"a shock that little holds in place":   {text: shock},
		"the same on one network":              {shock, []string{"network.activation=tanh"}},
		"a ringing that a given tableau damps": {ringing, []string{"method.tableau=radau2", "method.slabs=8"}},
		"the same with more stages, and slabs": {ringing, []string{"method.tableau=radau3", "method.slabs=20"}},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := load(t, c.text, append([]string{"train.tolerance=1e-2"}, c.sets...)...)
			result := solve(t, p, s, train.Options{})
			if wrong := errorOf(t, result); !(wrong <= float64(result.Summary.ErrorEstimate)) {
				t.Errorf("the error is %.2g, and its estimate %.2g", wrong, result.Summary.ErrorEstimate)
			}
		})
	}
}

// No sample comes near this peak, and the network leaves it standing.
func TestANarrowResidualCountsByItsOwnWidth(t *testing.T) {
	p, s := load(t, equation("u_t = 1e-3*lap(u)", "sum(x) + 2*exp(-sum((x - 0.37)^2)/9e-4)")+
		"[domain]\ndimension = 5\nx = [0, 1]\nt = [0, 0.1]\n[boundary]\nall = 'u = sum(x)'\n", "train.iterations=6")
	result := solve(t, p, s, train.Options{})
	u, err := result.Solution.At(0.37, 0.37, 0.37, 0.37, 0.37, 0.1)
	if off := math.Abs(u - 1.85 - 2*math.Pow(9.0/13, 2.5)); err != nil || off > 2*float64(result.Summary.MaxErrorEstimate) {
		t.Errorf("the peak is off by %.2g, and the estimate is %.2g (%v)", off, result.Summary.MaxErrorEstimate, err)
	}
}

// At its start this equation neither damps nor amplifies. The solution dips to 4e-6, and then grows back.
func TestOneNetworkDoesNotMissARegrowth(t *testing.T) {
	p, s := load(t, equation("u_t = 0.01*u_xx + 100*(t - 0.5)*u*(1 - u)", "0.5")+knowing("1/(1 + exp(50*(t - t^2)))")+line+"t = [0, 1.3]\n"+shut,
		"method.residual=continuous", "train.tolerance=1e-2", "train.iterations=200")
	result := solve(t, p, s, train.Options{})
	if wrong := errorOf(t, result); p.Damps || !(wrong <= 2*float64(result.Summary.ErrorEstimate)) {
		t.Errorf("the error is %.2g, and its estimate %.2g", wrong, result.Summary.ErrorEstimate)
	}
}

// Where a held edge meets an insulated one at 270°, the solution goes as r^(1/3), and is zero at the tip.
func TestTheErrorAtASingularTipIsStated(t *testing.T) {
	p, s := load(t, equation("lap(u) = 0", "")+"[domain]\nx = [-1, 1]\ny = [-1, 1]\n[domain.where]\nnotch = 'abs(y) > -x'\n"+
		"[boundary]\nnotch = 'where(y < 0, u, u_n) = 0'\nall = 'u = (x^2 + y^2)^(1/6)*sin((atan2(y, x) + 0.75*pi)/3)'\n", "train.tolerance=5e-3")
	result := solve(t, p, s, train.Options{})
	for _, y := range []float64{-1e-14, 1e-14} {
		if u, err := result.Solution.At(0, y); err != nil || !result.Summary.Converged || math.Abs(u) > float64(result.Summary.MaxErrorEstimate) {
			t.Errorf("the tip is off by %.2g, and the estimate is %.2g (%v)", u, result.Summary.MaxErrorEstimate, err)
		}
	}
}

// Interval bounds are loose on a spot in turned coordinates, and lead a search past it.
func TestOneNetworkFindsATurnedSpot(t *testing.T) {
	p, s := load(t, equation("-lap(u) = 8e7*(1 - s)*exp(-s)", "")+square+"[boundary]\nall = 'u = x*y'\n"+
		"[constants]\na = '0.8*x + 0.6*y - 0.506'\nb = '0.8*y - 0.6*x + 0.042'\ns = '(a*a + b*b)/1e-8'\n",
		"network.activation=tanh", "network.width=20", "train.tolerance=1e-2", "train.iterations=5")
	if summary := solve(t, p, s, train.Options{}).Summary; summary.Converged {
		t.Errorf("the spot of height 0.2 is missed, with an estimate of %.2g", summary.MaxErrorEstimate)
	}
}

// At values that v never takes, the source of w is 1e5 times what it is.
func TestANonlinearSourceDoesNotExcuseItsUnknown(t *testing.T) {
	for _, start := range []string{"0", "cos(pi*x)"} {
		p, s := load(t, "[problem]\nunknown = ['v', 'w']\nequation = ['v_t = 0.1*v_xx + 1e-4*cos(t)', 'w_t = 0.1*w_xx + 1e8*(v - x)^2']\n"+
			"initial = { v = 'x', w = '"+start+"' }\nexact = { w = '"+start+"*exp(-0.1*pi^2*t) + t/2 - sin(2*t)/4' }\n"+strip+
			"[boundary]\nall = ['v_x = 1', 'w_n = 0']\n", "train.tolerance=1e-2")
		summary := solve(t, p, s, train.Options{}).Summary
		if !summary.Converged || *summary.RelL2 > 1e-2 || summary.Unknowns["w"].MaxError > 0.2 {
			t.Errorf("from %s the error is %.2g, and the estimates %+v; %s", start, *summary.RelL2, summary.Unknowns, summary.Advice)
		}
	}
}

func TestACloserSteadyAnswerShowsTheLargestError(t *testing.T) {
	p, s := load(t, equation("u_xx = -1/((p - 0.6137)^2*1e8 + 1) - 1", "")+line+held+"[parameters]\np = [0, 1]\n", "train.tolerance=8e-5")
	result := solve(t, p, s, train.Options{})
	if u, err := result.Solution.At(0.5, 0.61377); err != nil || !result.Summary.Converged || math.Abs(u-(1+1/1.49)/8) > 2e-4 {
		t.Errorf("got %g (%v); %s", u, err, result.Summary.Advice)
	}
}

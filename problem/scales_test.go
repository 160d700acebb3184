package problem

import (
	"math"
	"slices"
	"testing"
)

// Each range is that of the exact solution or its leading term.
func TestAmplitude(t *testing.T) {
	const cold, insulated = initial + "0", "boundary.all=u_n = 0"
	for name, c := range map[string]struct {
		sets  []string
		width float64
	}{
		"kelvin":          {[]string{initial + "300 + 3*sin(pi*x)", "boundary.all=u = 300"}, 3},
		"constant":        {[]string{initial + "300", insulated}, 300},
		"narrow start":    {[]string{square, initial + "x + 50*exp(-1e8*((x - 0.3)^2 + (y - 0.8)^2))", insulated}, 50},
		"peak in 20-D":    {[]string{"domain.dimension=20", equation + "u_t = lap(u)", initial + "exp(-100*sum((x - 0.3)^2))"}, 1},
		"steady source":   {[]string{cold, equation + "u_t = u_xx + 800"}, 100},
		"trapped source":  {[]string{cold, insulated, equation + "u_t = u_xx + 800"}, 800},
		"weak cooling":    {[]string{cold, "domain.t=[0,1e5]", "boundary.all=u_n = -0.01*u", equation + "u_t = u_xx + 1"}, 50},
		"narrow source":   {[]string{cold, equation + "u_t = u_xx + exp(-((x - 0.4)/1e-4)^2)/1e-4"}, 0.24 * math.SqrtPi},
		"brief source":    {[]string{cold, insulated, equation + "u_t = u_xx + 1e4*(abs(t - 0.3) < 1e-4)"}, 2},
		"singular source": {[]string{cold, insulated, equation + "u_t = u_xx + 1/sqrt(t)"}, 2},
		"early flux":      {[]string{cold, "domain.t=[0,1e-4]", "boundary.x_min=u_n = 1000"}, 20 / math.SqrtPi},
		"steady flux":     {[]string{cold, "domain.t=[0,100]", "boundary.x_min=u_n = 1000"}, 1000},
		"flux pulse":      {[]string{cold, "boundary.x_min=u_n = 1000*(abs(t - 0.3) < 5e-5)"}, 20 / math.SqrtPi},
		"convection":      {[]string{cold, "domain.t=[0,100]", "boundary.all=u_n = 5*(20 - u)"}, 20},
		"radiation":       {[]string{initial + "300", "boundary.all=u_n = 1e-8*(3000^4 - u^4)"}, 2700},
		"logistic":        {[]string{initial + "1e-3*sin(pi*x)", insulated, equation + "u_t = u_xx + 20*u*(1 - u)"}, 1},
		"decay":           {[]string{initial + "5", insulated, equation + "u_t = u_xx - 1e4*u"}, 5},
		"degenerate":      {[]string{cold, equation + "u_t = div(u*grad(u)) + 1", insulated}, 1},
	} {
		s := parse(t, rod, c.sets...).Scales
		if ratio := 2 * s.Amplitude / c.width; !(ratio > 1.0/3 && ratio < 3) || s.Diffusivity[0] <= 0 {
			t.Errorf("%s: %+v, want a range of about %g", name, s, c.width)
		}
	}
}

func TestRates(t *testing.T) {
	for text, want := range map[string]float64{
		"u_t = 1e-3*u_xx": 1, "u_t = 2*u_xx": 2 * math.Pi * math.Pi, "u_t + 50*u_x = u_xx": 50, "u_t = u_xx - 70*u": 70,
		"u_t = u_xx + 2*u_x/x": math.Pi * math.Pi,
	} {
		near(t, text, parse(t, rod, equation+text).Scales.Rate, want)
	}
	s := parse(t, rod, square, equation+"u_t = where(x < 0.5, 2, 0.01)*u_xx", "problem.exact=1e9*x").Scales
	if !slices.Equal(s.Diffusivity, []float64{2, 0}) || !slices.Equal(s.Least, []float64{0.01, 0}) || s.Amplitude > 1 {
		t.Errorf("%+v", s)
	}
}

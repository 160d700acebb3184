package formula

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestFolding(t *testing.T) {
	for text, want := range map[string]string{
		"0*x + 1*y": "y", "x - x": "0", "sin(x)/sin(x)": "1", "x^1": "x", "x^0": "1", "--x": "x", "x*x": "x^2",
		"2*x*3*y": "6*x*y", "x + 2*x": "3*x", "x - -y": "x + y", "x + -2*y": "x - 2*y", "4*x/(2*y)": "2*(x/y)",
		"x/49": "x/49", "-(x/49)": "-(x/49)", "where(1 > 2, x, y)": "y", "(-2)^x": "(-2)^x", "x - (y - 1)": "x - (y - 1)",
	} {
		if got := mustParse(t, text, plane()).String(); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	if d := mustParse(t, "(sin(y)*x - 3*(x + y))/(1 + y^2)", plane()).Diff(x); d.Uses(x) {
		t.Errorf("the derivative of a linear formula is %v", d)
	}
}

func TestUsesIsExact(t *testing.T) {
	coords := space(6000).coords // more than a filter has slots
	e := Add(coords[:3000]...)
	for i, v := range coords {
		if e.Uses(v) != (i < 3000) || e.Diff(v) != Num(truth(i < 3000)) {
			t.Fatalf("wrong about %v", v)
		}
	}
	if got := Mul(y, x, y).Vars(); !slices.Equal(got, []Expr{x, y}) {
		t.Errorf("got %v", got)
	}
}

func TestSubstituteIsSimultaneous(t *testing.T) {
	got := mustParse(t, "x - y + sin(x)", plane()).Substitute(map[Expr]Expr{x: y, y: x, Call("sin", x): zero})
	if got != Sub(y, x) {
		t.Errorf("got %v", got)
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string][2]string{
		"-3*sin(x)*y/(x*exp(y))": {"sin(x)/x", "-3*(y/exp(y))"},
		"-x":                     {"x", "-1"},
		"2*y":                    {"1", "2*y"},
		"x + y":                  {"x + y", "1"},
	} {
		with, rest := mustParse(t, text, plane()).Split(x)
		if got := [2]string{with.String(), rest.String()}; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestSwitches(t *testing.T) {
	parsed := func(text string) Expr { return mustParse(t, text, plane()) }
	for text, want := range map[string][]Switch{
		"sin(x)^2":                 nil,
		"where(x < y, 1, 2)":       {{Level: Sub(x, y), Jump: true}},
		"max(x, 1) + y^1.5":        {{Level: Sub(x, one)}, {Level: y}},
		"abs(x) + sign(x)":         {{Level: x, Jump: true}},
		"floor(x) + mod(y, 2)":     {{Level: parsed("sin(pi*x)"), Jump: true}, {Level: parsed("sin(pi*y/2)"), Jump: true}},
		`table("data\log.csv", y)`: {{Level: y, Knots: []float64{0, 1, 3}}},
	} {
		if got := parsed(text).Switches(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestStringIsCapped(t *testing.T) {
	e := x
	for range 100 {
		e = Add(Call("sin", e), Call("cos", e))
	}
	if text := e.String(); len(text) > 2*maxPrinted || !strings.HasSuffix(text, "…") {
		t.Errorf("got %d bytes", len(text))
	}
}

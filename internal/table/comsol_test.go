package table

import (
	"errors"
	"math"
	"strings"
	"testing"
)

var (
	rodQuery   = Query{Space: []string{"x"}, Others: []string{"t"}, Values: []string{"u"}}
	planeQuery = Query{Space: []string{"x", "y"}, Others: []string{"t"}, Values: []string{"u"}}
)

// export writes rows under a preamble like COMSOL's.
func export(heading string, rows ...string) string {
	return "% Model:    rod.mph\n% Dimension:    1\n% Nodes:    2\n% Length unit:    mm\n% " + heading + "\n" + strings.Join(rows, "\n") + "\n"
}

// headings are of one coordinate and two times, with the units that are named after the length's.
var headings = map[string]string{
	"X   u (1) @ t=0   u (1) @ t=0.5":                                         "",
	"X   u @ t=0 s u @ t=0.5 s":                                               ", t: s",
	"X   T (K) @ t=0 min   T (K) @ t=0.5 min":                                 ", T: K, t: min",
	"R   u (1) @ t=0, L=2 m   u (1) @ t=0.5, L=2 m":                           "",
	"X   u (1) @ 1: Time=0 s, lc=3 u (1) @ 2: Time=0.5 s, lc=3":               ", t: s",
	"X   c (mol/m^3) @ h=5 W/(m^2*K), t=0 c (mol/m^3) @ h=5 W/(m^2*K), t=0.5": ", c: mol/m^3",
	"X   u @ T=300 K; t=0 h u @ T=300 K; t=5E-1 h":                            ", t: h",
}

func TestHeadings(t *testing.T) {
	for heading, units := range headings {
		r, err := parse(t, export(heading, "0 1 2", "3 4 5")).Long(rodQuery)
		equal(t, err, nil)
		equal(t, r.Columns, [][]float64{{0, 3, 0, 3}, {0, 0, 0.5, 0.5}, {1, 4, 2, 5}})
		equal(t, strings.Join(r.Units, ", "), "length: mm"+units)
	}
	for _, heading := range []string{`X,"u @ t=0 s, L=2 m","u @ t=0.5 s, L=2 m"`, `X,u @ t=0 s, L=2 m,u @ t=0.5 s, L=2 m`} {
		r, err := parse(t, "% Length unit,m\n% "+heading+"\n3,4,5\n").Long(rodQuery)
		equal(t, err, nil)
		equal(t, r.Columns, [][]float64{{3, 3}, {0, 0.5}, {4, 5}})
		equal(t, r.Units, []string{"length: m", "t: s"})
	}
}

func TestSeveralQuantities(t *testing.T) {
	q := Query{Space: []string{"x"}, Values: []string{"p", "w", "u"}}
	for _, text := range []string{
		export("x   u @ Re=100   v @ Re=100   p @ Re=100", "0 1 2 3"), export("R   u (m/s)   v (m/s)   p (Pa)", "0 1 2 3"), "u,v,x,P\n1,2,0,3\n",
	} {
		r, err := parse(t, text).Long(q)
		equal(t, err, nil)
		equal(t, r.Values, []string{"p", "u"})
		equal(t, r.Columns, [][]float64{{0}, {3}, {1}})
	}
	q.Others = []string{"t"}
	r, err := parse(t, export("X  u @ t=0  p @ t=0  u @ t=1  p @ t=1", "0 1 2 3 4", "5 6 7 8 9")).Long(q)
	equal(t, err, nil)
	equal(t, r.Columns, [][]float64{{0, 5, 0, 5}, {0, 0, 1, 1}, {2, 7, 4, 9}, {1, 6, 3, 8}})
	_, err = parse(t, export("X  u @ t=0  p @ t=0  p @ t=1", "0 1 2 3")).Long(q)
	refused(t, err, `no column of "u" goes with "p @ t=1"`)
	_, err = parse(t, export("X  c @ t=0", "0 1")).Long(q)
	refused(t, err, `among the values ("c")`)
}

func TestParametersInHeadings(t *testing.T) {
	table := parse(t, export("X  u @ t=1, a=0.33333  u @ t=1, a=2", "0 5 6"))
	q := Query{Space: []string{"x"}, Others: []string{"a", "t"}, Values: []string{"u"}}
	r, err := table.Long(q)
	equal(t, err, nil)
	equal(t, r.Columns, [][]float64{{0, 0}, {0.33333, 2}, {1, 1}, {5, 6}})

	q.Others, q.Fixed = []string{"t"}, map[string]float64{"a": 1.0 / 3}
	r, err = table.Long(q)
	equal(t, err, nil)
	equal(t, r.Columns, [][]float64{{0}, {1}, {5}})
	q.Fixed["a"] = 0.3333
	_, err = table.Long(q)
	refused(t, err, "a.csv:5: no column is at a = 0.3333")
}

func TestFileWithNoTime(t *testing.T) {
	dated := Query{Space: []string{"x"}, Fixed: map[string]float64{"t": 1}, Values: []string{"u"}}
	for _, text := range []string{export("X  T (K)", "0 5"), export("R  u @ a=2", "0 5"), "x,u\n0,5\n"} {
		_, err := parse(t, text).Long(rodQuery)
		if missing, ok := errors.AsType[*MissingError](err); !ok || missing.Name != "t" {
			t.Errorf("got %v, want the time missing", err)
		}
		r, err := parse(t, text).Long(dated)
		equal(t, err, nil)
		equal(t, r.Columns, [][]float64{{0}, {5}})
	}
	for _, text := range []string{"x,t\n0,5\n", "x,T,u\n0,1,5\n", export("X  t (s)  u", "0 1 5")} {
		_, err := parse(t, text).Long(dated)
		refused(t, err, "keep one of them")
	}
}

func TestStampsKnowTheirRounding(t *testing.T) {
	r, err := parse(t, export("X  u @ t=0  u @ t=0.5  u @ t=0.66667  u @ t=1.234E5", "0 1 2 3 4")).Long(rodQuery)
	equal(t, err, nil)
	equal(t, len(r.Stamps), 4)
	for i, slack := range []float64{0, 5e-6, 5e-6, 5} {
		if s := r.Stamps[i]; math.Abs(s.Slack-slack) > 1e-15 || s.Rounded != (i >= 2) {
			t.Errorf("got %+v, want the slack %g", s, slack)
		}
	}
	r, err = parse(t, export("X  u @ t=0.125  u @ t=0.0625", "0 1 2")).Long(rodQuery)
	equal(t, err, nil)
	equal(t, r.Stamps[0].Rounded || r.Stamps[1].Rounded, false)
}

func TestOtherFormatsAskForSpreadsheet(t *testing.T) {
	for format, text := range map[string]string{
		"Grid":        export("Grid", "0 1", "% Data", "% u (1) @ t=0", "5 6"),
		"Sectionwise": export("Coordinates", "0", "1", "% Elements (lines)", "1 2", "% Data (u (1) @ t=0)", "5", "6"),
	} {
		_, err := Parse("a.csv", []byte(text))
		refused(t, err, "a.csv:5: this is COMSOL's "+format+" format, which is not read; export again with Spreadsheet")
	}
}

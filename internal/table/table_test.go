package table

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pinn/internal/input"
)

// saved holds one table as different programs save it.
var saved = map[string]string{
	"clean":           "z,t,T\n0.5,10,-1.25\n1.5,20,300\n",
	"byte-order mark": "\ufeffz,t,T\r\n0.5,10,-1.25\r\n1.5,20,300",
	"macintosh":       "z,t,T\r0.5,10,-1.25\r1.5,20,300\r",
	"semicolons":      "z;t;T\n0,5;10;-1,25\n1,500;20;300\n",
	"sep line":        "sep=;\nz;t;T\n0,5;10;-1,25\n1,5;20;300\n",
	"tabs":            "note\tz\tt\tT\n\t0,5\t10\t-1,25\n\"a b\"\t1,5\t20\t300\n",
	"spaces":          " z (m)  t [s]  T / °C\n 0.5  10  -1.25\n 1.5  2.0D+01  300\n",
	"spaces, commas":  "z t T\n0,5 10 -1,25\n1,5 20 300\n",
	"quotes":          "\"z\",\"t\",\"T\"\n\"0,5\",\"10\",\"-1,25\"\n\"1,5\",\"20\",\"300\"\n",
	"units":           "z (m), t [s], T/°C\n0.5, 10, −1.25\n1.5, 20, 300\n",
	"row of units":    "z,t,T\n[m],s,(K)\n0.5,10,-1.25\n1.5,20,300\n",
	"title":           "Probe 7, run 2,,\nRate,10\n\nz,t,T,\n,,\n0.5,10,-1.25,\n\n1.5,20,300,\n,,,\n",
	"savetxt":         "# z t T\n5.0e-01 1.0e+01 -1.25e+00\n1.5e+00 2.0e+01 3.0e+02\n# end\n",
	"savetxt, commas": "# z t T\n0.5,10,-1.25\n#1,2,3\n1.5,20,300\n",
	"remark":          "z,t,T\n# T in K, t in s, z in m\n0.5,10,-1.25\n1.5,20,300\n",
	"pandas":          ",T,Z,t\n0,-1.25,0.5,10\n1,300,1.5,20\n",
	"text columns":    "id,z,note,t,T\n#1,0.5,\"wet,\ncold\",10,-1.25\n#2,1.5,5\" deep,20,300\n",
}

func parse(t *testing.T, text string) *Table {
	t.Helper()
	table, err := Parse("a.csv", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if !input.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want bad input with %q", err, want)
	}
}

func TestSavedForms(t *testing.T) {
	for name, text := range saved {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(text, "\ufeff"))
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{text, utf16} {
				s, err := parse(t, text).Select([]string{"z", "t", "T"}, false)
				equal(t, err, nil)
				equal(t, s.Columns, [][]float64{{0.5, 1.5}, {10, 20}, {-1.25, 300}})
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "empty",
		"PK\x03\x04\x00":            "save it as CSV",
		"x,t\n":                     "no complete row",
		"1,2\n3,4\n":                "no header",
		"x,y\n1,2\n":                `a.csv:1: no column "t"`,
		"x,t,x\n1,2,3\n":            `more than one column is named "x"`,
		"x,t\n1,2\n3,\n":            `a.csv:3: column "t" has no value`,
		"x,t\n#N/A,2\n3,4\n5,6\n":   `a.csv:2: column "x" has no value`,
		"x,t\n1,2\n#DIV/0!,4\n":     `a.csv:3: column "x"`,
		"x,t\n1 m,2 s\n1,2\n":       `a.csv:2: column "x": "1 m"`,
		"x,t\n1,inf\n":              "not a finite number",
		"x,t\n0,5,1,5\n":            "decimal commas",
		"x\tt\n1,234\t2\n":          "thousands separator",
		"x;t\n1.234;2,5\n":          "one decimal mark",
		"x;t\n1.234,5;2\n":          "without thousands separators",
		"x y t\n1 2 3\n1 3\n":       "a.csv:3: 2 values for 3 columns",
		strings.Repeat("1,", 1<<20): "limit",
	} {
		table, err := Parse("a.csv", []byte(text))
		if err == nil {
			_, err = table.Select([]string{"x", "t"}, false)
		}
		refused(t, err, want)
	}
}

func TestReadRefusesMissingAndHugeFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	_, err := Read(path)
	refused(t, err, "a.csv")
	_, err = decode(path, strings.NewReader(""), maxBytes+1)
	refused(t, err, "limit")
}

func TestLinesUnitsAndSkippedRows(t *testing.T) {
	s, err := parse(t, "title\nz (m),T/°C,note\n1,NA,a\n2,5,\"b\nc\"\n\n3,\n4,6\n").Select([]string{"z", "T"}, true)
	equal(t, err, nil)
	equal(t, s, Selection{[][]float64{{2, 4}, {5, 6}}, []int{4, 8}, 2, []string{"z: m", "T: °C"}})
}

func TestOneColumnServesOneName(t *testing.T) {
	table := parse(t, "X,T\n1,2\n")
	equal(t, table.Has("t", []string{"x"}), true)
	equal(t, table.Has("t", []string{"x", "T"}), false)
	equal(t, table.Has("T", []string{"x", "t", "T"}), true)
}

func TestPair(t *testing.T) {
	for _, text := range []string{
		"2,5.5\n1,4\n2,5.5\n", "t,v\n1,4\n2,5.5\n", "Log\n1;4\n2;5,5\n", ",t,v\n0,1,4\n1,2,5.5\n",
		"time of day  air\n1 4\n2 5.5\n", "# t v\n1 4\n2 5.5\n", "t,v,note\n1,4,a\n2,5.5,b\n", "Roof, north, 2nd floor\n1,4\n2,5.5\n",
	} {
		x, y, err := parse(t, text).Pair()
		equal(t, err, nil)
		equal(t, [][]float64{x, y}, [][]float64{{1, 2}, {4, 5.5}})
	}
	for text, want := range map[string]string{
		"1,2\n1,3\n": "on line 1", "1,2,3\n": "but has 3", "1,\n2,3\n4,5\n": "a.csv:1: column 2", "t,v\n": "no complete row",
	} {
		_, _, err := parse(t, text).Pair()
		refused(t, err, want)
	}
}

var results = []string{
	"t,y,x,u,v\n0,2,1,5,0\n0,4,3,6,0\n0.5,2,1,7,0\n0.5,4,3,,0\n",
	",x,y,t,mine\n0,1,2,0,5\n1,3,4,0,6\n2,1,2,0.5,7\n3,3,4,0.5,nan\n",
	"% Nodes:  2\n% X   Y   T (K) @ t=0   T (K) @ t=0.5\n1 2 5 7\n3 4 6 NaN\n",
	"% R   Z   T (K) @ t=0, a=2   T (K) @ t=5E-1, a=2\n1 2 5 7\n3 4 6 NaN\n",
	"% Date,\"Mar 2, 18:42\"\n% Y,X,v (1) @ t=0,u (1) @ t=0,v (1) @ t=0.5,u (1) @ t=0.5\n2,1,0,5,0,7\n4,3,0,6,0,NaN\n",
}

func TestLong(t *testing.T) {
	for _, text := range results {
		s, err := parse(t, text).Long(planeQuery)
		equal(t, err, nil)
		equal(t, s.Columns, [][]float64{{1, 3, 1}, {2, 4, 2}, {0, 0, 0.5}, {5, 6, 7}})
		equal(t, s.Skipped, 1)
	}
	for text, want := range map[string]string{
		"x,t,a,b\n1,2,3,4\n":                   `no column "u"`,
		"% X Y u @ t=0\n1 2 3\n":               "2 columns of coordinates",
		"% X u @ t=0, a=1 u @ t=0, a=2\n1 2 3": "one set of parameters",
	} {
		_, err := parse(t, text).Long(rodQuery)
		refused(t, err, want)
	}
}

func FuzzTable(f *testing.F) {
	for _, text := range saved {
		f.Add([]byte(text))
	}
	for _, text := range results {
		f.Add([]byte(text))
	}
	for heading := range headings {
		f.Add([]byte(export(heading, "0 1 2")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		check := func(s Selection, err error) {
			if err != nil {
				refused(t, err, "a.csv")
				return
			}
			for _, c := range s.Columns {
				equal(t, len(c), len(s.Lines))
				for _, v := range c {
					equal(t, math.IsNaN(v) || math.IsInf(v, 0), false)
				}
			}
		}
		table, err := Parse("a.csv", data)
		if check(Selection{}, err); err != nil {
			return
		}
		check(table.Select([]string{"z", "t", "T"}, len(data)%2 == 0))
		for _, q := range []Query{planeQuery, {Space: []string{"x"}, Fixed: map[string]float64{"t": 0}, Values: []string{"u", "v"}}} {
			r, err := table.Long(q)
			check(r.Selection, err)
		}
		x, y, err := table.Pair()
		check(Selection{Columns: [][]float64{x, y}, Lines: make([]int, len(x))}, err)
	})
}

func BenchmarkSelect(b *testing.B) {
	for _, shape := range [][2]int{{1_000_000, 3}, {3000, 1000}} {
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			var names []string
			for i := range shape[1] {
				names = append(names, fmt.Sprint("x", i))
			}
			row := strings.Repeat("0.12345678901234,", shape[1]) + "\n"
			data := []byte(strings.Join(names, ",") + "\n" + strings.Repeat(row, shape[0]))
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				table, err := Parse("a.csv", data)
				if err == nil {
					_, err = table.Select(names, false)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEmptyColumn(t *testing.T) {
	table, err := Parse("a.csv", []byte("x,u\n1,\n2,\n"))
	if err == nil {
		_, err = table.Select([]string{"x", "u"}, true)
	}
	if err == nil || !strings.Contains(err.Error(), "a.csv:2: this row and every later one") {
		t.Errorf("got %v, want the empty column reported", err)
	}
}

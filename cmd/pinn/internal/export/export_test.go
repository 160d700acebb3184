package export

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npz"

	"pinn/internal/input"
)

func count(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

// code spells a point out in the digits of one number.
func code(x, y, t float64) float64 { return x + 1e3*y + 1e6*t }

// grid has the fields u = code(x, y, t) and v = -u, and a sliced parameter.
func grid(nx, ny, nt int) Data {
	return Data{
		Fields: []string{"u", "v"},
		Axes:   []Axis{{"x", count(nx)}, {"y", count(ny)}, {"a", []float64{0.5}}, {"t", count(nt)}},
		Space:  2,
		Fill: func(p, out [][]float64) error {
			for i := range p[0] {
				out[0][i] = code(p[0][i], p[1][i], p[3][i])
				out[1][i] = -out[0][i]
			}
			return nil
		},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestCSVOfGridAcrossChunks(t *testing.T) {
	for _, n := range [][3]int{{301, 101, 3}, {chunkPoints + 1, 1, 2}} {
		var b strings.Builder
		must(t, CSV(&b, grid(n[0], n[1], n[2])))
		rows := strings.Fields(b.String())
		equal(t, rows[0], "x,y,a,t,u,v")
		equal(t, len(rows)-1, n[0]*n[1]*n[2])
		for i, row := range rows[1:] {
			x, y, time := float64(i/n[1]%n[0]), float64(i%n[1]), float64(i/n[1]/n[0])
			want := []float64{x, y, 0.5, time, code(x, y, time), -code(x, y, time)}
			for k, cell := range strings.Split(row, ",") {
				if v, err := strconv.ParseFloat(cell, 64); err != nil || v != want[k] {
					t.Fatalf("row %d is %s, want %v", i, row, want)
				}
			}
		}
	}
}

func TestCSVOfListedPoints(t *testing.T) {
	d := Data{
		Names: []string{"=1+1"}, Points: [][]float64{{2, -1, 1e-20}}, Fields: []string{"a,b"},
		Fill: func(p, out [][]float64) error {
			for i, x := range p[0] {
				out[0][i] = math.Sqrt(x)
			}
			return nil
		},
	}
	var b strings.Builder
	must(t, CSV(&b, d))
	equal(t, b.String(), "'=1+1,\"a,b\"\n2,1.4142135623730951\n-1,\n1e-20,1e-10\n")
}

func TestNPZ(t *testing.T) {
	const nx, ny, nt = 301, 101, 3
	d, filled := grid(nx, ny, nt), 0
	fill := d.Fill
	d.Fill = func(p, out [][]float64) error { filled += len(p[0]); return fill(p, out) }
	path := filepath.Join(t.TempDir(), "new", "u.npz")
	must(t, Write(path, d))
	equal(t, filled, nx*ny*nt)
	r, err := npz.Open(path)
	must(t, err)
	defer func() { must(t, r.Close()) }()
	var y, u, v []float64
	must(t, errors.Join(r.Read("y.npy", &y), r.Read("u.npy", &u), r.Read("v.npy", &v)))
	equal(t, y, count(ny))
	equal(t, r.Header("v.npy").Descr.Shape, []int{nt, nx, ny})
	for i := range nx * ny * nt {
		want := code(float64(i/ny%nx), float64(i%ny), float64(i/ny/nx))
		equal(t, [2]float64{u[i], v[i]}, [2]float64{want, -want})
	}
}

func TestParaViewSeries(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a&b.pvd")
	folder := Outputs(path)[1]
	must(t, Write(path, grid(3, 2, 5)))
	must(t, os.WriteFile(filepath.Join(folder, "notes.txt"), nil, 0o666))
	d := grid(3, 2, 2)
	d.Fields[1] = `<"v">`
	must(t, Write(path, d))
	equal(t, names(t, folder), []string{"frame_00000.vtr", "frame_00001.vtr", "notes.txt"})

	var series struct {
		Frames []struct {
			Time float64 `xml:"timestep,attr"`
			File string  `xml:"file,attr"`
		} `xml:"Collection>DataSet"`
	}
	must(t, xml.Unmarshal(content(t, path), &series))
	equal(t, series.Frames[1].Time, 1)
	head, raw, _ := bytes.Cut(content(t, filepath.Join(filepath.Dir(path), series.Frames[1].File)), []byte("<AppendedData encoding=\"raw\">\n_"))
	var frame struct {
		Fields []struct {
			Name   string `xml:"Name,attr"`
			Offset int    `xml:"offset,attr"`
		} `xml:"RectilinearGrid>Piece>PointData>DataArray"`
	}
	must(t, xml.Unmarshal([]byte(string(head)+"</VTKFile>"), &frame))
	equal(t, frame.Fields[1].Name, d.Fields[1])
	var array struct {
		Bytes  uint64
		Values [6]float64
	}
	_, err := binary.Decode(raw[frame.Fields[1].Offset:], binary.LittleEndian, &array)
	must(t, err)
	equal(t, array.Bytes, 48)
	equal(t, array.Values, [6]float64{-1000000, -1000001, -1000002, -1001000, -1001001, -1001002})
}

func content(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func names(t *testing.T, folder string) (all []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, e := range entries {
		all = append(all, e.Name())
	}
	return all
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	for _, name := range []string{"u.csv", "u.npz", "u.pvd"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, os.WriteFile(path, []byte("old"), 0o666))
		d, calls, fault := grid(300, 200, 2), 0, input.Errorf("outside the domain")
		d.Fill = func(_, _ [][]float64) error {
			if calls++; calls > 1 {
				return fault
			}
			return nil
		}
		equal(t, errors.Is(Write(path, d), fault), true)
		equal(t, string(content(t, path)), "old")
		equal(t, names(t, filepath.Dir(path)), []string{name})
	}
}

func TestRefusals(t *testing.T) {
	side := Axis{"x", count(1 << 16)}
	two := Axis{"x", count(2)}
	folder := t.TempDir()
	for name, d := range map[string]Data{
		"u.txt":        grid(2, 2, 2),
		"overflow.csv": {Axes: []Axis{side, side, side, side}},
		"empty.npz":    grid(2, 0, 2),
		"four.pvd":     {Axes: []Axis{two, two, two, two, two}, Space: 4},
		"listed.pvd":   {Names: []string{"x"}, Points: [][]float64{{1}}},
	} {
		if err := Write(filepath.Join(folder, name), d); !input.Is(err) {
			t.Errorf("%s: got %v, want bad input", name, err)
		}
	}
	equal(t, names(t, folder), nil)
}

func BenchmarkCSV(b *testing.B) {
	d := grid(100, 100, 100)
	d.Fields = d.Fields[:1]
	d.Fill = func(p, out [][]float64) error {
		for i := range p[0] {
			out[0][i] = math.Pi / (1 + code(p[0][i], p[1][i], p[3][i]))
		}
		return nil
	}
	for b.Loop() {
		if err := CSV(io.Discard, d); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(1e6*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}

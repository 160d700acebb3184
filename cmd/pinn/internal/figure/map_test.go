package figure

import (
	"image"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"pinn/internal/input"
)

// sampled returns z on a grid over [−1, 1]².
func sampled(z func(x, y float64) float64) (m Map) {
	const side = 41
	for i := range side {
		m.X = append(m.X, 2*float64(i)/(side-1)-1)
	}
	m.Y = m.X
	for _, x := range m.X {
		for _, y := range m.Y {
			m.Z = append(m.Z, z(x, y))
		}
	}
	return m
}

func TestTraceClosesACircleAndStopsAtEmptyNodes(t *testing.T) {
	lines := sampled(math.Hypot).Trace(0.73)
	if len(lines) != 1 || lines[0][0] != lines[0][len(lines[0])-1] {
		t.Fatalf("got %d lines, want one loop", len(lines))
	}
	length := 0.0
	for i, p := range lines[0][1:] {
		length += math.Hypot(p.X-lines[0][i].X, p.Y-lines[0][i].Y)
		if r := math.Hypot(p.X, p.Y); math.Abs(r-0.73) > 1e-3 {
			t.Errorf("%v is at the radius %g", p, r)
		}
	}
	if math.Abs(length/(2*math.Pi*0.73)-1) > 1e-3 {
		t.Errorf("the circle is %g long", length)
	}
	slit := sampled(func(x, y float64) float64 { return math.Hypot(x, y) + 0*math.Sqrt(math.Abs(x)-0.2) })
	if lines := slit.Trace(0.73); len(lines) != 2 || math.IsNaN(lines[0][0].X+lines[1][0].X) {
		t.Errorf("got %d arcs, want 2", len(lines))
	}
}

func TestTraceKeepsTheBranchesOfASaddleApart(t *testing.T) {
	m := Map{X: []float64{-1, 1}, Y: []float64{-1, 1}, Z: []float64{1, -1, -1, 1}} // x*y
	for _, level := range []float64{0.5, -0.5} {
		lines := m.Trace(level)
		if len(lines) != 2 || slices.ContainsFunc(lines, func(l Line) bool { return l[0].X*l[1].X < 0 || l[0].Y*l[1].Y < 0 }) {
			t.Errorf("x*y = %g gives %v", level, lines)
		}
	}
}

func TestContourLevels(t *testing.T) {
	maps := []Map{{X: []float64{0, 1}, Y: []float64{0}, Z: []float64{-1e-9, 0.5}}}
	if got := newColourScale(maps, true, nil).levels; len(got) != 9 || got[0] != 0.05 {
		t.Errorf("got %v, want the round values but not those at the ends", got)
	}
	if got := newColourScale(maps, true, []float64{0.3, 7, 0}).levels; !slices.Equal(got, []float64{0, 0.3}) {
		t.Errorf("got %v", got)
	}
	if err := (Figure{Maps: maps, Contours: true, Levels: []float64{7}}).Save(filepath.Join(t.TempDir(), "f.png")); !input.Is(err) {
		t.Errorf("a level out of range gives %v", err)
	}
}

// changed returns the bounds of the dots that differ, in the left part of two pictures.
func changed(a, b image.Image) image.Rectangle {
	mask := image.NewGray(a.Bounds())
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() * 3 / 4 {
			if a.At(x, y) != b.At(x, y) {
				mask.Set(x, y, color.White)
			}
		}
	}
	return extent(mask, color.White)
}

func TestLinesLieWhereTheyShould(t *testing.T) {
	m := sampled(math.Hypot)
	m.EqualAspect = true
	plain := picture(t, Figure{Maps: []Map{m}})
	boxed, seamed := m, m
	boxed.Boxes = []Box{{Point{-9, -0.5}, Point{0, 0.5}}, {Point{2, 2}, Point{3, 3}}}
	seamed.Seams = m.Trace(0.5)
	for name, f := range map[string]Figure{"box": {Maps: []Map{boxed}}, "seam": {Maps: []Map{seamed}}, "contour": {Maps: []Map{m}, Contours: true, Levels: []float64{0.5}}} {
		half := mapSide.Dots(dotsPerInch) / 2
		if r := changed(plain, picture(t, f)); math.Abs(float64(r.Dx())-half) > 4 || math.Abs(float64(r.Dy())-half) > 4 {
			t.Errorf("the %s covers %v, want %g dots each way", name, r, half)
		}
	}
}

func TestThinDomainsAreStrips(t *testing.T) {
	for _, c := range []struct {
		length, drawn float64
		note          string
	}{{10, 10, ""}, {50, 10, "y is stretched 5 times"}, {1.0 / 8, 1.0 / 8, ""}, {1e-3, 0.1, "x is stretched 100 times"}} {
		m := Map{XLabel: "x", YLabel: "y", X: []float64{0, c.length}, Y: []float64{0, 1}, Z: []float64{0, 0, 0, 0}, EqualAspect: true}
		other := m
		other.Z = []float64{1, 1, 1, 1}
		f := Figure{Maps: []Map{m, other}}
		img := picture(t, f)
		first, second := extent(img, viridis()[0]), extent(img, viridis()[shades-1])
		if got := float64(first.Dx()) / float64(first.Dy()); math.Abs(got/c.drawn-1) > 0.05 {
			t.Errorf("%g to 1 is drawn as %g to 1, want %g", c.length, got, c.drawn)
		}
		if stacked := second.Min.Y > first.Max.Y; stacked != (c.length > 1) {
			t.Errorf("%g to 1: the strips are at %v and %v", c.length, first, second)
		}
		if c.note != "" && count(texts(t, f), c.note) != 1 {
			t.Errorf("%g to 1: no note %q", c.length, c.note)
		}
	}
}

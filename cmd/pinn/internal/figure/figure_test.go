package figure

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"pinn/internal/input"
)

func save(t *testing.T, f Figure, name string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTickLabels(t *testing.T) {
	for s, want := range map[span]string{
		{0, 1, false}:             "0.0 0.2 0.4 0.6 0.8 1.0",
		{0, 5e-6, false}:          "0 1e-6 2e-6 3e-6 4e-6 5e-6",
		{-1e-14, 1e-14, false}:    "-1e-14 -5e-15 0 5e-15 1e-14",
		{0, 2592000, false}:       "0 5e5 1e6 1.5e6 2e6 2.5e6",
		{300.001, 300.003, false}: "300.0010 300.0015 300.0020 300.0025 300.0030",
		{1e-14, 1, true}:          "1e-14 1e-12 1e-10 1e-8 1e-6 1e-4 1e-2 1",
		{1, 16, true}:             "1 2 5 10",
		{3, 4, true}:              "3.0 3.2 3.4 3.6 3.8 4.0",
	} {
		var labels []string
		for _, tick := range s.ticks(panelWidth-axisRoom, true) {
			if tick.Label != "" {
				labels = append(labels, tick.Label)
			}
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v: got %s, want %s", s, got, want)
		}
	}
}

func TestDegenerateData(t *testing.T) {
	nan := math.NaN()
	for _, v := range [][]float64{
		nil, {0, 0}, {300, 300}, {nan, nan}, {-1, math.Inf(1)}, {-1e308, 1e308}, {1e-300, 1e300}, {5e-324, 1e-320}, {1, 1 + 1e-15}, {1, 1 + 2e-13},
	} {
		series := []Series{{Name: "s", X: v, Y: v, Line: true, Marks: true}}
		svg := save(t, Figure{
			Curves: []Curves{{Series: series}, {Series: series, LogX: true, LogY: true}},
			Maps:   []Map{{X: []float64{1}, Y: []float64{0, 1}, Z: v, EqualAspect: true}},
		}, "f.svg")
		if bytes.Contains(svg, []byte("NaN,")) || bytes.Contains(svg, []byte("Inf,")) {
			t.Errorf("%v: a coordinate is not finite", v)
		}
	}
	save(t, Figure{}, "f.png")
}

func TestNamesStayText(t *testing.T) {
	const name = `<script>"a" & $b$</script>`
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	f := Figure{Title: name, Curves: []Curves{{XLabel: "\x01\xff", Series: []Series{{Name: name}}}}}
	if err := xml.Unmarshal(save(t, f, "f.svg"), &svg); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(svg.Texts, name) {
		t.Errorf("the name is not among %q", svg.Texts)
	}
}

// extent returns the bounds of the dots of one colour in the left part of img, short of the colour bar.
func extent(img image.Image, c color.Color) (r image.Rectangle) {
	want := color.NRGBAModel.Convert(c)
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() * 7 / 8 {
			if color.NRGBAModel.Convert(img.At(x, y)) == want {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func TestMapIsUprightAndToScale(t *testing.T) {
	// Of a 2 by 1 box, the lower left quarter is 0, the upper right is 1, and the rest is empty.
	m := Map{X: []float64{0, 2}, Y: []float64{0, 1}, Z: []float64{0, math.NaN(), math.NaN(), 1}, EqualAspect: true}
	img, err := png.Decode(bytes.NewReader(save(t, Figure{Maps: []Map{m}}, "f.png")))
	if err != nil {
		t.Fatal(err)
	}
	low, high := extent(img, viridis()[0]), extent(img, viridis()[shades-1])
	if low.Empty() || low.Max.X > high.Min.X || low.Min.Y < high.Max.Y {
		t.Errorf("the lowest value is at %v and the highest at %v", low, high)
	}
	if aspect := float64(low.Dx()) / float64(low.Dy()); math.Abs(aspect-2) > 0.04 {
		t.Errorf("the sides are as %.3f to 1, want 2", aspect)
	}
}

func TestMapInterpolatesOnUnevenNodes(t *testing.T) {
	m := Map{X: []float64{0, 1, 4}, Y: []float64{1, 3}, Z: []float64{0, 0, 1, 3, 4, 12}} // x*y
	if got := m.at(2.5, 1.5); math.Abs(got-3.75) > 1e-14 {
		t.Errorf("got %v, want 3.75", got)
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	points := make([]vg.Point, 100_000)
	for i := range points {
		points[i].X = vg.Length(i) / 1000
	}
	points[54_321].Y = 7
	if kept := thinned(points); len(kept) > 1000 || !slices.Contains(kept, points[54_321]) {
		t.Errorf("kept %d points, want a few hundred with the spike", len(kept))
	}
}

func TestUnknownFormat(t *testing.T) {
	if err := (Figure{}).Save(filepath.Join(t.TempDir(), "f.jpg")); !input.Is(err) {
		t.Errorf("got %v, want bad input", err)
	}
}

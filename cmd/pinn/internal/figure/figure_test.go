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

	"gonum.org/v1/plot"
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
		{low: 0, high: 1}:                "0.0 0.2 0.4 0.6 0.8 1.0",
		{low: 0, high: 5e-6}:             "0 1e-6 2e-6 3e-6 4e-6 5e-6",
		{low: -1e-14, high: 1e-14}:       "-1e-14 -5e-15 0 5e-15 1e-14",
		{low: 0, high: 2592000}:          "0 5e5 1e6 1.5e6 2e6 2.5e6",
		{low: 300.001, high: 300.003}:    "300.0010 300.0015 300.0020 300.0025 300.0030",
		{low: 1e-14, high: 1, log: true}: "1e-14 1e-12 1e-10 1e-8 1e-6 1e-4 1e-2 1",
		{low: 1, high: 16, log: true}:    "1 2 5 10",
		{low: 3, high: 4, log: true}:     "3.0 3.2 3.4 3.6 3.8 4.0",
	} {
		labelled(t, s.ticks(panelArea.X, true, mostTicks), want)
	}
	labelled(t, span{low: 1, high: 3, whole: true}.ticks(panelArea.X, true, mostTicks), "1 2 3")
	labelled(t, span{high: 0.0475}.ticks(35, false, mostTicks), "0.00 0.04")
	labelled(t, span{low: 1, high: 100, log: true}.ticksAt([]float64{1, 3, 98, 99, 200}, panelArea.X, true), "1 3 98")
}

func labelled(t *testing.T, ticks []plot.Tick, want string) {
	t.Helper()
	var labels []string
	for _, tick := range ticks {
		if tick.Label != "" {
			labels = append(labels, tick.Label)
		}
	}
	if got := strings.Join(labels, " "); got != want {
		t.Errorf("got the ticks %s, want %s", got, want)
	}
}

func TestDegenerateData(t *testing.T) {
	nan := math.NaN()
	for _, v := range [][]float64{
		nil, {0, 0}, {300, 300}, {nan, nan}, {-1, math.Inf(1)}, {-1e308, 1e308}, {1e-300, 1e300}, {5e-324, 1e-320}, {1, 1 + 1e-15}, {1, 1 + 2e-13},
	} {
		series := []Series{{Name: "s", X: v, Y: v, Low: v, High: []float64{1, 1}, Line: true, Marks: true}}
		maps := []Map{{X: []float64{1}, Y: []float64{0, 1}, Z: v, EqualAspect: true}}
		if v != nil && v[0] < v[1] && !math.IsInf(v[1], 0) {
			maps = append(maps, Map{X: []float64{0, 1}, Y: []float64{0, 1}, Z: slices.Concat(v, v)}, Map{X: []float64{0, 1}, Y: v, EqualAspect: true})
		}
		svg := save(t, Figure{Curves: []Curves{{Series: series, XTicks: v}, {Series: series, LogX: true, LogY: true}}, Maps: maps, Contours: true}, "f.svg")
		if bytes.Contains(svg, []byte("NaN,")) || bytes.Contains(svg, []byte("Inf,")) {
			t.Errorf("%v: a coordinate is not finite", v)
		}
	}
	save(t, Figure{}, "f.png")
}

func TestNamesStayText(t *testing.T) {
	const name = `<script>"a" & $b$</script>`
	f := Figure{Title: name, Warning: name, Curves: []Curves{{XLabel: "\x01\xff", Series: []Series{{Name: name}}, Guides: []Guide{{Name: name}}}}}
	if n := count(texts(t, f), name); n != 4 {
		t.Errorf("the name is there %d times, want 4", n)
	}
}

func texts(t *testing.T, f Figure) []string {
	t.Helper()
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(save(t, f, "f.svg"), &svg); err != nil {
		t.Fatal(err)
	}
	return svg.Texts
}

func count(texts []string, text string) int {
	return len(slices.DeleteFunc(texts, func(other string) bool { return other != text }))
}

func picture(t *testing.T, f Figure) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(save(t, f, "f.png")))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestWarningIsABannerOnTop(t *testing.T) {
	img := picture(t, Figure{Warning: "missed", Curves: []Curves{{}}})
	if r := extent(img, bannerColour); r.Dx() < img.Bounds().Dx()*3/4 || r.Max.Y > img.Bounds().Dy()/8 {
		t.Errorf("the banner is at %v of %v", r, img.Bounds())
	}
}

func TestPanelsWithTheSameSeriesShareALegend(t *testing.T) {
	a, b := Curves{Series: []Series{{Name: "a"}}}, Curves{Series: []Series{{Name: "a"}, {Name: "b"}}}
	if same, other := count(texts(t, Figure{Curves: []Curves{a, a}}), "a"), count(texts(t, Figure{Curves: []Curves{a, b}}), "a"); same != 1 || other != 2 {
		t.Errorf("got %d and %d legends, want 1 and 2", same, other)
	}
}

func TestBarsAreDrawnToTheirEnds(t *testing.T) {
	s := Series{X: []float64{1}, Y: []float64{1}, Low: []float64{0}, High: []float64{5}, Marks: true}
	if height := extent(picture(t, Figure{Curves: []Curves{{Series: []Series{s}}}}), colours[0]).Dy(); float64(height) < 0.9*panelArea.Y.Dots(dotsPerInch) {
		t.Errorf("the bar is %d dots high, want nearly the panel", height)
	}
}

// extent returns the bounds of the dots of one colour in the left part of img, short of the colour bar.
func extent(img image.Image, c color.Color) (r image.Rectangle) {
	const barDots = 70
	want := color.NRGBAModel.Convert(c)
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() - barDots {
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
	img := picture(t, Figure{Maps: []Map{m}})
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

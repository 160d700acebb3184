package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Map is a panel that shows values on a grid as colours.
type Map struct {
	Title, XLabel, YLabel string
	X, Y                  []float64 // increasing, at any spacing
	Z                     []float64 // Z[i*len(Y)+j] is at X[i], Y[j]; NaN is left empty
	EqualAspect           bool      // ignored for a strip too thin to see
}

const (
	thinnest           = 5   // the greatest ratio of sides that is drawn to scale
	mapSide  vg.Length = 230 // the height of a square that is drawn to scale
)

func (m Map) block(scale colourScale) block {
	x, y := emptySpan(false), emptySpan(false)
	x.include(m.X...)
	y.include(m.Y...)
	x, y = x.opened(), y.opened()
	aspect := (x.high - x.low) / (y.high - y.low)
	toScale := m.EqualAspect && 1.0/thinnest <= aspect && aspect <= thinnest

	p := newPanel(m.Title, m.XLabel, m.YLabel, x, y)
	p.Add(scale.raster(m.at))
	size := vg.Point{X: panelWidth, Y: panelHeight}
	// frame is the room that the axes and the title take.
	frame := func(c draw.Canvas) vg.Point { return c.Size().Sub(p.DataCanvas(c).Size()) }
	if toScale {
		// Every shape gets the area of the square.
		stretch := vg.Length(math.Sqrt(aspect))
		area := vg.Point{X: mapSide * stretch, Y: mapSide / stretch}
		p.X.Tick.Marker = x.ticks(area.X, true)
		p.Y.Tick.Marker = y.ticks(area.Y, false)
		size = area.Add(frame(draw.Canvas{Rectangle: vg.Rectangle{Max: size}}))
	}
	return block{panelSize(p, size), func(c draw.Canvas) {
		spare := c.Size().Sub(size).Scale(0.5)
		p.Draw(draw.Crop(c, spare.X, -spare.X, spare.Y, -spare.Y))
	}}
}

// at interpolates the map bilinearly. Next to an empty node it takes the nearest node's value.
func (m Map) at(x, y float64) float64 {
	if len(m.Z) == 0 {
		return math.NaN()
	}
	i0, i1, a := bracket(m.X, x)
	j0, j1, b := bracket(m.Y, y)
	z := func(i, j int) float64 { return m.Z[i*len(m.Y)+j] }
	v := (1-a)*((1-b)*z(i0, j0)+b*z(i0, j1)) + a*((1-b)*z(i1, j0)+b*z(i1, j1))
	if math.IsNaN(v) {
		return z(i0+int(math.Round(a)), j0+int(math.Round(b)))
	}
	return v
}

// bracket returns the nodes on either side of v, and the share of the way from one to the other.
func bracket(nodes []float64, v float64) (below, above int, share float64) {
	i, _ := slices.BinarySearch(nodes, v)
	below, above = max(i-1, 0), min(i, len(nodes)-1)
	if width := nodes[above] - nodes[below]; width > 0 {
		share = (v - nodes[below]) / width
	}
	return below, above, share
}

package figure

import (
	"math"
	"slices"
)

// Map is a panel that shows values on a grid as colours.
type Map struct {
	Title, XLabel, YLabel string
	X, Y                  []float64 // increasing, at any spacing
	Z                     []float64 // Z[i*len(Y)+j] is at X[i], Y[j]; NaN is left empty
	// EqualAspect draws the axes to one scale, as far as [Proportions] allows.
	EqualAspect bool
	// Rim outlines a shape, and Seams the materials in it.
	Rim, Seams []Line
	// Boxes are outlined too, as far as they lie in the map.
	Boxes []Box
}

func (m Map) spans() (x, y span) {
	x, y = emptySpan(false), emptySpan(false)
	x.include(m.X...)
	y.include(m.Y...)
	return x.opened(), y.opened()
}

// mapsBlock tiles maps. An axis that they all share is labelled only at the edge of the grid.
func mapsBlock(maps []Map, scale colourScale) block {
	first := maps[0]
	shared := !slices.ContainsFunc(maps, func(m Map) bool { return m.XLabel != first.XLabel || m.YLabel != first.YLabel })
	columns := first.columns(len(maps))
	var blocks []block
	for k, m := range maps {
		x, y := m.spans()
		p := newPanel(m.Title, m.XLabel, m.YLabel, x, y, m.area())
		if shared && k/columns < (len(maps)-1)/columns {
			p.xLabel = ""
		}
		if shared && k%columns > 0 {
			p.yLabel = ""
		}
		p.Add(scale.raster(m.at), m.paintLines(scale))
		if m.Rim == nil {
			p.Add(painter(frame))
		}
		blocks = append(blocks, p.block())
	}
	if note := first.stretchNote(); note != "" {
		return above(tile(blocks, columns), caption(note, textStyle(tickSize)))
	}
	return tile(blocks, columns)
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

package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Series is one curve or set of marks. NaN makes a gap.
type Series struct {
	Name        string // for the legend; may be empty
	X, Y        []float64
	Line, Marks bool   // with neither, a line
	Hollow      []bool // which marks are drawn hollow
	Colour      int    // series with one index share a colour
}

// Curves is a panel of series. A log axis leaves out values that are not positive.
type Curves struct {
	Title, XLabel, YLabel string
	LogX, LogY            bool
	Series                []Series
}

var gridColour = color.Gray{Y: 230}

func (cs Curves) block() block {
	x, y := emptySpan(cs.LogX), emptySpan(cs.LogY)
	for _, s := range cs.Series {
		for i := range min(len(s.X), len(s.Y)) {
			if x.shows(s.X[i]) && y.shows(s.Y[i]) {
				x.include(s.X[i])
				y.include(s.Y[i])
			}
		}
	}
	p := newPanel(cs.Title, cs.XLabel, cs.YLabel, x.padded(), y.padded())
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = gridColour, gridColour
	p.Add(grid)
	pens := pensFor(cs.Series)
	for k, s := range cs.Series {
		p.Add(painter(func(c draw.Canvas, p *plot.Plot) { s.paint(c, p, pens[k], x, y) }))
	}
	key := legend(cs.Series, pens)
	size := panelSize(p, vg.Point{X: panelWidth, Y: panelHeight})
	return block{size.Add(vg.Point{X: key.size.X}), func(c draw.Canvas) {
		c.Max.X = c.Min.X + size.X
		p.Draw(c)
		c.Min.X, c.Max.Y = c.Max.X, p.DataCanvas(c).Max.Y
		key.draw(c)
	}}
}

func (s Series) paint(c draw.Canvas, p *plot.Plot, pen pen, x, y span) {
	toX, toY := p.Transforms(&c)
	var run, marks []vg.Point
	var hollow []bool
	endRun := func() {
		pen.stroke(c, thinned(run))
		run = run[:0]
	}
	for i := range min(len(s.X), len(s.Y)) {
		if !x.shows(s.X[i]) || !y.shows(s.Y[i]) {
			endRun()
			continue
		}
		at := vg.Point{X: toX(s.X[i]), Y: toY(s.Y[i])}
		run = append(run, at)
		if s.Marks {
			marks, hollow = append(marks, at), append(hollow, i < len(s.Hollow) && s.Hollow[i])
		}
	}
	endRun()
	for i, at := range marks {
		pen.mark(c, at, hollow[i])
	}
}

// thinned keeps, of the successive points in one column of dots, the ends and the extremes.
// The line looks the same, and a long history stays small and quick to draw.
func thinned(points []vg.Point) []vg.Point {
	column := func(i int) float64 { return math.Floor(points[i].X.Dots(dotsPerInch)) }
	var kept []vg.Point
	for start, end := 0, 0; start < len(points); start = end {
		low, high := start, start
		for end = start + 1; end < len(points) && column(end) == column(start); end++ {
			if points[end].Y < points[low].Y {
				low = end
			}
			if points[end].Y > points[high].Y {
				high = end
			}
		}
		for _, i := range slices.Compact([]int{start, min(low, high), max(low, high), end - 1}) {
			kept = append(kept, points[i])
		}
	}
	return kept
}

// legend names the series in columns of its own, so that it covers no data.
func legend(series []Series, pens []pen) block {
	const (
		rows                  = 17 // fit beside a panel
		mostColumns           = 6
		rowHeight   vg.Length = 13
		sample      vg.Length = 26 // long enough to show a pattern of dashes
	)
	style := textStyle(tickSize)
	style.YAlign = draw.YCenter
	var entries []block
	for k, s := range series {
		if s.Name == "" {
			continue
		}
		name := printable(s.Name)
		entries = append(entries, block{vg.Point{X: margin + sample + labelGap + style.Width(name), Y: rowHeight}, func(c draw.Canvas) {
			at := func(x vg.Length) vg.Point { return vg.Point{X: c.Min.X + margin + x, Y: c.Center().Y} }
			pens[k].stroke(c, []vg.Point{at(0), at(sample)})
			if s.Marks {
				pens[k].mark(c, at(sample/2), len(s.Hollow) >= len(s.X) && !slices.Contains(s.Hollow, false))
			}
			c.FillText(style, at(sample+labelGap), name)
		}})
	}
	var columns []block
	for column := range slices.Chunk(entries[:min(len(entries), rows*mostColumns)], rows) {
		width := above(column...).size.X
		for i := range column {
			column[i].size.X = width
		}
		columns = append(columns, above(column...))
	}
	return beside(columns...)
}

package figure

import (
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes are in points.
const (
	headingSize vg.Length = 13
	labelSize   vg.Length = 12
	tickSize    vg.Length = 10
	tickLength  vg.Length = 4
	labelGap    vg.Length = 4
	labelRoom             = labelSize + 2*labelGap
	// The room under a panel, for its ticks, and for those and the label.
	tickRoom = tickLength + tickSize
	footroom = tickRoom + labelRoom
)

// panelArea is the size of a panel's data area, unless its data have a shape of their own.
var panelArea = vg.Point{X: 280, Y: 210}

func textStyle(size vg.Length) text.Style {
	return text.Style{
		Color:   color.Black,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// printable returns one line of text that XML can hold and that fits on a page.
func printable(s string) string {
	const longest = 120
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, s))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}

// panel is axes around a data area of an exact size. It writes the title and the labels itself:
// Gonum makes room for a label at the mean of the ends, which on a log axis pushes the top down.
type panel struct {
	*plot.Plot
	title, xLabel, yLabel string
	area                  vg.Point
	right                 vg.Length // room for what is written to the right of the area
}

// newPanel returns empty axes over the given spans.
func newPanel(title, xLabel, yLabel string, x, y span, area vg.Point) panel {
	p := panel{Plot: plot.New(), title: printable(title), xLabel: printable(xLabel), yLabel: printable(yLabel), area: area}
	p.BackgroundColor = nil
	setAxis(&p.X, x, x.ticks(area.X, true, mostTicks))
	setAxis(&p.Y, y, y.ticks(area.Y, false, mostTicks))
	return p
}

func setAxis(a *plot.Axis, s span, ticks plot.ConstantTicks) {
	a.Min, a.Max, a.Padding = s.low, s.high, 0
	a.Tick.Label.Font, a.Tick.Length, a.Tick.Marker = textStyle(tickSize).Font, tickLength, ticks
	if s.log {
		a.Scale = plot.LogScale{}
	}
}

// headroom is the room over a panel's data area.
func headroom(title string) vg.Length {
	if title == "" {
		return tickSize / 2
	}
	return labelRoom
}

// around returns the canvas on which Gonum puts the data area at area. Its margins depend a little on the size.
func (p panel) around(area draw.Canvas) draw.Canvas {
	const rounds = 4
	c := draw.Crop(area, -panelArea.X, panelArea.X, -panelArea.Y, panelArea.Y)
	for range rounds {
		got := p.DataCanvas(c)
		c.Min, c.Max = c.Min.Add(area.Min.Sub(got.Min)), c.Max.Add(area.Max.Sub(got.Max))
	}
	return c
}

// block keeps the panel to the bottom right of its room, so that the areas of a row or a column line up.
func (p panel) block() block {
	style := textStyle(labelSize)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	outer := p.around(draw.Canvas{Rectangle: vg.Rectangle{Max: p.area}})
	overhang := (max(style.Width(p.title), style.Width(p.xLabel)) - p.area.X) / 2
	left, right := max(-outer.Min.X, overhang), max(outer.Max.X-p.area.X, overhang, p.right, margin)
	under := footroom
	if p.xLabel == "" {
		under = tickRoom
	}
	if p.yLabel != "" {
		left = max(left, labelRoom-outer.Min.X)
	}
	return block{p.area.Add(vg.Point{X: left + right, Y: under + headroom(p.title)}), func(c draw.Canvas) {
		c.Max = vg.Point{X: c.Max.X - right, Y: c.Min.Y + under + p.area.Y}
		c.Min = c.Max.Sub(p.area)
		p.Draw(p.around(c))
		c.FillText(style, vg.Point{X: c.Center().X, Y: c.Max.Y + labelRoom/2}, p.title)
		c.FillText(style, vg.Point{X: c.Center().X, Y: c.Min.Y - footroom + labelSize/2}, p.xLabel)
		upright := style
		upright.Rotation = math.Pi / 2
		c.FillText(upright, vg.Point{X: c.Min.X + outer.Min.X - labelRoom/2, Y: c.Center().Y}, p.yLabel)
	}}
}

// frame draws a line around the data area, where an image would cover half of each axis.
func frame(c draw.Canvas, p *plot.Plot) {
	c.SetLineStyle(p.X.LineStyle)
	c.Stroke(c.Path())
}

// placed returns where a line lies in the data area c.
func placed(c draw.Canvas, p *plot.Plot, line Line) []vg.Point {
	toX, toY := p.Transforms(&c)
	points := make([]vg.Point, len(line))
	for i, at := range line {
		points[i] = vg.Point{X: toX(at.X), Y: toY(at.Y)}
	}
	return points
}

// painter draws in a panel's data area.
type painter func(draw.Canvas, *plot.Plot)

func (f painter) Plot(c draw.Canvas, p *plot.Plot) { f(c, p) }

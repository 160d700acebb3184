package figure

import (
	"image/color"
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
	labelSize   vg.Length = 11
	tickSize    vg.Length = 9
	tickLength  vg.Length = 4
	labelGap    vg.Length = 4

	panelWidth  vg.Length = 340
	panelHeight vg.Length = 260
	axisRoom    vg.Length = 60 // about what the labels take of either
)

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

// newPanel returns empty axes over the given spans.
func newPanel(title, xLabel, yLabel string, x, y span) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.Title.TextStyle.Font, p.Title.Padding = printable(title), textStyle(labelSize).Font, labelGap
	setAxis(&p.X, xLabel, x)
	setAxis(&p.Y, yLabel, y)
	p.X.Tick.Marker, p.Y.Tick.Marker = x.ticks(panelWidth-axisRoom, true), y.ticks(panelHeight-axisRoom, false)
	return p
}

func setAxis(a *plot.Axis, label string, s span) {
	a.Min, a.Max, a.Padding = s.low, s.high, 0
	a.Label.Text, a.Label.TextStyle.Font, a.Label.Padding = printable(label), textStyle(labelSize).Font, labelGap
	a.Tick.Label.Font, a.Tick.Length = textStyle(tickSize).Font, tickLength
	if s.log {
		a.Scale = plot.LogScale{}
	}
}

// panelSize widens size, if it must, to hold p's title.
func panelSize(p *plot.Plot, size vg.Point) vg.Point {
	size.X = max(size.X, p.Title.TextStyle.Width(p.Title.Text))
	return size
}

// painter draws in a panel's data area.
type painter func(draw.Canvas, *plot.Plot)

func (f painter) Plot(c draw.Canvas, p *plot.Plot) { f(c, p) }

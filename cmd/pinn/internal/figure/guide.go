package figure

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Guide is a straight line to compare curves with, such as a reference slope. It is named at its end To,
// in the margin on the right.
type Guide struct {
	Name     string
	From, To Point
}

var guideStyle = draw.LineStyle{Color: color.Gray{Y: 90}, Width: 0.7, Dashes: []vg.Length{3, 2}}

// guideRoom returns the width that the names of guides need.
func guideRoom(guides []Guide) (room vg.Length) {
	for _, g := range guides {
		room = max(room, labelGap+textStyle(tickSize).Width(printable(g.Name)))
	}
	return room
}

// paintGuides lifts a name where it would touch the one below.
func paintGuides(guides []Guide) painter {
	return func(c draw.Canvas, p *plot.Plot) {
		style := textStyle(tickSize)
		style.Color, style.YAlign = guideStyle.Color, draw.YCenter
		free := c.Min.Y
		for _, g := range slices.SortedFunc(slices.Values(guides), func(a, b Guide) int { return cmp.Compare(a.To.Y, b.To.Y) }) {
			ends := placed(c, p, Line{g.From, g.To})
			c.StrokeLines(guideStyle, ends)
			at := vg.Point{X: ends[1].X + labelGap, Y: max(ends[1].Y, free)}
			c.FillText(style, at, printable(g.Name))
			free = at.Y + tickSize
		}
	}
}

package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Box is a rectangle in a map.
type Box struct{ Min, Max Point }

var (
	rimStyle = draw.LineStyle{Color: color.Black, Width: 0.9}
	// White dashes on black show on both ends of the colour scale, and are never taken for a contour.
	seamStyles = []draw.LineStyle{{Color: color.Black, Width: 0.9}, {Color: color.White, Width: 0.9, Dashes: []vg.Length{2.5, 2.5}}}
	// The colour scale has no red.
	boxStyle = draw.LineStyle{Color: rgb(0xff5a36), Width: 0.5}
)

// paintLines draws the contours, the boxes, the seams and the rim, each over the last.
func (m Map) paintLines(scale colourScale) painter {
	return func(c draw.Canvas, p *plot.Plot) {
		stroke := func(style draw.LineStyle, lines ...Line) {
			for _, line := range lines {
				c.StrokeLines(style, straightened(placed(c, p, line)))
			}
		}
		for _, level := range scale.levels {
			stroke(scale.contourStyle(level), m.Trace(level)...)
		}
		for _, b := range m.Boxes {
			left, right := max(b.Min.X, p.X.Min), min(b.Max.X, p.X.Max)
			bottom, top := max(b.Min.Y, p.Y.Min), min(b.Max.Y, p.Y.Max)
			if left < right && bottom < top {
				stroke(boxStyle, Line{{left, bottom}, {right, bottom}, {right, top}, {left, top}, {left, bottom}})
			}
		}
		for _, style := range seamStyles {
			stroke(style, m.Seams...)
		}
		stroke(rimStyle, m.Rim...)
	}
}

// straightened drops the points that lie on the way between their neighbours, which keeps files small.
func straightened(points []vg.Point) (kept []vg.Point) {
	const unseen = 0.01 // points
	for i, p := range points {
		if i > 0 && i < len(points)-1 {
			before, after := p.Sub(kept[len(kept)-1]), points[i+1].Sub(p)
			cross := float64(before.X*after.Y - before.Y*after.X)
			// |cross|/|after| is how far the last point kept lies from the line of the next step.
			if before.Dot(after) >= 0 && math.Abs(cross) < unseen*math.Hypot(float64(after.X), float64(after.Y)) {
				continue
			}
		}
		kept = append(kept, p)
	}
	return kept
}

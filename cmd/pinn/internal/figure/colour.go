package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// shades leaves one entry of an 8-bit palette for empty dots.
	shades = 255
	// mostContours is how many round levels a map shows.
	mostContours = 12
	// flatEnd is the share of the scale at each end that gets no round level. A solution often rests at its
	// least or greatest value, and a contour there would trace its noise.
	flatEnd = 0.01
)

// colourScale turns values into colours whose lightness rises in step with them.
type colourScale struct {
	span
	palette color.Palette // the shades, then transparent
	levels  []float64     // of the contours
}

func newColourScale(maps []Map, contours bool, levels []float64) colourScale {
	all := emptySpan(false)
	for _, m := range maps {
		all.include(m.Z...)
	}
	s := colourScale{span: all.opened(), palette: append(viridis(), color.Transparent)}
	keep := func(level, end float64) {
		if room := end * (s.high - s.low); contours && s.low+room <= level && level <= s.high-room {
			s.levels = append(s.levels, level)
		}
	}
	for _, level := range slices.Compact(slices.Sorted(slices.Values(levels))) {
		keep(level, 0)
	}
	if levels == nil {
		for _, tick := range s.ticks(vg.Length(math.Inf(1)), false, mostContours) {
			keep(tick.Value, flatEnd)
		}
	}
	return s
}

// contourStyle is light on the dark part of the scale, and dark on the light.
func (s colourScale) contourStyle(level float64) draw.LineStyle {
	const lightFrom = 0.6 * shades
	style := draw.LineStyle{Color: color.White, Width: 0.5}
	if s.index(level) >= lightFrom {
		style.Color = color.Black
	}
	return style
}

// viridis interpolates ten colours of the map of that name, linearly in CIELAB lightness.
func viridis() color.Palette {
	ramp, err := moreland.NewLuminance([]color.Color{
		rgb(0x440154), rgb(0x482878), rgb(0x3e4989), rgb(0x31688e), rgb(0x26828e),
		rgb(0x1f9e89), rgb(0x35b779), rgb(0x6ece58), rgb(0xb5de2b), rgb(0xfde725),
	})
	if err != nil {
		panic(err) // the colours above do rise in lightness
	}
	return ramp.Palette(shades).Colors()
}

func (s colourScale) index(v float64) uint8 {
	if !s.shows(v) {
		return shades
	}
	return uint8(math.Round((shades - 1) * min(max((v-s.low)/(s.high-s.low), 0), 1)))
}

// raster fills a panel with an image of value, with a pixel for each dot.
func (s colourScale) raster(value func(x, y float64) float64) painter {
	return func(c draw.Canvas, p *plot.Plot) {
		dots := func(l vg.Length) int { return max(1, int(math.Round(l.Dots(dotsPerInch)))) }
		width, height := dots(c.Size().X), dots(c.Size().Y)
		img := image.NewPaletted(image.Rect(0, 0, width, height), s.palette)
		for j := range height {
			y := p.Y.Max - (p.Y.Max-p.Y.Min)*(float64(j)+0.5)/float64(height)
			for i := range width {
				x := p.X.Min + (p.X.Max-p.X.Min)*(float64(i)+0.5)/float64(width)
				img.SetColorIndex(i, j, s.index(value(x, y)))
			}
		}
		c.DrawImage(c.Rectangle, img)
	}
}

// marked returns the levels, and the round values with room between them on a bar of this height.
func (s colourScale) marked(height vg.Length) []float64 {
	values, room := slices.Clone(s.levels), (s.high-s.low)*float64(2*tickSize/height)
	for _, tick := range s.ticks(height, false, mostTicks) {
		if !slices.ContainsFunc(s.levels, func(level float64) bool { return math.Abs(level-tick.Value) < room }) {
			values = append(values, tick.Value)
		}
	}
	slices.Sort(values)
	return values
}

// bar returns the colour bar, which marks the contours. It lines up with maps that have this room over them.
func (s colourScale) bar(label string, over vg.Length) block {
	const width, shortest, tallest vg.Length = 14, 110, 320
	ofHeight := func(height vg.Length) block {
		p := newPanel("", "", label, span{high: 1}, s.span, vg.Point{X: width, Y: height})
		p.HideX()
		if s.levels != nil {
			p.Y.Tick.Marker = s.ticksAt(s.marked(height), height, false)
		}
		p.Add(s.raster(func(_, y float64) float64 { return y }), painter(func(c draw.Canvas, p *plot.Plot) {
			for _, level := range s.levels {
				c.StrokeLines(s.contourStyle(level), placed(c, p, Line{{0, level}, {1, level}}))
			}
		}), painter(frame))
		return p.block()
	}
	// Its labels are widest when it is tallest.
	return pad(block{vg.Point{X: ofHeight(tallest).size.X, Y: over + shortest + footroom}, func(c draw.Canvas) {
		room := c.Size().Y - over - footroom
		height := min(room, tallest)
		ofHeight(height).draw(draw.Crop(c, 0, 0, footroom-tickRoom+(room-height)/2, 0))
	}})
}

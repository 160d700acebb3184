package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// shades leaves one entry of an 8-bit palette for empty dots.
const shades = 255

// colourScale turns values into colours whose lightness rises in step with them.
type colourScale struct {
	span
	palette color.Palette // the shades, then transparent
}

func newColourScale(maps []Map) colourScale {
	s := emptySpan(false)
	for _, m := range maps {
		s.include(m.Z...)
	}
	return colourScale{s.opened(), append(viridis(), color.Transparent)}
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

// bar returns the colour bar.
func (s colourScale) bar(label string) block {
	const (
		width   vg.Length = 14
		tallest           = 1.5 * panelHeight
		// The room under and over a map's data area.
		under, over vg.Length = 40, 24
	)
	p := newPanel("", "", label, span{high: 1}, s.span)
	p.HideX()
	p.Add(s.raster(func(_, y float64) float64 { return y }))
	trial := draw.Canvas{Rectangle: vg.Rectangle{Max: vg.Point{X: panelWidth, Y: panelHeight}}}
	return block{vg.Point{X: margin + p.DataCanvas(trial).Min.X + width}, func(c draw.Canvas) {
		spare := max(c.Size().Y-tallest, 0) / 2
		p.Draw(draw.Crop(c, margin, 0, spare+under, -spare-over))
	}}
}

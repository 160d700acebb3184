package figure

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"
)

const (
	mapSide vg.Length = 210 // of a square that is drawn to scale
	// A map whose sides are further apart than stripFrom to 1 is a strip. Strips go side by side along their length.
	stripFrom = 3
	// thinnest is the greatest ratio of sides that is drawn to scale. A thinner strip is stretched across.
	thinnest                        = 12
	stripWidth, stripTall vg.Length = 600, 400 // the length of a strip that lies, and of one that stands
)

// Proportions returns the ratio of width to height at which a map of this ratio is drawn to scale, and
// the round factor by which its short side is stretched for that.
func Proportions(aspect float64) (drawn, stretch float64) {
	long := max(aspect, 1/aspect)
	for exponent := 0; ; exponent++ {
		for _, digit := range []int64{1, 2, 5} {
			if stretch = decimal(digit, exponent); long/stretch > thinnest {
				continue
			}
			if aspect < 1 {
				return aspect * stretch, stretch
			}
			return aspect / stretch, stretch
		}
	}
}

// aspect returns the ratio of the sides, or NaN if they are not to be compared.
func (m Map) aspect() float64 {
	x, y := m.spans()
	if ratio := (x.high - x.low) / (y.high - y.low); m.EqualAspect && (span{log: true}).shows(ratio) {
		return ratio
	}
	return math.NaN()
}

// area returns the size of the map's data area.
func (m Map) area() vg.Point {
	if math.IsNaN(m.aspect()) {
		return panelArea
	}
	drawn, _ := Proportions(m.aspect())
	switch ratio := vg.Length(drawn); {
	case drawn > stripFrom:
		width := min(stripWidth, ratio*stripWidth/(2*stripFrom))
		return vg.Point{X: width, Y: width / ratio}
	case 1/drawn > stripFrom:
		return vg.Point{X: stripTall * ratio, Y: stripTall}
	}
	root := vg.Length(math.Sqrt(drawn)) // every shape gets the area of the square
	return vg.Point{X: mapSide * root, Y: mapSide / root}
}

// columns returns how many of n such maps go in a row.
func (m Map) columns(n int) int {
	const stacked = 12 // strips that make a picture about square
	switch aspect := m.aspect(); {
	case aspect > stripFrom:
		return (n + stacked - 1) / stacked
	case 1/aspect > stripFrom:
		return min(n, stacked)
	}
	return squareColumns(n)
}

// stretchNote says how a thin strip is stretched, or is empty.
func (m Map) stretchNote() string {
	if math.IsNaN(m.aspect()) {
		return ""
	}
	_, stretch := Proportions(m.aspect())
	short := m.YLabel
	if m.aspect() < 1 {
		short = m.XLabel
	}
	if stretch == 1 {
		return ""
	}
	return fmt.Sprintf("%s is stretched %g times", short, stretch)
}

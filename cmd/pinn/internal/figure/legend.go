package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legend names the series in columns of its own, so that it covers no data.
func (cs Curves) legend() block {
	const (
		rows                  = 16 // fit beside a panel
		mostColumns           = 6
		rowHeight   vg.Length = 14
		sample      vg.Length = 26 // long enough to show a pattern of dashes
	)
	style, pens := textStyle(tickSize), pensFor(cs.Series)
	style.YAlign = draw.YCenter
	var entries []block
	for k, s := range cs.Series {
		if s.Name == "" {
			continue
		}
		name := printable(s.Name)
		entries = append(entries, block{vg.Point{X: sample + labelGap + style.Width(name) + margin, Y: rowHeight}, func(c draw.Canvas) {
			at := func(x vg.Length) vg.Point { return vg.Point{X: c.Min.X + x, Y: c.Center().Y} }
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
	return above(block{vg.Point{Y: headroom(cs.Title)}, func(draw.Canvas) {}}, beside(columns...))
}

// sharesLegend reports whether one legend serves both panels.
func (cs Curves) sharesLegend(other Curves) bool {
	return slices.EqualFunc(cs.Series, other.Series, func(a, b Series) bool {
		return a.Name == b.Name && a.Colour == b.Colour && a.Line == b.Line && a.Marks == b.Marks
	})
}

// curvesBlock tiles the panels, with one legend for all if they have the same series.
func curvesBlock(panels []Curves) block {
	shared := len(panels) > 1 && !slices.ContainsFunc(panels, func(cs Curves) bool { return !cs.sharesLegend(panels[0]) })
	var blocks []block
	var right vg.Length
	for _, cs := range panels {
		right = max(right, guideRoom(cs.Guides))
	}
	for _, cs := range panels {
		if shared {
			blocks = append(blocks, cs.block(right))
		} else {
			blocks = append(blocks, beside(cs.block(right), cs.legend()))
		}
	}
	all := tile(blocks, squareColumns(len(blocks)))
	if shared {
		return beside(all, pad(panels[0].legend()))
	}
	return all
}

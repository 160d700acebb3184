// Package figure draws panels of curves and colour maps as PNG or SVG.
package figure

import (
	"bytes"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"pinn/internal/input"
	"pinn/internal/replace"
)

const (
	dotsPerInch = 144
	maxPanels   = 64
	oneRowUpTo  = 3 // panels

	// Lengths are in points.
	margin      vg.Length = 8
	titleHeight vg.Length = 24
)

// Figure is panels of curves, then panels of maps, which share one colour scale.
type Figure struct {
	Title    string
	Curves   []Curves
	Maps     []Map
	MapLabel string // of the colour bar
}

// Save writes f as PNG or SVG, by path's extension. The file appears whole or not at all.
func (f Figure) Save(path string) error {
	format := strings.ToLower(filepath.Ext(path))
	if format != ".png" && format != ".svg" {
		return input.Errorf("%s: unknown format for a plot; end the name with .png or .svg", path)
	}
	if n := len(f.Curves) + len(f.Maps); n > maxPanels {
		return input.Errorf("%s: %d panels are more than the limit of %d; plot fewer", path, n, maxPanels)
	}
	page := f.page()
	if format == ".png" {
		return replace.File(path, page.writePNG)
	}
	return replace.File(path, page.writeSVG)
}

// block is a part of a figure, with the size that it needs.
type block struct {
	size vg.Point
	draw func(draw.Canvas)
}

func (f Figure) page() block {
	var curves, maps []block
	for _, c := range f.Curves {
		curves = append(curves, c.block())
	}
	scale := newColourScale(f.Maps)
	for _, m := range f.Maps {
		maps = append(maps, m.block(scale))
	}
	parts := []block{tile(curves)}
	if len(maps) > 0 {
		parts = append(parts, beside(tile(maps), scale.bar(f.MapLabel)))
	}
	body := above(parts...)
	if len(curves)+len(maps) <= oneRowUpTo {
		body = beside(parts...)
	}
	if f.Title != "" {
		body = above(heading(f.Title), body)
	}
	return pad(body)
}

func heading(title string) block {
	style := textStyle(headingSize)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	title = printable(title)
	return block{vg.Point{X: style.Width(title), Y: titleHeight}, func(c draw.Canvas) { c.FillText(style, c.Center(), title) }}
}

func pad(b block) block {
	return block{b.size.Add(vg.Point{X: 2 * margin, Y: 2 * margin}), func(c draw.Canvas) {
		b.draw(draw.Crop(c, margin, -margin, margin, -margin))
	}}
}

// beside sets blocks in a row, all of one height.
func beside(blocks ...block) block {
	var size vg.Point
	for _, b := range blocks {
		size = vg.Point{X: size.X + b.size.X, Y: max(size.Y, b.size.Y)}
	}
	return block{size, func(c draw.Canvas) {
		for _, b := range blocks {
			c.Max.X = c.Min.X + b.size.X
			b.draw(c)
			c.Min.X = c.Max.X
		}
	}}
}

// above sets blocks in a column, centred.
func above(blocks ...block) block {
	var size vg.Point
	for _, b := range blocks {
		size = vg.Point{X: max(size.X, b.size.X), Y: size.Y + b.size.Y}
	}
	return block{size, func(c draw.Canvas) {
		for _, b := range blocks {
			c.Min.Y = c.Max.Y - b.size.Y
			spare := (c.Size().X - b.size.X) / 2
			b.draw(draw.Crop(c, spare, -spare, 0, 0))
			c.Max.Y = c.Min.Y
		}
	}}
}

// tile sets panels in a grid of equal cells that is about as many wide as high.
func tile(panels []block) block {
	columns := max(len(panels), 1)
	if columns > oneRowUpTo {
		columns = int(math.Ceil(math.Sqrt(float64(columns))))
	}
	var cell vg.Point
	for _, p := range panels {
		size := pad(p).size
		cell = vg.Point{X: max(cell.X, size.X), Y: max(cell.Y, size.Y)}
	}
	var rows []block
	for start := 0; start < len(panels); start += columns {
		var cells []block
		for _, p := range panels[start:min(start+columns, len(panels))] {
			cells = append(cells, block{cell, pad(p).draw})
		}
		row := beside(cells...)
		row.size.X = vg.Length(columns) * cell.X // keeps a short last row to the left
		rows = append(rows, row)
	}
	return above(rows...)
}

func (b block) writePNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(b.size.X, b.size.Y), vgimg.UseDPI(dotsPerInch))
	b.draw(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

func (b block) writeSVG(w io.Writer) error {
	canvas := vgsvg.New(b.size.X, b.size.Y)
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	b.draw(c)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// vgsvg calls its PNG images JPEG, and names a font that only Linux has. Arial has the same widths.
	_, err := strings.NewReplacer(
		`"data:image/jpg;`, `"data:image/png;`,
		`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,sans-serif;`,
	).WriteString(w, svg.String())
	return err
}

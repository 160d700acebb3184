package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	oneRowUpTo           = 3 // panels
	margin     vg.Length = 6
)

// block is a part of a figure, with the size that it needs.
type block struct {
	size vg.Point
	draw func(draw.Canvas)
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

// sunk keeps a block to the bottom of its room, so that the axes of its neighbours line up with its own.
func sunk(b block) block {
	return block{b.size, func(c draw.Canvas) {
		c.Max.Y = c.Min.Y + b.size.Y
		b.draw(c)
	}}
}

// squareColumns returns the columns of a grid of n panels that is about as many wide as high.
func squareColumns(n int) int {
	if n <= oneRowUpTo {
		return max(n, 1)
	}
	return int(math.Ceil(math.Sqrt(float64(n))))
}

// tile sets panels in a grid, whose columns are each as wide as their widest panel.
func tile(panels []block, columns int) block {
	widths := make([]vg.Length, columns)
	var width vg.Length
	for i, p := range panels {
		widths[i%columns] = max(widths[i%columns], pad(p).size.X)
	}
	for _, w := range widths {
		width += w
	}
	var rows []block
	for panels := range slices.Chunk(panels, columns) {
		var cells []block
		for i, p := range panels {
			cells = append(cells, pad(p))
			cells[i].size.X = widths[i]
		}
		row := beside(cells...)
		row.size.X = width // keeps a short last row to the left
		rows = append(rows, row)
	}
	return above(rows...)
}

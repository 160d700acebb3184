package view

import (
	"math"
	"slices"

	"pinn/cmd/pinn/internal/figure"
	"pinn/internal/formula"
)

const (
	// gapShare is how near a seam, as a share of a cell, the materials on its sides are read, and halvings find it more nearly still.
	gapShare = 1e-6
	halvings = 24
	// leastJump is more than the relative change of a smooth formula across that gap.
	leastJump = 1e-5
)

// seams returns the parts of a level's zero set that lie in the domain, and across which some material
// jumps: in "x < 1 and y < 1" only a half of each line parts two materials.
func (p plane) seams(sheet figure.Map, level formula.Expr, materials []formula.Expr) (seams []figure.Line, err error) {
	lines := sheet.Trace(0)
	cell := figure.Point{X: sheet.X[1] - sheet.X[0], Y: sheet.Y[1] - sheet.Y[0]}
	var left, right figure.Line
	for k, line := range lines {
		lines[k] = slices.Compact(line)
		for i := range len(lines[k]) - 1 {
			a, b := astride(line[i], line[i+1], cell)
			left, right = append(left, a), append(right, b)
		}
	}
	if left == nil {
		return nil, nil
	}
	inLeft, inRight := p.inside(left), p.inside(right)
	jumps, err := p.jumps(level, materials, left, right)
	if err != nil {
		return nil, err
	}
	// A jump at other times, or other values of the unknown, may have gone unseen.
	unseen, step := !slices.Contains(jumps, true), 0
	for _, line := range lines {
		start := 0
		for i := range line {
			if i == len(line)-1 || !inLeft[step+i] || !inRight[step+i] || !jumps[step+i] && !unseen {
				if i > start {
					seams = append(seams, line[start:i+1])
				}
				start = i + 1
			}
		}
		step += len(line) - 1
	}
	return seams, nil
}

// astride returns the points a quarter of a cell to either side of the middle of a step.
func astride(from, to, cell figure.Point) (left, right figure.Point) {
	dx, dy := (to.X-from.X)/cell.X, (to.Y-from.Y)/cell.Y
	length, mid := 4*math.Hypot(dx, dy), halfway(from, to)
	x, y := -dy/length*cell.X, dx/length*cell.Y
	return figure.Point{X: mid.X + x, Y: mid.Y + y}, figure.Point{X: mid.X - x, Y: mid.Y - y}
}

func halfway(a, b figure.Point) figure.Point {
	return figure.Point{X: (a.X + b.X) / 2, Y: (a.Y + b.Y) / 2}
}

// jumps closes each pair of points in on the level, and reports whether a material still differs between them.
func (p plane) jumps(level formula.Expr, materials []formula.Expr, left, right figure.Line) ([]bool, error) {
	at, err := p.compile(level)
	if err != nil {
		return nil, err
	}
	near, far, side := slices.Clone(left), slices.Clone(right), at(left)
	middle := make(figure.Line, len(left))
	for range halvings {
		for i := range middle {
			middle[i] = halfway(near[i], far[i])
		}
		for i, value := range at(middle) {
			if (value > 0) == (side[i] > 0) {
				near[i] = middle[i]
			} else {
				far[i] = middle[i]
			}
		}
	}
	for i, on := range middle {
		x, y := gapShare*(left[i].X-right[i].X), gapShare*(left[i].Y-right[i].Y)
		near[i], far[i] = figure.Point{X: on.X + x, Y: on.Y + y}, figure.Point{X: on.X - x, Y: on.Y - y}
	}
	jumps := make([]bool, len(left))
	for _, material := range materials {
		if at, err = p.compile(material); err != nil {
			return nil, err
		}
		other := at(far)
		for i, value := range at(near) {
			jumps[i] = jumps[i] || math.Abs(value-other[i]) > leastJump*math.Abs(value)
		}
	}
	return jumps, nil
}

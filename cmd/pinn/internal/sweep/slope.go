package sweep

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"pinn/cmd/pinn/internal/figure"
)

const (
	// nearWhole is how near a whole number an observed order must be to get that reference slope.
	nearWhole = 0.25
	// guideDrop is the factor by which a reference slope lies under its line.
	guideDrop = 2
)

// slopes returns a reference slope for each whole order that some line shows, from under the lowest such
// line to the most slabs. The lines are sorted by x.
func slopes(lines [][]*Group, x measure, y errorKind) (guides []figure.Guide) {
	most := 0.0
	for _, line := range lines {
		most = max(most, x.of(line[len(line)-1]))
	}
	lowest := map[float64]figure.Guide{}
	for _, line := range lines {
		order, i := lastWholeOrder(line, x, y)
		if i < 0 {
			continue
		}
		at := func(slabs float64) figure.Point {
			return figure.Point{X: slabs, Y: y.of(line[i].Figures) / guideDrop * math.Pow(x.of(line[i])/slabs, order)}
		}
		guide := figure.Guide{Name: fmt.Sprintf("order %g", order), From: at(x.of(line[i-1])), To: at(most)}
		if other, taken := lowest[order]; !taken || guide.To.Y < other.To.Y {
			lowest[order] = guide
		}
	}
	for _, order := range slices.Sorted(maps.Keys(lowest)) {
		guides = append(guides, lowest[order])
	}
	return guides
}

// lastWholeOrder returns the highest whole order that a line shows, and the last group that shows it, or -1.
// Lower ones come of slabs that are still long, or of the network's own error.
func lastWholeOrder(line []*Group, x measure, y errorKind) (order float64, index int) {
	order, index = 1, -1
	for i := 1; i < len(line); i++ {
		// An order is by the longest slab, so it is a slope against their number only for equal slabs.
		slope := math.Log(y.of(line[i-1].Figures)/y.of(line[i].Figures)) / math.Log(x.of(line[i])/x.of(line[i-1]))
		if whole := math.Round(y.order(line[i])); whole >= order && math.Abs(y.order(line[i])-whole) <= nearWhole && math.Abs(slope-whole) <= nearWhole {
			order, index = whole, i
		}
	}
	return order, index
}

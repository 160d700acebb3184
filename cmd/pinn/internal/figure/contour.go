package figure

import (
	"math"
	"slices"
)

// Point is a place in a panel, in the units of its axes.
type Point struct{ X, Y float64 }

// Line is a chain of points.
type Line []Point

// edge joins a node of a map, by its index in Z, to the next along X or Y.
type edge struct {
	node   int
	alongX bool
}

// Trace returns the lines on which the map passes level, by marching squares. A cell with an empty node
// has none, which Gonum's plotter.Contour does not allow for.
func (m Map) Trace(level float64) (lines []Line) {
	var crossed []edge
	links := map[edge][]edge{}
	link := func(a, b edge) {
		crossed, links[a], links[b] = append(crossed, a, b), append(links[a], b), append(links[b], a)
	}
	for node := range len(m.Z) - len(m.Y) {
		if (node+1)%len(m.Y) != 0 {
			m.crossCell(node, level, link)
		}
	}
	// Open lines go first, from one of their ends; what is left are loops.
	for _, ends := range []int{1, 2} {
		for _, at := range crossed {
			if len(links[at]) != ends {
				continue
			}
			line := Line{m.crossing(at, level)}
			for len(links[at]) > 0 {
				next := links[at][0]
				back := slices.Index(links[next], at)
				links[at], links[next] = links[at][1:], slices.Delete(links[next], back, back+1)
				line, at = append(line, m.crossing(next, level)), next
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// crossCell links the edges that level crosses in the cell with this lower left node.
func (m Map) crossCell(node int, level float64, link func(a, b edge)) {
	right := node + len(m.Y)
	// Counter-clockwise, each edge starts at its corner.
	corners := [4]float64{m.Z[node], m.Z[right], m.Z[right+1], m.Z[node+1]}
	edges := [4]edge{{node, true}, {right, false}, {node + 1, true}, {node, false}}
	centre := (corners[0] + corners[1] + corners[2] + corners[3]) / 4
	if math.IsNaN(centre) || math.IsInf(centre, 0) {
		return
	}
	crossed := make([]edge, 0, len(edges))
	for k, z := range corners {
		if (z > level) != (corners[(k+1)%4] > level) {
			crossed = append(crossed, edges[k])
		}
	}
	switch {
	case len(crossed) == 2:
		link(crossed[0], crossed[1])
	case len(crossed) == 4 && (centre > level) == (corners[0] > level): // a saddle, whose centre joins corners 0 and 2
		link(edges[0], edges[1])
		link(edges[2], edges[3])
	case len(crossed) == 4:
		link(edges[3], edges[0])
		link(edges[1], edges[2])
	}
}

func (m Map) crossing(e edge, level float64) Point {
	i, j := e.node/len(m.Y), e.node%len(m.Y)
	share := func(other int) float64 { return (level - m.Z[e.node]) / (m.Z[other] - m.Z[e.node]) }
	if e.alongX {
		return Point{m.X[i] + share(e.node+len(m.Y))*(m.X[i+1]-m.X[i]), m.Y[j]}
	}
	return Point{m.X[i], m.Y[j] + share(e.node+1)*(m.Y[j+1]-m.Y[j])}
}

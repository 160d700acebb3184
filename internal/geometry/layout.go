package geometry

import (
	"errors"
	"math"
	"slices"

	"pinn/internal/formula"
)

// Layout is a tree as a stored solution needs it: enough to find the patch of a point. Its field names are part of
// the checkpoint format.
type Layout struct {
	Box Box
	Log []bool
	// Nodes lists the boxes, each before its lower half, and that before its upper half.
	Nodes   []Node
	Patches []Patch
	// Levels are the encoded formulas of the curved surfaces.
	Levels []byte
}

// Node is a box. If Above is not zero it is cut, and that is the position of its upper half. Otherwise it holds the
// patches From to To.
type Node struct {
	Axis            int
	At              float64
	Above, From, To int
}

// Patch is the part of a box that one small network covers.
type Patch struct {
	// Box bounds it.
	Box    Box
	Degree int
	// Signs has ±(1 + i) for each level i that crosses the leaf, with the sign that the level has in the patch.
	Signs []int
}

// Layout returns the tree as a solution stores it.
func (t *Tree) Layout() *Layout {
	l, position := &Layout{Box: t.Box, Log: t.region.Log}, map[*level]int{}
	var levels []Expr
	var add func(*Tree)
	add = func(t *Tree) {
		at := len(l.Nodes)
		l.Nodes = append(l.Nodes, Node{Axis: t.Axis, At: t.At, From: len(l.Patches)})
		if !t.Leaf() {
			add(t.Below)
			l.Nodes[at].Above = len(l.Nodes)
			add(t.Above)
		}
		for i := 0; t.Leaf() && i < len(t.pieces); i++ {
			patch := Patch{Box: t.pieces[i].Box, Degree: t.Degree}
			for bit, surface := range t.levels {
				if position[surface] == 0 {
					levels = append(levels, surface.Expr)
					position[surface] = len(levels)
				}
				patch.Signs = append(patch.Signs, position[surface]*(1-2*int(t.pieces[i].signs>>bit&1)))
			}
			l.Patches = append(l.Patches, patch)
		}
		l.Nodes[at].To = len(l.Patches)
	}
	add(t)
	if levels != nil {
		l.Levels = formula.Encode(levels)
	}
	return l
}

// Locator finds the patches of points. It serves one goroutine.
type Locator struct {
	*Layout
	levels []*formula.Program
	probes []*formula.Machine
	in     Point
	out    [1]float64
}

// ErrDamaged reports a stored layout whose parts do not fit together.
var ErrDamaged = errors.New("the patches do not fit together")

// Check refuses a layout that was not made from a tree on the given axes.
func (l *Layout) Check(vars []Expr) error {
	locator, err := l.Locator(vars)
	if err != nil || len(l.Log) != len(vars) || len(vars) > MaxAxes || len(l.Patches) == 0 {
		return ErrDamaged
	}
	// end returns the position after the subtree at i, or -1.
	var end func(i int) int
	end = func(i int) int {
		if i >= len(l.Nodes) {
			return -1
		}
		switch n := l.Nodes[i]; {
		case n.From < 0 || n.From > n.To || n.To > len(l.Patches) || n.Axis < 0 || n.Axis >= len(vars):
			return -1
		case n.Above == 0:
			return i + 1
		case n.Above <= i || end(i+1) != n.Above:
			return -1
		default:
			return end(n.Above)
		}
	}
	if end(0) != len(l.Nodes) || slices.ContainsFunc(l.Patches, func(p Patch) bool {
		return p.Degree < 0 || p.Degree > MaxDegree ||
			slices.ContainsFunc(p.Signs, func(s int) bool { return s == 0 || max(s, -s) > len(locator.levels) })
	}) {
		return ErrDamaged
	}
	return nil
}

// MaxDegree is the highest degree of a patch.
const MaxDegree = 64

// Locator returns a locator for points with the given variables as their axes.
func (l *Layout) Locator(vars []Expr) (*Locator, error) {
	locator := &Locator{Layout: l}
	if l.Levels == nil {
		return locator, nil
	}
	levels, err := formula.Decode(l.Levels)
	for i := 0; err == nil && i < len(levels); i++ {
		var program *formula.Program
		program, err = formula.Compile(vars, levels[i:i+1])
		locator.levels = append(locator.levels, program)
	}
	locator.probes = make([]*formula.Machine, len(levels))
	return locator, err
}

// Find returns the patch of each point, given a column for each axis. A point outside all of them gets a near one.
func (l *Locator) Find(x [][]float64) []int {
	patches := make([]int, len(x[0]))
	for i := range patches {
		for axis, log := range l.Log {
			if l.in[axis] = x[axis][min(i, len(x[axis])-1)]; log {
				l.in[axis] = math.Log(l.in[axis])
			}
		}
		patches[i] = l.find()
	}
	return patches
}

func (l *Locator) find() int {
	at := 0
	for l.Nodes[at].Above > 0 {
		if n := &l.Nodes[at]; l.in[n.Axis] < n.At {
			at++
		} else {
			at = n.Above
		}
	}
	if n := &l.Nodes[at]; n.From < n.To && l.Patches[n.From].Signs == nil {
		return n.From
	}
	best, _ := l.nearest(0, -1, math.Inf(1))
	return best
}

// nearest searches a subtree for a patch that is nearer than the best so far. Distances are in widths of the patch, and
// lying on the wrong side of a surface adds a little, so a point on a wall goes to the patch inside it.
func (l *Locator) nearest(at, best int, distance float64) (int, float64) {
	const wrongSide = 1e-6
	n := &l.Nodes[at]
	if n.Above > 0 {
		near, far := at+1, n.Above
		if l.in[n.Axis] >= n.At {
			near, far = far, near
		}
		if best, distance = l.nearest(near, best, distance); distance > 0 && (best < 0 || math.Abs(l.in[n.Axis]-n.At) <= distance*l.Patches[best].Box.Width(n.Axis)) {
			return l.nearest(far, best, distance)
		}
		return best, distance
	}
	for i := n.From; i < n.To; i++ {
		p, wrong, outside := &l.Patches[i], 0.0, 0.0
		for _, sign := range p.Signs {
			k := max(sign, -sign) - 1
			if l.probes[k] == nil {
				l.probes[k] = l.levels[k].Machine()
			}
			if l.probes[k].At(l.in[:], l.out[:]); (l.out[0] < 0) != (sign < 0) {
				wrong += wrongSide
			}
		}
		for axis := range l.Log {
			outside = max(outside, max(p.Box.Low[axis]-l.in[axis], l.in[axis]-p.Box.High[axis])/p.Box.Width(axis))
		}
		if wrong == 0 && outside < 1 && p.Signs != nil {
			outside *= wrongSide // the bounding box of a curved piece is not exact
		}
		if wrong+outside < distance || best < 0 {
			best, distance = i, wrong+outside
		}
	}
	return best, distance
}

// Ranges describes the axes over a box, for [formula.Machine.Hidden]. Patches follow every switch that stands still.
func (l *Layout) Ranges(b Box) (ranges []formula.Range) {
	for axis, log := range l.Log {
		r := formula.Range{Low: b.Low[axis], High: b.High[axis], Aligned: true}
		if log {
			r.Low, r.High = math.Exp(r.Low), math.Exp(r.High)
		}
		r.Change[1+axis] = r.High - r.Low
		ranges = append(ranges, r)
	}
	return ranges
}

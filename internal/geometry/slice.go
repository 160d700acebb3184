package geometry

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/sampler"
)

// Slice is the part of a domain on which some axes have fixed values, within a window.
type Slice struct {
	*Region
	// Axes has the position in the domain of each of the region's axes, and Fixed the values of the others.
	Axes  []int
	Fixed map[int]float64
}

// NewSlice prepares a slice of a description's coordinates, which must fix every parameter. A window, if given, narrows its
// box.
func NewSlice(d Description, fixed map[int]float64, window *Box) *Slice {
	s, values := &Slice{Fixed: fixed}, map[Expr]Expr{}
	var part Description
	for axis, v := range d.Vars {
		if x, ok := fixed[axis]; ok {
			values[v] = formula.Num(x)
			continue
		}
		low, high := d.Low[axis], d.High[axis]
		if window != nil {
			low, high = max(low, window.Low[len(s.Axes)]), min(high, window.High[len(s.Axes)])
		}
		s.Axes, part.Vars, part.Low, part.High = append(s.Axes, axis), append(part.Vars, v), append(part.Low, low), append(part.High, high)
	}
	fix := func(formulas ...Expr) (fixed []Expr) {
		for _, e := range formulas {
			fixed = append(fixed, e.Substitute(values))
		}
		return fixed
	}
	part.Space, part.Log, part.Periodic, part.Cuts, part.Data = len(s.Axes), make([]bool, len(s.Axes)), make([]bool, len(s.Axes)), fix(d.Cuts...), fix(d.Data...)
	for _, b := range d.Boundaries {
		edge := Boundary{Data: fix(b.Data...)}
		if b.Level.Valid() {
			edge.Level = fix(b.Level)[0]
		}
		for _, face := range b.Faces {
			// A window's own faces are no boundaries.
			if i := slices.Index(s.Axes, face.Axis); i >= 0 && (face.High && part.High[i] == d.High[face.Axis] || !face.High && part.Low[i] == d.Low[face.Axis]) {
				edge.Faces = append(edge.Faces, sampler.Face{Axis: i, High: face.High})
			}
		}
		part.Boundaries = append(part.Boundaries, edge)
	}
	s.Region = New(part)
	return s
}

// Follow returns a tree that has every cut of a layout that crosses the slice, with that layout's degrees.
func (s *Slice) Follow(l *Layout) *Tree {
	var build func(c *cell, node int) *Tree
	build = func(c *cell, node int) *Tree {
		n := l.Nodes[node]
		if n.Above == 0 {
			budget := mostHalvings * mostHalvings
			return settle(c, l.Patches[min(n.From, len(l.Patches)-1)].Degree, &budget)
		}
		axis, x := slices.Index(s.Axes, n.Axis), s.Fixed[n.Axis]
		if l.Log[n.Axis] {
			x = math.Log(x)
		}
		switch {
		case axis < 0 && x < n.At || axis >= 0 && c.High[axis] <= n.At+s.gap(axis):
			return build(c, node+1)
		case axis < 0 || c.Low[axis] >= n.At-s.gap(axis):
			return build(c, n.Above)
		}
		return split(c, plane{axis, n.At}, func(half *cell) *Tree {
			if half.High[axis] == n.At {
				return build(half, node+1)
			}
			return build(half, n.Above)
		})
	}
	return build(s.newCell(s.Box, s.formulas), 0)
}

// Rebuild returns the tree of a stored layout, which may cover more than the region.
func (r *Region) Rebuild(l *Layout) *Tree {
	return (&Slice{Region: r, Axes: []int{0, 1, 2, 3}}).Follow(l)
}

// Divide halves the largest leaves, along their longest axes, until a tree has the given number of patches, or as near
// below it as its curved surfaces allow.
func (t *Tree) Divide(patches int) *Tree {
	tree := t
	for left := patches - tree.Patches(); left > 0; {
		next := tree.Edit(func(leaf *Tree) *Tree {
			longest := 0
			for axis := range MaxAxes {
				if leaf.Width(axis)*tree.Width(longest) > leaf.Width(longest)*tree.Width(axis) {
					longest = axis
				}
			}
			halves := leaf.Split(longest, leaf.Centre()[longest])
			if added := halves.Patches() - leaf.Patches(); added <= left {
				left -= added
				return halves
			}
			return leaf
		})
		if next == tree {
			break
		}
		tree = next
	}
	return tree
}

package geometry

import "errors"

// Tree is a box, which is either a leaf or cut in two. It never changes, so trees share their unchanged parts.
type Tree struct {
	*cell
	// A leaf has no Below and Above. Its patches have units up to Degree.
	Axis         int
	At           float64
	Below, Above *Tree
	Degree       int
}

// ErrTooIntricate reports a region that needs more boxes than it may have.
var ErrTooIntricate = errors.New("the shapes and switches need too many patches")

// Root returns the coarsest tree that follows the region's shapes and switches, if it has no more leaves than given.
func (r *Region) Root(degree, leaves int) (*Tree, error) {
	t := settle(r.newCell(r.Box, r.formulas), degree, &leaves)
	if leaves < 0 {
		return nil, ErrTooIntricate
	}
	return t, nil
}

// settle makes the cuts that a cell needs, while the budget of leaves lasts.
func settle(c *cell, degree int, budget *int) *Tree {
	if c.cut == nil || *budget < 0 {
		*budget--
		return &Tree{cell: c, Degree: degree}
	}
	return split(c, *c.cut, func(half *cell) *Tree { return settle(half, degree, budget) })
}

func split(c *cell, at plane, grow func(*cell) *Tree) *Tree {
	low, high := c.halves(at.axis, at.at)
	return &Tree{cell: c, Axis: at.axis, At: at.at, Below: grow(c.region.newCell(low, c.formulas)), Above: grow(c.region.newCell(high, c.formulas))}
}

// Leaf reports whether the box is not cut.
func (t *Tree) Leaf() bool { return t.Below == nil }

// Empty reports a leaf that lies outside the domain.
func (t *Tree) Empty() bool { return t.Leaf() && len(t.pieces) == 0 }

// Split cuts each leaf that a plane crosses.
func (t *Tree) Split(axis int, at float64) *Tree {
	return t.Edit(func(leaf *Tree) *Tree {
		if leaf.Empty() || at <= leaf.Low[axis] || at >= leaf.High[axis] {
			return leaf
		}
		budget := mostHalvings
		return split(leaf.cell, plane{axis, at}, func(half *cell) *Tree { return settle(half, leaf.Degree, &budget) })
	})
}

// WithDegree returns the box as a leaf of the given degree.
func (t *Tree) WithDegree(degree int) *Tree { return &Tree{cell: t.cell, Degree: degree} }

// Edit replaces each leaf.
func (t *Tree) Edit(edit func(leaf *Tree) *Tree) *Tree {
	if t.Leaf() {
		return edit(t)
	}
	return t.with(t.Below.Edit(edit), t.Above.Edit(edit))
}

func (t *Tree) with(below, above *Tree) *Tree {
	if below == t.Below && above == t.Above {
		return t
	}
	return &Tree{cell: t.cell, Axis: t.Axis, At: t.At, Below: below, Above: above}
}

// Merge undoes each cut between two leaves that the region does not need, if may agrees.
func (t *Tree) Merge(may func(parent *Tree) bool) *Tree {
	switch {
	case t.Leaf():
		return t
	case t.Below.Leaf() && t.Above.Leaf() && t.cut == nil && may(t):
		return t.WithDegree(max(t.Below.Degree, t.Above.Degree))
	}
	return t.with(t.Below.Merge(may), t.Above.Merge(may))
}

// Leaves visits the leaves in order.
func (t *Tree) Leaves(visit func(*Tree)) {
	if t.Leaf() {
		visit(t)
		return
	}
	t.Below.Leaves(visit)
	t.Above.Leaves(visit)
}

// Around returns the least part of the tree that holds a box.
func (t *Tree) Around(b Box) *Tree {
	switch {
	case t.Leaf():
	case b.High[t.Axis] <= t.At:
		return t.Below.Around(b)
	case b.Low[t.Axis] >= t.At:
		return t.Above.Around(b)
	}
	return t
}

// Patches counts the patches.
func (t *Tree) Patches() (count int) {
	t.Leaves(func(leaf *Tree) { count += len(leaf.pieces) })
	return count
}

// Curved reports whether a curved surface cuts any patch.
func (t *Tree) Curved() (curved bool) {
	t.Leaves(func(leaf *Tree) { curved = curved || len(leaf.levels) > 0 })
	return curved
}

// onFace visits the leaves that touch one end of an axis.
func (t *Tree) onFace(axis int, high bool, visit func(*Tree)) {
	if t.Leaf() {
		visit(t)
		return
	}
	if t.Axis != axis || !high {
		t.Below.onFace(axis, high, visit)
	}
	if t.Axis != axis || high {
		t.Above.onFace(axis, high, visit)
	}
}

// facing visits each pair of leaves, one at the high end of below and one at the low end of above, with the flat box
// that they share.
func facing(below, above *Tree, axis int, visit func(below, above *Tree, face Box)) {
	r, face := below.region, below.Box
	face.Low[axis] = face.High[axis]
	for a := range r.Vars {
		if a != axis {
			face.Low[a], face.High[a] = max(below.Low[a], above.Low[a]), min(below.High[a], above.High[a])
			if face.Width(a) <= r.gap(a) {
				return
			}
		}
	}
	switch {
	case !below.Leaf():
		if below.Axis != axis {
			facing(below.Below, above, axis, visit)
		}
		facing(below.Above, above, axis, visit)
	case !above.Leaf():
		if facing(below, above.Below, axis, visit); above.Axis != axis {
			facing(below, above.Above, axis, visit)
		}
	default:
		visit(below, above, face)
	}
}

// Conforming carries each plane on which the formulas switch on through the leaves that it ends on. Where two such planes
// meet the solution may be singular, and that place is then a corner of every patch that touches it.
func (t *Tree) Conforming() *Tree {
	tree := t
	var visit func(*Tree)
	visit = func(n *Tree) {
		if n.Leaf() {
			return
		}
		if _, switches := n.region.planes.Load(plane{n.Axis, n.At}); switches {
			tree = tree.splitTouching(n.Box, n.Axis, n.At)
		}
		visit(n.Below)
		visit(n.Above)
	}
	visit(t)
	return tree
}

// splitTouching cuts each leaf that a plane crosses and that touches a box.
func (t *Tree) splitTouching(b Box, axis int, at float64) *Tree {
	for a := range b.Low {
		if t.Low[a] > b.High[a] || t.High[a] < b.Low[a] {
			return t
		}
	}
	switch gap := t.region.gap(axis); {
	case at <= t.Low[axis]+gap || at >= t.High[axis]-gap:
		return t
	case t.Leaf():
		return t.Split(axis, at)
	}
	return t.with(t.Below.splitTouching(b, axis, at), t.Above.splitTouching(b, axis, at))
}

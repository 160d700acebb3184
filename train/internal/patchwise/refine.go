package patchwise

import (
	"math"
	"slices"

	"pinn/internal/geometry"
	"pinn/model"
	"pinn/train/internal/adapt"
)

// refine returns the tree with the patches that hold the error split, or given more units.
func (s *Solver) refine(patches []adapt.Patch) *geometry.Tree {
	mesh, edits := s.primal.mesh, map[*geometry.Tree]*geometry.Tree{}
	if s.Patches > 0 && s.Width > 0 {
		return s.tree
	}
	for _, patch := range adapt.Mark(patches) {
		leaf, box := mesh.Leaves[patch], mesh.Layout.Patches[patch].Box
		if edits[leaf] != nil {
			continue
		}
		var widths geometry.Point
		for axis := range s.axes() {
			if s.mayCut(box, axis) {
				widths[axis] = box.Width(axis) / s.region.Box.Width(axis)
			}
		}
		if mesh.Layout.Patches[patch].Signs == nil {
			patches[patch].Corner = s.corner(leaf)
		}
		mayRaise := s.Width == 0 && leaf.Degree+2 <= s.most
		r, edited := adapt.Refine(patches[patch], widths, mayRaise, max(patches[patch].Largest, math.Sqrt(patches[patch].Square*4))), leaf
		if s.Patches > 0 {
			r = adapt.Refinement{Raise: mayRaise}
		}
		if r.Raise {
			edited = leaf.WithDegree(leaf.Degree + 2)
		}
		edited = s.cut(edited, box, r)
		if !r.Raise && leaf.Degree > s.degree && !edited.Leaf() {
			edited = edited.Edit(func(half *geometry.Tree) *geometry.Tree { return half.WithDegree(max(s.degree, leaf.Degree-2)) })
		}
		edits[leaf] = edited
	}
	return s.tree.Edit(func(leaf *geometry.Tree) *geometry.Tree {
		if edited := edits[leaf]; edited != nil {
			return edited
		}
		return leaf
	})
}

// corner returns the ends of its part of the coarsest tree that a leaf touches, along the axes on which it is at most half as long.
func (s *Solver) corner(leaf *geometry.Tree) (sides geometry.Point) {
	const small = 0.51
	part := s.root.Around(leaf.Box)
	for axis := range s.Problem.Space {
		switch {
		case leaf.Width(axis) > small*part.Width(axis):
		case leaf.Low[axis] == part.Low[axis]:
			sides[axis] = -1
		case leaf.High[axis] == part.High[axis]:
			sides[axis] = 1
		}
	}
	return sides
}

func (s *Solver) mayCut(box geometry.Box, axis int) bool {
	return box.Width(axis) > max(narrowest*max(box.High[axis], -box.Low[axis]), thinnest*s.region.Box.Width(axis))
}

// cut makes a refinement's cuts in a leaf, whose patch has the given box.
func (s *Solver) cut(leaf *geometry.Tree, box geometry.Box, r adapt.Refinement) *geometry.Tree {
	for axis, at := range r.Cuts {
		if at == 0 || !s.mayCut(box, axis) {
			continue
		}
		x := box.Low[axis] + at*box.Width(axis)
		if leaf = leaf.Split(axis, x); at < 0.5 {
			box.High[axis] = x
		} else {
			box.Low[axis] = x
		}
	}
	if r.Levels--; r.Levels <= 0 {
		return leaf
	}
	return leaf.Edit(func(part *geometry.Tree) *geometry.Tree {
		if part.Box != box {
			return part
		}
		return s.cut(part, box, r)
	})
}

const (
	// Two patches may merge if their errors are under the share quiet of what is allowed, and what they end with has a tail
	// under the share merged of it on their union.
	quiet, merged = 0.1, 0.3
	// A factor that could be kept is given up only for the share worthMerging fewer patches.
	worthMerging = 0.4
)

// coarsen merges the patches that the end of a slab no longer needs. lasts reports that the factor could serve the next slab.
func (s *Solver) coarsen(whole *model.Trial, patches []adapt.Patch, lasts bool) error {
	if s.Patches > 0 {
		return nil
	}
	mesh, tree := s.primal.mesh, s.tree
	rms, largest := s.allowed(whole.End, min(whole.End+s.Length, s.Problem.Time.High))
	busy := map[*geometry.Tree]bool{}
	for i, p := range patches {
		if p.Hidden || p.Square*float64(len(patches)) > 1 || p.Largest > quiet {
			busy[mesh.Leaves[i]] = true
		}
	}
	scratch, volume := s.newScratch(), s.volume()
	for {
		parents := map[geometry.Box]bool{}
		candidate := tree.Merge(func(parent *geometry.Tree) bool {
			parents[parent.Box] = !busy[parent.Below] && !busy[parent.Above] && s.root.Around(parent.Box).Leaf()
			return parents[parent.Box]
		})
		if candidate == tree || tree == s.tree && lasts && float64(candidate.Patches()) > (1-worthMerging/2)*float64(len(patches)) {
			break
		}
		in, err := scratch.fit(candidate, parents, whole)
		if err != nil {
			return err
		}
		for i, leaf := range scratch.mesh.Leaves {
			tail := slices.Max(in.tails[i][:]) * min(1, max(0.3, in.decay[i]))
			if !(tail <= merged*largest/3 && tail*math.Sqrt(scratch.modes.Volumes[i]/volume*float64(len(patches))) <= merged*rms) {
				parents[leaf.Box] = false
			}
		}
		next := tree.Merge(func(parent *geometry.Tree) bool {
			busy[parent.Below] = !parents[parent.Box]
			return parents[parent.Box]
		})
		if next == tree {
			break
		}
		tree = next
	}
	if !lasts || float64(tree.Patches()) <= (1-worthMerging)*float64(len(patches)) {
		s.tree = tree
	}
	return nil
}

func (s *Solver) newScratch() *track {
	return &track{Solver: s, mesher: geometry.Mesher{Team: s.Team, Order: func(degree int) int { return degree + 2 }}}
}

// fit returns the spectra of the end of a slab on some leaves of another tree.
func (t *track) fit(tree *geometry.Tree, wanted map[geometry.Box]bool, whole *model.Trial) (*inspection, error) {
	t.mesh = t.mesher.Interiors(tree, func(leaf *geometry.Tree) bool { return wanted[leaf.Box] })
	n := len(t.mesh.Leaves)
	in := &inspection{tails: make([]geometry.Point, n), decay: make([]float64, n), slopes: make([]geometry.Point, n), lean: make([]geometry.Point, n)}
	if n == 0 {
		return in, nil
	}
	patches := model.NewPatches(t.mesh.Layout, t.walls, t.Width, len(t.lift))
	t.modes = model.NewModes(t.mesh, patches, t.Team, t.modes)
	values, err := t.primal.ends.Run(whole, nil, t.interior(whole))
	if err == nil {
		err = t.project(patches, values, []float64{whole.End})
	}
	t.spectra(in, patches, []float64{1})
	return in, err
}

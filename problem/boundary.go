package problem

import (
	"slices"

	"pinn/internal/formula"
	"pinn/sampler"
)

// separateFaces is the most faces of one boundary that are each sampled and searched.
// More than that share their samples.
const separateFaces = 8

// patch is a part of a boundary that is examined as one.
type patch struct {
	region
	boundary int // in Boundaries
	name     string
	key      string
	// residual is the condition with u_n still a variable.
	residual Expr
	// across lists the axis of each face; a cut counts as two faces on every axis.
	across []int
}

func (b *builder) makeBoundaries() error {
	used := map[*condition]bool{b.conditions[everywhere]: true}
	order, faces, err := b.assignFaces(used)
	if err != nil {
		return err
	}
	for _, c := range order {
		b.addFaces(c, faces[c])
	}
	for _, c := range b.cuts {
		used[b.conditionNamed(c.name)] = true
		if err := b.addCut(c); err != nil {
			return err
		}
	}
	for _, name := range b.doc.Keys("boundary") {
		if c := b.conditions[name]; !used[c] {
			return b.doc.Errorf(c.key(), "this applies to no boundary: the cuts remove the face, or other keys cover it; remove the key")
		}
	}
	for _, p := range b.patches {
		if value := b.Boundaries[p.boundary].Value; value.Valid() {
			if err := b.checkFormula(p.key, value, p.region); err != nil {
				return err
			}
			values := b.extentOf(value, p.region)
			b.data = b.data.including(values.low, values.high)
		}
	}
	return nil
}

// assignFaces groups the open faces by condition, and marks the periodic axes.
func (b *builder) assignFaces(used map[*condition]bool) (order []*condition, faces map[*condition][]sampler.Face, err error) {
	faces = map[*condition][]sampler.Face{}
	isOpen := b.openFaces()
	for axis := range b.Space {
		var periodic []*condition
		for _, f := range []sampler.Face{{Axis: axis}, {Axis: axis, High: true}} {
			if !isOpen(f) {
				continue
			}
			c, err := b.conditionOn(f)
			switch {
			case err != nil:
				return nil, nil, err
			case c == nil:
				return nil, nil, b.missingCondition(b.faceName(f))
			case c.periodic():
				periodic = append(periodic, c)
			default:
				if faces[c] = append(faces[c], f); !slices.Contains(order, c) {
					order = append(order, c)
				}
			}
			used[c] = true
		}
		if len(periodic) == 1 {
			return nil, nil, b.doc.Errorf(periodic[0].key(), `only one face of %[1]s is periodic; write %[1]s = "periodic" alone, and let no cut remove either face`, b.Space[axis].Name)
		}
		b.Space[axis].Periodic = len(periodic) > 0
	}
	return order, faces, nil
}

func (b *builder) missingCondition(name string) error {
	return b.doc.Errorf("boundary."+name, `this boundary has no condition; under [boundary], add one such as %s = "%s = 0", or all = "%s = 0" for no flux`,
		name, b.unknown, b.outward)
}

func (b *builder) addFaces(c *condition, faces []sampler.Face) {
	template := b.addBoundary(Boundary{Name: c.name, Faces: faces}, c)
	group, n := 1, faceSamples
	if len(faces) > separateFaces {
		group, n = len(faces), insideSamples
	}
	for some := range slices.Chunk(faces, group) {
		p := template
		if group == 1 {
			p.name, p.region = b.faceName(some[0]), b.faceBox(some[0])
		}
		for _, f := range some {
			p.across = append(p.across, f.Axis)
		}
		b.addPatch(p, b.Domain.Faces(evenly, n, some, nil))
	}
}

func (b *builder) addCut(c cut) error {
	edge, err := b.edgeOf(c)
	if err != nil {
		return err
	}
	on := b.conditionNamed(c.name)
	if on == nil || on.periodic() {
		return b.missingCondition(c.name)
	}
	p := b.addBoundary(Boundary{Name: c.name, Level: c.level}, on)
	for axis := range b.Space {
		p.across = append(p.across, axis, axis)
	}
	b.addPatch(p, edge)
	return nil
}

// addBoundary completes a boundary and returns what its patches share.
func (b *builder) addBoundary(edge Boundary, c *condition) patch {
	residual := b.own(c.residual)
	edge.Condition = residual
	if b.kinds.uses(residual, onOutward) {
		edge.Condition = replace(residual, b.outward, b.outwardSlope())
	}
	if b.kinds.of(residual)&onSolution == onValue && b.kinds.affine(residual, onValue) {
		edge.Value = solveFor(residual, b.U)
	}
	b.Boundaries = append(b.Boundaries, edge)
	return patch{boundary: len(b.Boundaries) - 1, name: edge.Name, key: c.key(), residual: residual}
}

// outwardSlope is u_n in terms of Normal and Gradient.
func (b *builder) outwardSlope() Expr {
	terms := make([]Expr, len(b.Space))
	for i := range terms {
		terms[i] = formula.Mul(b.Normal[i], b.Gradient[i])
	}
	return formula.Add(terms...)
}

func (b *builder) addPatch(p patch, drawn sampler.Points) {
	if drawn.Len() == 0 {
		return
	}
	p.points = b.inTime(drawn)
	for i, v := range b.Normal {
		p.columns[v] = drawn.Normal[i]
	}
	b.patches = append(b.patches, p)
}

// alongNormal returns a patch's condition for a gradient that points along the normal,
// which leaves u and u_n.
func (b *builder) alongNormal(p patch) Expr {
	slopes := map[Expr]Expr{}
	for _, v := range b.kinds.vars(p.residual, onSlope) {
		slopes[v] = formula.Mul(b.Normal[b.slopeAxis(v)], b.outward)
	}
	return p.residual.Substitute(slopes)
}

// atStart returns a patch with u at the start's values, where those are finite, and u_n at a typical size.
func (b *builder) atStart(p patch) region {
	u := p.eval(b.Start)
	for i := range u {
		if !finite(u[i]) {
			u[i] = b.data.middle()
		}
	}
	p.points = p.with(b.U, u...).with(b.outward, b.data.size()/b.Space[p.across[0]].width())
	return p.region
}

// checkConditions checks the conditions that do not simply give a value.
func (b *builder) checkConditions() error {
	for _, p := range b.patches {
		b.Linear = b.Linear && b.kinds.affine(p.residual, onSolution)
		if b.Boundaries[p.boundary].Value.Valid() {
			continue
		}
		c, r := b.alongNormal(p), b.atStart(p)
		if err := b.checkFormula(p.key, c, r); err != nil {
			return err
		}
		r.columns[b.U] = []float64{b.data.high + b.data.size()} // clear of the double root of u^2 = 0
		byValue, bySlope := r.eval(c.Diff(b.U)), r.eval(c.Diff(b.outward))
		onlyAlong := b.kinds.uses(p.residual, onSlope) && largest(bySlope) == 0
		for i := range bySlope {
			if onlyAlong || bySlope[i] == 0 && byValue[i] == 0 {
				return b.doc.Errorf(p.key, "ill-posed: on %s this fixes neither %s nor its derivative across the boundary; write it with %s, the outward derivative",
					p.name, b.unknown, b.outward)
			}
		}
	}
	return nil
}

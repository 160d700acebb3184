package sampler

import "slices"

// Face is one side of the box.
type Face struct {
	Axis int
	High bool
}

// side returns the face's unit coordinate and its outward normal along its axis.
func (f Face) side() (at, normal float64) {
	if f.High {
		return 1, 1
	}
	return 0, -1
}

// Faces returns n points shared evenly among those of the faces that the cuts leave, with
// outward normals and weight 1. Their other coordinates follow m. The normals are read-only,
// because columns of zeros share storage.
func (d *Domain) Faces(s Source, n int, faces []Face, m Mixture) Points {
	faces = slices.DeleteFunc(slices.Clone(faces), func(f Face) bool { return d.cut != nil && d.face(f) == nil })
	if len(faces) == 0 || n <= 0 {
		return d.points(nil)
	}
	s.random().Shuffle(len(faces), func(i, j int) { faces[i], faces[j] = faces[j], faces[i] })
	var u cloud
	owners := make([]Face, 0, n)
	for _, q := range m.allot(s, n) {
		// Without cuts the faces take runs of one sequence, which is much cheaper when they are many.
		if d.cut == nil {
			u = u.join(d.propose(q.source, 0, q.n, q.density))
		}
		first := len(owners)
		for k := range min(q.n, len(faces)) {
			face, count := faces[(first+k)%len(faces)], (q.n-k-1)/len(faces)+1
			if d.cut != nil {
				drawn, _ := d.face(face).draw(q.source.Split(uint64(k)), count, q.density)
				u = u.join(drawn)
			}
			for range count {
				owners = append(owners, face)
			}
		}
	}
	normals := make(cloud, len(d.frame))
	for i, face := range owners {
		if normals[face.Axis] == nil {
			normals[face.Axis] = make([]float64, n)
		}
		u[face.Axis][i], normals[face.Axis][i] = face.side()
	}
	p := d.points(u)
	p.Normal = normals.padded(n)
	return p
}

// padded gives the missing columns one shared column of n zeros.
func (c cloud) padded(n int) cloud {
	zeros := make([]float64, n)
	for j := range c {
		if c[j] == nil {
			c[j] = zeros
		}
	}
	return c
}

// face returns what the cuts leave of a face, or nil.
func (d *Domain) face(f Face) *shape {
	// Where a curved edge touches a face, rounding leaves a patch about √ε wide.
	const touch = 1e-7
	return d.faces.get(f, func() *shape {
		at := d.Low[f.Axis]
		if f.High {
			at = d.High[f.Axis]
		}
		flat := slices.Clone(d.frame)
		flat[f.Axis] = newAxis(at, at, false)
		s := newShape(flat, d.cut)
		if s != nil && s.cover != nil && s.volume() < touch {
			return nil
		}
		return s
	})
}

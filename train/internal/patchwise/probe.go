package patchwise

import (
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/loss"
	"pinn/model"
	"pinn/sampler"
)

// probes returns the points at which the two are compared: the interior points, which alone have a volume; the corners of
// the whole patches; and the points on boundaries.
func (t *track) probes() model.Points {
	points := loss.SitePoints(&t.mesh.Interior)[0]
	for axis, column := range points.Columns {
		points.Columns[axis] = slices.Clip(column)
	}
	for i, patch := range t.mesh.Layout.Patches {
		for corner := 0; patch.Signs == nil && corner < 1<<t.axes(); corner++ {
			for axis, r := range t.mesh.Layout.Ranges(patch.Box) {
				points.Columns[axis] = append(points.Columns[axis], [2]float64{r.Low, r.High}[corner>>axis&1])
			}
			points.Patch = append(points.Patch, i)
		}
	}
	for _, s := range t.mesh.Boundaries {
		for _, site := range s.Sites {
			for p := site.From; t.mesh.Layout.Patches[site.Patch].Signs != nil && p < site.To; p++ {
				for axis, column := range s.X {
					points.Columns[axis] = append(points.Columns[axis], column[p])
				}
				points.Patch = append(points.Patch, site.Patch)
			}
		}
	}
	return points
}

// missedValues returns by how much each unknown misses its given values at those of some points that lie on a face of the
// box. No row is at a corner of a patch, where the data may have a cusp, nor between the stages, where a pulse may
// reach no point inside.
func (s *Solver) missedValues(whole *model.Trial, nodes []float64, points model.Points, exempt []float64, u [][]float64) ([]float64, error) {
	missed, box := make([]float64, len(s.lift)), s.region.Box
	for _, b := range s.Problem.Boundaries {
		for _, c := range b.Conditions {
			if !c.Value.Valid() || len(c.Value.Vars()) == 0 || slices.ContainsFunc(c.Value.Switches(), func(at formula.Switch) bool { return at.Jump }) {
				continue
			}
			x, times, got := make([][]float64, s.axes()), []float64(nil), []float64(nil)
			for p := range points.Patch {
				lies := func(f sampler.Face) bool {
					return points.Columns[f.Axis][p] == map[bool]float64{false: box.Low[f.Axis], true: box.High[f.Axis]}[f.High]
				}
				for level := 0; p >= len(s.primal.mesh.Interior.Weight) && level < len(nodes) && (exempt == nil || exempt[p] == 0) && slices.ContainsFunc(b.Faces, lies); level++ {
					for axis := range x {
						x[axis] = append(x[axis], points.Columns[axis][p])
					}
					times, got = append(times, whole.Begin+nodes[level]*whole.Length()), append(got, u[c.Of*len(nodes)+level][p])
				}
			}
			given, err := s.Problem.Evaluate([]model.Expr{c.Value}, x, times)
			if err != nil {
				return nil, err
			}
			for i, v := range got {
				if gap := math.Abs(v - given[0][i]); gap < math.Inf(1) { // an infinite value is exempt
					missed[c.Of] = max(missed[c.Of], between*gap)
				}
			}
		}
	}
	return missed, nil
}

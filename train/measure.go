package train

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
	"pinn/solution"
	"pinn/train/internal/pass"
)

// measure is an answer's errors.
type measure struct {
	// figures has those of each unknown, and scales and ranges what its errors are divided by.
	figures        []pass.Figures
	scales, ranges []float64
	// each has the RMS error of each of the user's unknowns. rms and largest are the worst of those unknowns.
	each         []float64
	rms, largest float64
	// byOutputs is the tolerance times the worst excess of the outputs. err is why they could not be worked out.
	outputs   []judgedOutput
	byOutputs float64
	err       error
}

// excess returns by what factor the errors pass a tolerance.
func (m measure) excess(tolerance float64) float64 {
	return max(m.rms, m.largest/largestShare, m.byOutputs) / tolerance
}

// relative returns an unknown's RMS error over its deviation.
func (m measure) relative(of int) (rms float64) {
	// The true solution's deviation may be less than this one's by as much as the error.
	const leastPart = 0.2
	f := m.figures[of]
	if f.Error != 0 {
		rms = f.Error / max(m.scales[of]-f.Error, leastPart*m.scales[of])
	}
	// An answer that is far off in one place has been bent everywhere to reach it, and that error is smooth, which the estimate
	// does not expect. So it is no less than the two promises would allow beside the largest error.
	if largest := f.Largest / m.ranges[of]; largest > solution.Trusted {
		return max(rms, largest/largestShare)
	}
	return rms
}

// atLeast returns the measure with no RMS error below the given one.
func (m measure) atLeast(rms float64) measure {
	m.rms, m.each = max(m.rms, rms), slices.Clone(m.each)
	for of := range m.each {
		if !(m.each[of] >= rms) {
			m.each[of] = rms
		}
	}
	return m
}

// measure judges a whole answer. Where solves fail or disagree, or the companion is as starved as the solution, an estimate
// that misses has no meaning. Nor has any, once the rows of a doubtful steady problem will not fall: it is nearly singular.
// Nor has that of a pass which may have dropped an oscillation of the data, or one that its members could not bear out.
func (r *run) measure(pieces []pass.Piece) measure {
	m, meaningful := r.sumUp(pieces), solution.Trusted
	if r.problem.Steady && r.tolerance() > 0 {
		meaningful = r.tolerance()
	}
	starved := slices.ContainsFunc(pieces, func(p pass.Piece) bool { return p.Limit == pass.Patches })
	stuck := r.problem.Steady && r.solver.Quick() && !slices.Contains([]pass.Limit{"", pass.Rounding, pass.Effort}, pieces[0].Limit)
	if r.problem.MayBeSingular && len(r.problem.Parameters) > 0 && m.largest > pass.Heard { // it may have dropped a resonance
		m = m.atLeast(largestShare * m.largest)
	}
	if pieces[0].Deaf || r.unvouched != "" || m.rms > meaningful && (r.Checks.Refuted || r.Failed || starved) || stuck && (r.Checks.Refuted || m.rms > solution.Trusted) {
		return m.atLeast(1)
	}
	return m
}

// measureNew judges a whole answer that has just been made to a goal.
func (r *run) measureNew(pieces []pass.Piece, goal pass.Goal) measure {
	pieces[0].Deaf = goal.RMS > r.audible()
	return r.measure(pieces)
}

// sumUp adds up the estimates of a whole answer's pieces. It remembers the last few.
func (r *run) sumUp(pieces []pass.Piece) (m measure) {
	p := r.problem
	if known, ok := r.measured[pieces[len(pieces)-1].Trial]; ok {
		return known
	}
	naught := cmp.Or(r.tolerance(), solution.Trusted)
	if r.Checks.Refuted { // an unknown that was taken for zero may be the cause
		naught = finest
	}
	for of := range p.Unknowns {
		f := pass.Whole(pieces, of)
		scale, span := pass.Scales(p, of, f, naught)
		m.figures, m.scales, m.ranges = append(m.figures, f), append(m.scales, scale), append(m.ranges, span)
	}
	s := &solution.Solution{Problem: p, Pieces: pass.Functions(pieces)}
	r.againstMembers(s, m.figures)
	for of := range p.Named() {
		largest := m.figures[of].Largest / m.ranges[of]
		if m.each = append(m.each, m.relative(of)); r.members != nil { // most of the error may be where no point lies
			m.each[of] = max(m.each[of], largest/largestShare)
		}
		m.rms, m.largest = max(m.rms, m.each[of]), max(m.largest, largest)
	}
	if math.IsNaN(m.rms + m.largest) {
		m = m.atLeast(math.Inf(1))
		m.rms, m.largest = math.Inf(1), math.Inf(1)
	}
	for i := 0; i < len(p.Outputs) && m.err == nil && !r.fieldOnly; i++ {
		var o judgedOutput
		o, m.err = r.judgeOutput(s, p.Outputs[i], m.rms < math.Inf(1))
		m.outputs, m.byOutputs = append(m.outputs, o), max(m.byOutputs, o.excess*r.tolerance())
	}
	maps.DeleteFunc(r.measured, func(last *model.Trial, _ measure) bool { return r.best == nil || last != r.best[len(r.best)-1].Trial })
	r.measured[pieces[len(pieces)-1].Trial] = m
	return m
}

// Output is a number that was asked for. Its value is null for a level that is never reached.
type Output struct {
	Value         Figure `json:"value"`
	ErrorEstimate Figure `json:"error_estimate"`
}

// judgedOutput is an output with its worst error over a family, what is allowed there, and their ratio.
type judgedOutput struct {
	Output
	worst, allowed, excess float64
}

// familyPoints is about how many members of a family an output is judged at, beside the middle one.
const familyPoints = 16

// judgedMembers returns the parameters' values at the middle and, if an output leaves any open, at corners, where a
// polynomial is furthest off, and in between.
func judgedMembers(p *problem.Problem, o problem.Output) [][]float64 {
	all, open := make([][]float64, 1+familyPoints), false
	for axis, spread := range (sampler.Source{}).Unit(len(p.Parameters), familyPoints) {
		_, fixed := o.At[len(p.Space)+axis]
		open = open || !fixed
		for member, fraction := range append([]float64{0.5}, spread...) {
			all[member] = append(all[member], p.Parameters[axis].Along(fraction))
		}
	}
	if !open {
		return all[:1]
	}
	copy(all[1:], corners(p.Parameters, familyPoints/2, 0))
	return all
}

func (r *run) judgeOutput(s *solution.Solution, o problem.Output, known bool) (j judgedOutput, err error) {
	if !known {
		return judgedOutput{Output{Figure(math.NaN()), Figure(math.Inf(1))}, math.Inf(1), 0, 0}, nil
	}
	for member, parameters := range judgedMembers(r.problem, o) {
		g, err := s.Gauge(o, parameters, r.options.Threads)
		if err != nil {
			return j, err
		}
		reading, err := g.Final()
		allowed, failure := g.Allowed(cmp.Or(r.tolerance(), solution.Trusted))
		if g.Close(); cmp.Or(err, failure) != nil {
			return j, cmp.Or(err, failure)
		}
		if math.IsNaN(reading.Error) || math.IsInf(reading.Value, 0) || math.IsNaN(reading.Value) && o.Reaches == nil {
			reading.Error = math.Inf(1)
		}
		if member == 0 {
			j.Output = Output{Figure(reading.Value), Figure(reading.Error)}
		}
		if excess := min(reading.Error/allowed, math.MaxFloat32); excess >= j.excess {
			j.worst, j.allowed, j.excess = reading.Error, allowed, excess
		}
	}
	return j, nil
}

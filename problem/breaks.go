package problem

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"pinn/internal/formula"
)

const (
	// rootWork limits the evaluations spent on the times at which formulas switch. Each
	// takes about fifty, unless its level is linear in t.
	rootWork = 2_000_000
	// plainLevel is the number of operations up to which an evaluation counts as one.
	plainLevel = 16
	// Intervals whose ends have the same sign may hide a pulse, or be interval arithmetic's
	// false alarm. Each cell halves probeWork of them, and probesPerRoot more for each root found.
	probeWork, probesPerRoot = 2000, 64
	// timeCells is the first division of the span.
	timeCells = 16
	// sameTime is the gap, relative to the span, within which two switches are one.
	sameTime = 1e-11
	// A jump keeps over half its size when the gap across it narrows from wideGap to sameTime.
	wideGap = 100 * sameTime
	// jumpSamples is how many samples look for a jump, beside the sources' peaks.
	jumpSamples = 32

	ulp = 0x1p-52
)

// findBreaks finds the times at which the equation or a condition switches.
func (b *builder) findBreaks() error {
	f := rootFinder{span: b.Time, found: map[Expr][]float64{}}
	if err := b.addBreaks(&f, equationKey, b.solved, b.state); err != nil {
		return err
	}
	for _, p := range b.patches {
		if err := b.addBreaks(&f, p.key, b.alongNormal(p), b.atStart(p).points); err != nil {
			return err
		}
	}
	b.Breaks = b.distinctTimes(b.Breaks)
	for i, t := range b.Jumps { // each is exactly one of Breaks
		k, exact := slices.BinarySearch(b.Breaks, t)
		if !exact {
			b.Jumps[i] = b.Breaks[max(k-1, 0)]
		}
	}
	b.Jumps = b.distinctTimes(b.Jumps)
	return nil
}

// gap returns a share of the span, but no less than float64 resolves there.
func (b *builder) gap(share float64) float64 {
	return share * max(b.Time.width(), 4*ulp/sameTime*max(-b.Time.Low, b.Time.High))
}

func (b *builder) distinctTimes(times []float64) (kept []float64) {
	slices.Sort(times)
	last, gap := b.Time.Low, b.gap(sameTime)
	for _, t := range times {
		if t > last+gap && t < b.Time.High-gap {
			kept, last = append(kept, t), t
		}
	}
	return kept
}

func (b *builder) addBreaks(f *rootFinder, key string, e Expr, at points) error {
	if !b.kinds.uses(e, onTime) {
		return nil
	}
	var suspects []float64
	for _, s := range b.kinds.switches(e) {
		if b.kinds.of(s.Level)&^onStep != onTime {
			continue
		}
		roots := f.switchTimes(s)
		if f.work > rootWork {
			return b.doc.Errorf(key, "this switches too often to follow, some tens of thousands of times or more; shorten the span or smooth the formula")
		}
		if b.Breaks = append(b.Breaks, roots...); s.Jump {
			suspects = append(suspects, roots...)
		}
	}
	suspects = b.distinctTimes(suspects)
	if len(suspects) == 0 {
		return nil
	}
	b.Jumps = append(b.Jumps, b.jumpsAmong(suspects, e, at.first(jumpSamples))...)
	for _, top := range b.peaks {
		there := at.first(1)
		for _, a := range b.inputs {
			there.columns[a.Var] = top.columns[a.Var]
		}
		b.Jumps = append(b.Jumps, b.jumpsAmong(suspects, e, there)...)
	}
	return nil
}

// jumpsAmong returns the times at which e is discontinuous at any of the points.
func (b *builder) jumpsAmong(times []float64, e Expr, at points) (jumps []float64) {
	eval := at.evaluator(e.Vars(), e)
	value := func(t float64) []float64 {
		at.columns[b.Time.Var] = []float64{t}
		return slices.Clone(eval()[0])
	}
	near, far := b.gap(sameTime), b.gap(wideGap)
	for _, t := range times {
		before, after, earlier, later := value(t-near), value(t+near), value(t-far), value(t+far)
		for i := range before {
			if step := math.Abs(after[i] - before[i]); step > math.Abs(later[i]-earlier[i])/2 && step > rounding*math.Abs(after[i]) &&
				step > math.Abs(later[i]-after[i]) {
				jumps = append(jumps, t)
				break
			}
		}
	}
	return jumps
}

// rootFinder finds where formulas of time change sign.
type rootFinder struct {
	span  Axis
	found map[Expr][]float64
	work  int
}

func (f *rootFinder) switchTimes(s formula.Switch) (times []float64) {
	knots := s.Knots
	if len(knots) == 0 {
		knots = []float64{0}
	}
	if slope, ok := s.Level.Diff(f.span.Var).Number(); ok && len(s.Level.Switches()) == 0 {
		atZero := s.Level.At(map[Expr]float64{f.span.Var: 0})
		for _, knot := range knots {
			times = append(times, (knot-atZero)/slope)
		}
		return times
	}
	for _, knot := range knots {
		if level := formula.Sub(s.Level, formula.Num(knot)); f.work <= rootWork {
			if _, ok := f.found[level]; !ok {
				f.found[level] = f.roots(level)
			}
			times = append(times, f.found[level]...)
		}
	}
	return times
}

// roots halves the span wherever the sign changes, or interval arithmetic says that it may.
func (f *rootFinder) roots(level Expr) (roots []float64) {
	m, cost := compile([]Expr{f.span.Var}, []Expr{level}), 1+level.Size()/plainLevel
	in, out, lower, upper := singles(1), singles(1), []float64{0}, []float64{0}
	sign := func(t float64) int {
		in[0][0] = t
		m.Eval(in, out)
		f.work += cost
		return cmp.Compare(out[0][0], 0)
	}
	wasted, before := 0, 0 // in the current cell, and the roots before it
	var visit func(a, b float64, atA, atB int)
	visit = func(a, b float64, atA, atB int) {
		middle := a/2 + b/2
		if middle <= a || middle >= b || b-a < ulp*f.span.width() {
			if atA != atB {
				roots = append(roots, shortest(a, b))
			}
			return
		}
		if atA == atB {
			m.Bounds([]float64{a}, []float64{b}, lower, upper)
			if lower[0] >= 0 && atA > 0 || upper[0] <= 0 && atA < 0 || lower[0] == upper[0] || b-a < sameTime*f.span.width() {
				return
			}
			if wasted++; wasted > probeWork+probesPerRoot*(len(roots)-before) {
				return
			}
		}
		if atMiddle := sign(middle); f.work <= rootWork {
			visit(a, middle, atA, atMiddle)
			visit(middle, b, atMiddle, atB)
		}
	}
	for cell := range timeCells {
		a, b := f.span.Low+f.span.width()*float64(cell)/timeCells, f.span.Low+f.span.width()*float64(cell+1)/timeCells
		wasted, before = 0, len(roots)
		visit(a, b, sign(a), sign(b))
	}
	return roots
}

// shortest returns a time at most a few roundings from a and b, with few digits if there is one.
func shortest(a, b float64) float64 {
	const digits = 14
	short, err := strconv.ParseFloat(strconv.FormatFloat(b, 'g', digits, 64), 64)
	if err != nil || math.Abs(short-b) > 4*(b-a) {
		return b
	}
	return short
}

package problem

import (
	"cmp"
	"math"
	"slices"

	"pinn/internal/formula"
)

const (
	// wallDepth is the depth, relative to the width L, over which a held face drains the domain:
	// with 1/5, two faces give 10κ/L², close to the slowest mode's π²κ/L².
	wallDepth = 0.2
	// spreading is 16·ln 2: a Gaussian of full width w at half height has w² + spreading·κt after a time t.
	spreading = 16 * math.Ln2
	// sheet is the thickness, relative to the domain, of the source that stands for a boundary flux.
	sheet = 1e-9
	// octaves of time, down from the span, in the integral over a source's history.
	octaves = 60
	// newtonSteps lets radiation's u⁴ come back from a first step far too long.
	newtonSteps     = 100
	newtonTolerance = 1e-6
	// reactionSteps resolves growth by up to e^reactionSteps over the span.
	reactionSteps = 32
	// broadQuantile leaves out sources that cover under a tenth of the domain, which diffusion flattens.
	broadQuantile = 0.9
)

// walls lumps the boundaries into a relaxation of u toward level, at a rate in 1/time.
type walls struct{ rate, level float64 }

// flow is what a condition on the derivative does, with u at its start.
type flow struct {
	outward  extent // of u_n
	feedback bool   // the inflow grows with u
}

// reach estimates the range of the solution, to within a small factor.
func (b *builder) reach() extent {
	w := b.walls()
	reached := b.data
	b.flows = slices.Repeat([]flow{{outward: noExtent}}, len(b.Boundaries))
	for _, p := range b.patches {
		if !b.Boundaries[p.boundary].Value.Valid() {
			reached = reached.including(b.surfaceValues(p, w)...)
		}
	}
	source := without(b.solved, b.kinds.vars(b.solved, onSlope|onCurvature)...)
	if source.IsZero() {
		return reached
	}
	reached = reached.including(b.reacted(source, w)...)
	if b.kinds.uses(source, onInputs) {
		reached = reached.including(b.atSourcePeak(source, w))
	}
	return reached
}

// linearised returns a patch's condition and its derivatives by u and u_n, at the start's u and no flux.
func (b *builder) linearised(p patch) (at points, eval func() [][]float64) {
	c := b.alongNormal(p)
	at = b.atStart(p).with(b.outward, 0)
	return at, at.evaluator(at.vars(), c, c.Diff(b.U), c.Diff(b.outward))
}

func (b *builder) walls() (w walls) {
	for _, p := range b.patches {
		at, eval := b.linearised(p)
		c := eval()
		// The condition holds u at level through a layer of this thickness: 0 for a value, ∞ for a flux.
		var lengths []float64
		levels := noExtent
		for i, u := range at.columns[b.U] {
			lengths, levels = append(lengths, c[2][i]/c[1][i]), levels.including(u-c[0][i]/c[1][i])
		}
		if levels == noExtent {
			continue
		}
		length := quantile(lengths, 0.5)
		for _, axis := range p.across {
			width := b.Space[axis].width()
			rate := b.Scales.Diffusivity[axis] / (width * (wallDepth*width + length))
			w.rate, w.level = w.rate+rate, w.level+rate*levels.middle()
		}
	}
	if w.rate > 0 {
		w.level /= w.rate
	}
	return w
}

// exposure is the change of u at the centre of a source of unit strength with the given widths:
// the time for which it acts, discounted as diffusion widens it and as u decays.
func (b *builder) exposure(widths map[Expr]float64, decay float64) (total float64) {
	duration := b.Time.width()
	if w, ok := widths[b.Time.Var]; ok {
		duration = min(duration, w)
	}
	var narrow []int
	for v := range widths {
		if axis := b.position[v]; axis < len(b.Space) {
			narrow = append(narrow, axis)
		}
	}
	slices.Sort(narrow)
	for k := range octaves {
		age := math.Ldexp(duration, -k) / math.Sqrt2 // the middle of an octave, which is age·ln 2 long
		share := age * math.Ln2 * math.Exp(-decay*age)
		for _, axis := range narrow {
			w := widths[b.Space[axis].Var]
			share *= max(w/b.Space[axis].width(), 1/math.Sqrt(1+spreading*b.Scales.Diffusivity[axis]*age/(w*w)))
		}
		total += share
	}
	return total
}

// surfaceValues estimates u on a patch from its condition, with u_n = (u − start)/depth.
func (b *builder) surfaceValues(p patch, w walls) []float64 {
	forcing := b.alongNormal(p).Substitute(map[Expr]Expr{b.U: b.Start, b.outward: zero})
	axis, widths := p.across[0], map[Expr]float64{}
	var strongest points
	if b.kinds.uses(forcing, onInputs) && p.low != nil {
		normal := map[Expr]Expr{}
		for _, v := range b.Normal {
			normal[v] = formula.Num(p.value(v, 0))
		}
		if top := b.peakOf(abs(forcing.Substitute(normal)), p.region, 0); top.value > 0 {
			strongest, widths = top.at, top.widths
			b.peaks = append(b.peaks, top.at)
		}
	}
	a := b.Space[axis]
	widths[a.Var] = sheet * a.width()
	// The boundary reflects the half of the sheet's output that would leave.
	depth := 2 * b.Scales.Diffusivity[axis] * b.exposure(widths, w.rate) / widths[a.Var]
	if !(depth > 0) {
		depth = a.width()
	}
	values := b.solveSurface(p, depth)
	if p.points = strongest; p.n > 0 {
		values = append(values, b.solveSurface(p, depth)...)
	}
	return values
}

func (b *builder) solveSurface(p patch, depth float64) []float64 {
	at, eval := b.linearised(p)
	u, slope := at.columns[b.U], make([]float64, at.n)
	at.columns[b.outward] = slope
	b.flows[p.boundary].observe(eval())
	for range newtonSteps {
		c, moving := eval(), false
		for i := range u {
			// A condition that feeds back may have no solution, so it takes one step, with magnitudes.
			if c[1][i]*c[2][i] < 0 && slope[i] != 0 {
				continue
			}
			change := -c[0][i] / math.Copysign(math.Abs(c[1][i])+math.Abs(c[2][i])/depth, cmp.Or(c[2][i], c[1][i]))
			u[i], slope[i] = u[i]+change, slope[i]+change/depth
			moving = moving || math.Abs(change) > newtonTolerance*math.Abs(slope[i]*depth)
		}
		if !moving {
			break
		}
	}
	return u
}

// observe takes a condition and its derivatives by u and u_n.
func (f *flow) observe(c [][]float64) {
	for i := range c[0] {
		f.outward = f.outward.including(-c[0][i] / c[2][i])
		f.feedback = f.feedback || c[1][i]*c[2][i] < 0
	}
}

// reacted follows u′ = source − rate·(u − level) at each sample, and returns the extremes.
func (b *builder) reacted(source Expr, w walls) []float64 {
	at := b.inside.first(faceSamples)
	u, now := at.eval(b.Start), []float64{0}
	u[0], u[len(u)-1] = b.startExtent.low, b.startExtent.high // a narrow seed can grow
	at.columns[b.U], at.columns[b.Time.Var] = u, now
	eval := at.evaluator(at.vars(), source, source.Diff(b.U))
	above, below := make([]float64, at.n), make([]float64, at.n)
	h := b.Time.width() / reactionSteps
	for step := range reactionSteps {
		now[0] = b.Time.Low + (float64(step)+0.5)*h
		f := eval()
		for i := range u {
			// Exponential Euler, with growth held to a factor e a step.
			z := (f[1][i] - w.rate) * h
			gain := 1.0
			if z != 0 && finite(z) {
				gain = math.Expm1(min(z, 1)) / z
			}
			u[i] += h * gain * (f[0][i] - w.rate*(u[i]-w.level))
			above[i], below[i] = max(above[i], u[i]-b.data.high), max(below[i], b.data.low-u[i])
			if step == reactionSteps-1 && z > 1 { // a runaway, which diffusion may well prevent
				above[i], below[i] = 0, 0
			}
		}
	}
	q := 1.0
	if b.kinds.uses(source, onSpace) {
		q = broadQuantile
	}
	return []float64{b.data.high + quantile(above, q), b.data.low - quantile(below, q)}
}

// atSourcePeak estimates u where the source is strongest, or returns NaN.
func (b *builder) atSourcePeak(source Expr, w walls) float64 {
	top := b.peakOf(abs(replace(source, b.U, b.Start)), b.inside, 0)
	if top.value == 0 {
		return math.NaN()
	}
	b.peaks = append(b.peaks, top.at)
	u := top.at.eval(b.Start)[0]
	at := top.at.with(b.U, u)
	decay := w.rate + max(0, -at.eval(source.Diff(b.U))[0])
	// The walls take back what the source adds to a start that it merely sustains.
	return u + (at.eval(source)[0]-w.rate*(u-w.level))*b.exposure(top.widths, decay)
}

package problem

import (
	"math"
	"math/cmplx"
	"slices"
	"sort"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/internal/geometry"
)

// An oscillation in the data may be too faint to matter in itself, and yet seed a mode that grows, or drive one at its
// resonance. Unlike a narrow feature it is costly to follow, as it is everywhere, so no quick check comes upon it.

const (
	// An oscillation has at least leastCycles over the domain and the span.
	leastCycles = 4
	// One whose effect is under the share inaudible of the amplitudes cannot be told from rounding.
	inaudible = 1e-11
)

// findFaintest sizes the oscillations in the starts, the sources and the conditions.
func (b *builder) findFaintest() error {
	if b.Faintest = 1; b.Damps || len(b.Domain.Vars) > geometry.MaxAxes {
		return nil
	}
	undamped := func(Expr) float64 { return 1 }
	for _, u := range b.Unknowns {
		if u.Evolves {
			b.listen(formula.Div(u.Start, formula.Num(u.Amplitude)), b.inside.points, undamped)
		}
	}
	// An equation resists short and fast waves more than its size says, by its orders. Higher ones have left auxiliary unknowns.
	inTime, inSpace := 1.0, 2.0
	for _, u := range b.Unknowns[len(b.Named()):] {
		if u.Evolves {
			inTime = 2
		} else {
			inSpace = 4
		}
	}
	for _, e := range b.Equations {
		b.listen(formula.Div(b.flat(e.Rate), formula.Num(e.Size)), b.state, func(phase Expr) float64 {
			resistance := math.Pow(max(1, largest(b.state.eval(abs(phase.Diff(b.Time.Var))))*e.Capacity/e.Size), inTime)
			for _, a := range b.Space {
				resistance = max(resistance, math.Pow(largest(b.state.eval(abs(phase.Diff(a.Var))))*a.width()/math.Pi, inSpace))
			}
			return resistance
		})
	}
	for _, p := range b.parts {
		for _, c := range p.residuals {
			c, size := b.alongNormal(c), zero
			for of, u := range b.Unknowns {
				bySlope := formula.Div(abs(c.Diff(b.outward(of))), formula.Num(b.Space[p.across[0]].width()))
				size = formula.Add(size, formula.Mul(formula.Num(u.Amplitude), formula.Add(abs(c.Diff(u.Value)), bySlope)))
			}
			b.listen(formula.Div(b.flat(c), size), b.atStart(p).points, undamped)
		}
	}
	return nil
}

// listen lowers Faintest to the effect of each oscillation in a formula, which is given as a share of the amplitudes.
func (b *builder) listen(e Expr, at points, resistance func(phase Expr) float64) {
	effects := map[Expr]float64{} // by phase: a sine and its cosine are one oscillation
	e.Walk(func(wave Expr) {
		if op := wave.Op(); op != "sin" && op != "cos" && op != "table" || b.kinds.uses(wave, onSolution) {
			return
		}
		phase, height := wave.Args()[0], 1.0
		if wave.Op() == "table" {
			phase, height = tone(wave, at.eval(phase))
		}
		if phases := at.eval(phase); slices.Max(phases)-slices.Min(phases) > 2*math.Pi*leastCycles {
			swing := formula.Sub(replace(e, wave, one), replace(e, wave, zero))
			effects[phase] = max(effects[phase], height*largest(at.eval(abs(swing)))/resistance(phase))
		}
	})
	for _, effect := range effects {
		if effect > inaudible {
			b.Faintest = min(b.Faintest, effect)
		}
	}
}

// tone returns the phase and the height of the tallest peak in a table's spectrum, over the range of some arguments. A peak
// stands clear of the spectrum on both sides, as noise and kinks do not.
func tone(table Expr, arguments []float64) (phase Expr, height float64) {
	// The window spreads a peak over lobe bins each way, and leaks nothing further.
	const samples, lobe, clearly = 4096, 8, 30
	// A tone has rowsPerCycle, and is over the share rounded of the values. Less is due to the rows and their last digit.
	const rowsPerCycle, rounded = 8, 1e-6
	low, high, v := slices.Min(arguments), slices.Max(arguments), formula.Var("argument")
	at := newPoints(samples).with(v, floats.Span(make([]float64, samples), low, high)...)
	values, weights := at.eval(replace(table, table.Args()[0], v)), window.Gaussian{Sigma: 0.15}.Transform(slices.Repeat([]float64{1}, samples))
	switches, least := table.Switches(), rounded*largest(values)
	knots := switches[len(switches)-1].Knots
	cycles := (sort.SearchFloat64s(knots, high) - sort.SearchFloat64s(knots, low)) / rowsPerCycle
	floats.Mul(values, weights)
	floats.Scale(2/floats.Sum(weights), values)
	var sizes []float64
	for _, c := range fourier.NewFFT(samples).Coefficients(nil, values) {
		sizes = append(sizes, cmplx.Abs(c))
	}
	phase = zero
	for k := lobe; k < min(cycles, len(sizes)-2*lobe); k++ {
		if sizes[k] > max(height, least) && sizes[k] > clearly*max(sizes[k-lobe], slices.Max(sizes[k+lobe:k+2*lobe])) {
			phase, height = formula.Mul(formula.Num(2*math.Pi*float64(k)/(high-low)), table.Args()[0]), sizes[k]
		}
	}
	return phase, height
}

package survey

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
	"pinn/tableau"
)

const (
	// PaceStages is the number of nodes of the polynomial that must follow the data through an interval.
	PaceStages = 12
	// The data are looked at in paceTimes times and pacePoints places, and where they are largest.
	paceTimes, pacePoints = 1024, 6
	// maxIntervals bounds the halving, which data that jump at moving times would never end.
	maxIntervals = 1 << 12
)

// Pace cuts the span into intervals in each of which a polynomial follows the equation's and the
// boundaries' dependence on time, and returns their ends. A slab no longer than those it overlaps cannot
// step over a pulse.
func (v *Survey) Pace(accuracy float64) []float64 {
	p := v.problem
	ends := slices.Concat([]float64{p.Time.Low}, p.Breaks, []float64{p.Time.High})
	signals, scan := findSignals(p, v)
	if len(signals) == 0 {
		return ends
	}
	rule := tableau.Gauss(PaceStages)
	basis, weights := tableau.NewBasis(rule.C), make([]float64, PaceStages)
	follows := func(begin, end float64) bool {
		lo, _ := slices.BinarySearch(scan, math.Nextafter(begin, end))
		hi, _ := slices.BinarySearch(scan, end)
		var times []float64
		for _, c := range slices.Concat(rule.C, tableau.Gauss(PaceStages/2+1).C) {
			times = append(times, begin+c*(end-begin))
		}
		times = append(times, scan[lo:hi]...)
		for _, signal := range signals {
			series := signal.at(times)
			for k, t := range times[PaceStages:] {
				basis.At((t-begin)/(end-begin), weights, nil)
				for _, values := range series {
					if math.Abs(floats.Dot(weights, values[:PaceStages])-values[PaceStages+k]) > accuracy*max(signal.size, largest(values[:PaceStages])) {
						return false
					}
				}
			}
		}
		return true
	}
	shortest := (p.Time.High - p.Time.Low) * 0x1p-24
	for i := 1; i < len(ends) && len(ends) < len(p.Breaks)+maxIntervals; {
		if begin, end := ends[i-1], ends[i]; end-begin > shortest && !follows(begin, end) {
			ends = slices.Insert(ends, i, (begin+end)/2)
		} else {
			i++
		}
	}
	return ends
}

// signal is a formula that depends on time, at a few places.
type signal struct {
	machine *formula.Machine
	places  [][]float64
	size    float64
}

// at returns a series for each place.
func (s signal) at(times []float64) [][]float64 {
	n := len(s.places[0])
	tiled, values := make([]float64, n*len(times)), make([]float64, n*len(times))
	for i := range tiled {
		tiled[i] = times[i/n]
	}
	s.machine.Eval(append(slices.Clip(s.places), tiled), [][]float64{values})
	series := make([][]float64, n)
	for i, value := range values {
		series[i%n] = append(series[i%n], value)
	}
	return series
}

// findSignals returns the data that vary smoothly with time, and the times at which to look at them.
func findSignals(p *problem.Problem, v *Survey) (signals []signal, scan []float64) {
	typical := flatAt(p, p.Scales.Offset+p.Scales.Amplitude/2)
	for i, axis := range p.Space {
		typical[p.Normal[i]], typical[p.Gradient[i]] = formula.Num(1), formula.Num(p.Scales.Amplitude/(axis.High-axis.Low))
	}
	scan = floats.Span(make([]float64, paceTimes+1), p.Time.Low, p.Time.High)[1:paceTimes]
	add := func(e model.Expr, places [][]float64) {
		moving := func(s formula.Switch) bool { return s.Level.Uses(p.Time.Var) && s.Level.Uses(p.Domain.Vars...) }
		if e = e.Substitute(typical); !e.Uses(p.Time.Var) || len(places[0]) == 0 || slices.ContainsFunc(e.Switches(), moving) {
			return
		}
		if program, err := formula.Compile(append(slices.Clone(p.Domain.Vars), p.Time.Var), []model.Expr{e}); err == nil {
			signals, scan = append(signals, signal{machine: program.Machine(), places: places}), append(scan, pulses(p, e)...)
		}
	}
	heights := slices.Clone(v.spots)
	for _, bump := range v.bumps {
		heights = append(heights, formula.Neg(bump))
	}
	var peaks [][]float64
	for _, height := range heights {
		for _, t := range looks(p, height) {
			centre, _ := p.Domain.Peak(At(p, height, t))
			peaks = append(peaks, centre)
		}
	}
	with := func(places [][]float64, fixed map[model.Expr]model.Expr) [][]float64 {
		for _, peak := range peaks {
			for i, x := range peak {
				if end, ok := fixed[p.Domain.Vars[i]]; ok {
					x, _ = end.Number()
				}
				places[i] = append(slices.Clip(places[i]), x)
			}
		}
		return places
	}
	add(p.Rate, with(p.Domain.Interior(sampler.Source{}, pacePoints, nil).X, nil))
	for _, b := range p.Boundaries {
		if b.Level.Valid() {
			add(b.Condition, p.Domain.Surface(sampler.Source{}, pacePoints, b.Level, nil).X)
		} else if len(b.Faces) > 0 {
			add(b.Condition, with(p.Domain.Faces(sampler.Source{}, pacePoints, b.Faces, nil).X, onFace(p, b.Faces[0])))
		}
	}
	slices.Sort(scan)
	for i, s := range signals {
		for _, series := range s.at(scan) {
			signals[i].size = max(signals[i].size, floats.Norm(series, math.Inf(1)))
		}
	}
	return signals, scan
}

// pulses returns the times at which the exponentials of time alone in e peak, however briefly.
func pulses(p *problem.Problem, e model.Expr) (times []float64) {
	span, err := sampler.New(sampler.Region{Low: []float64{p.Time.Low}, High: []float64{p.Time.High}, Vars: []model.Expr{p.Time.Var}})
	if err != nil {
		return nil
	}
	centre := middleOf(p)
	e.Walk(func(part model.Expr) {
		var height model.Expr
		switch args := part.Args(); part.Op() {
		case "exp":
			height = args[0]
		case "tanh", "erf", "erfc", "atan", "cosh", "/":
			height = formula.Neg(formula.Pow(args[len(args)-1], formula.Num(2)))
		}
		if height.Valid() && height.Uses(p.Time.Var) && len(times) < maxSheets {
			t, _ := span.Peak(height.Substitute(centre))
			times = append(times, t...)
		}
	})
	return times
}

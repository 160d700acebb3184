package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// linear is the model's tangent at one point, with the noise of each sensor and the smoothing of each function that the
// measurements call for there.
type linear struct {
	Search
	now       *Prediction
	values    []float64
	residuals []float64
	columns   *mat.Dense
	// accuracy is what was asked of the prediction, and blur the relative error of the columns.
	accuracy, blur float64
	// differenced reports, by constant, a column that comes from real solves.
	differenced []bool

	noise, smoothing []float64
	// roughness has each function's penalty, as a matrix on all the constants.
	roughness []*mat.SymDense

	// weighted is the columns over the noise, and covariance the inverse of the objective's curvature, as far as it has one.
	// hidden is how far each constant lies in the directions in which it has none.
	weighted   *mat.Dense
	covariance *mat.SymDense
	hidden     []float64
	// band is the covariance that is reported.
	band *mat.SymDense
	// blurred reports that one of those is hidden only by the errors of the columns, and not by the noise.
	blurred bool
	// step is Gauss-Newton's, and change its length in standard errors.
	step   []float64
	change float64
	// inverse is the covariance without the constants that press on a bound.
	inverse *mat.SymDense
}

const (
	// The errors of the columns hide a combination of constants whose singular value is under twice the model's accuracy,
	// within these limits.
	leastSingular, mostSingular = 1e-6, 2e-3
	// A sensitivity is not believed if a change by the constant's size would do under faint times the model's error.
	faint = 1e-2
	// A sensor's own readings give its noise if there are ownReadings of them. Otherwise it shares that of those alike.
	ownReadings = 20
	// The noise and the smoothing are found in so many rounds.
	evidenceRounds = 25
	// The tangent is taken to be off by the share bent of what a function's step does.
	bent = 0.2
	// The likeliest smoothing suits a function on average, and flattens it by more than its covariance allows where it bends
	// most. So the answer has only a share of it, and the band is that of a smaller share.
	answerSmoothing, bandSmoothing = 0.5, 0.125
	// However rough a function may be, its coefficients are taken to be within loose, or vast if it has no bounds.
	loose, vast = 3.0, 1e6
)

// linearise takes the model's own sensitivities, if it has them and they are not in doubt. That a constant has no effect is
// believed only of real solves: its term may vanish here, and leave the solution nothing to resolve.
func (s Search) linearise(at *State, now *Prediction, doubted bool) (l *linear, err error) {
	l = &linear{Search: s, now: now, values: at.Values, residuals: s.residuals(now), accuracy: at.Accuracy, differenced: make([]bool, len(at.Values))}
	if doubted = doubted || now.Sensitivities == nil; doubted {
		l.columns = mat.NewDense(len(now.Values), len(at.Values), nil)
	} else if l.columns, err = now.Sensitivities(); err != nil {
		return nil, err
	}
	for i, v := range at.Values {
		l.differenced[i] = doubted || i < len(s.Named()) && !(mat.Norm(l.columns.ColView(i), 2)*s.size(i, v) > faint*now.blurring())
	}
	if l.blur, err = s.differences(at, now, l.columns, func(i int) bool { return l.differenced[i] }); err != nil {
		return nil, err
	}
	for _, f := range s.Functions {
		l.roughness, l.smoothing = append(l.roughness, roughness(f, len(at.Values))), append(l.smoothing, 1)
	}
	l.noise, l.step = make([]float64, len(s.Sensors)), make([]float64, len(at.Values))
	l.findNoise(float64(len(s.Named())))
	for round := 0; round < evidenceRounds && (round < 3 || s.Functions != nil); round++ {
		l.solve()
		l.findNoise(l.findSmoothing())
	}
	floats.Scale(bandSmoothing, l.smoothing)
	l.solve()
	l.band = l.covariance
	floats.Scale(answerSmoothing/bandSmoothing, l.smoothing)
	l.solve()
	return l, nil
}

// penalty returns the matrix P of the objective's term cᵀ·P·c.
func (l *linear) penalty() *mat.SymDense {
	p := mat.NewSymDense(len(l.values), nil)
	for k, f := range l.Functions {
		var scaled mat.SymDense
		scaled.ScaleSym(l.smoothing[k], l.roughness[k])
		p.AddSym(p, &scaled)
		for i := f.First; i < f.First+len(f.Orders); i++ {
			p.SetSym(i, i, p.At(i, i)+math.Pow(map[bool]float64{true: loose, false: vast}[f.Bounded], -2))
		}
	}
	return p
}

// weigh divides numbers, one for each reading, by the noise.
func (l *linear) weigh(readings []float64) *mat.VecDense {
	weighted := slices.Clone(readings)
	for i, s := range l.Sensors {
		floats.Scale(1/l.noise[i], weighted[s.From:s.To])
	}
	return mat.NewVecDense(len(weighted), weighted)
}

// objective is what the search minimises: the squared residuals over the noise, and the penalty.
func (l *linear) objective(values, residuals []float64) float64 {
	r, c := l.weigh(residuals), mat.NewVecDense(len(values), values)
	return mat.Dot(r, r) + mat.Inner(c, l.penalty(), c)
}

// solve finds the covariance and the step, which holds the constants that press on a bound.
func (l *linear) solve() {
	n := len(l.values)
	l.weighted = mat.DenseCopyOf(l.columns)
	for i, s := range l.Sensors {
		rows := l.weighted.Slice(s.From, s.To, 0, n).(*mat.Dense)
		rows.Scale(1/l.noise[i], rows)
	}
	var curvature mat.SymDense
	var slope, pull, step mat.VecDense
	curvature.SymOuterK(1, l.weighted.T())
	curvature.AddSym(&curvature, l.penalty())
	slope.MulVec(l.weighted.T(), l.weigh(l.residuals))
	pull.MulVec(l.penalty(), mat.NewVecDense(n, l.values))
	slope.AddVec(&slope, &pull)
	l.blurred = false
	l.covariance, l.hidden = l.invert(&curvature, func(int) bool { return false })
	held := func(i int) bool {
		return l.values[i] <= l.Constants[i].Min && slope.AtVec(i) > 0 || l.values[i] >= l.Constants[i].Max && slope.AtVec(i) < 0
	}
	l.inverse = l.covariance
	for i := range l.Named() {
		if held(i) {
			l.inverse, _ = l.invert(&curvature, held)
			break
		}
	}
	step.MulVec(l.inverse, &slope)
	step.ScaleVec(-1, &step)
	l.step, l.change = step.RawVector().Data, math.Sqrt(math.Abs(mat.Dot(&step, &slope)))
}

// invert returns the pseudo-inverse of the curvature without some constants, and how far each lies in its null space.
func (l *linear) invert(curvature *mat.SymDense, without func(int) bool) (inverse *mat.SymDense, hidden []float64) {
	n := len(l.values)
	scales, scaled := make([]float64, n), mat.NewSymDense(n, nil)
	for i := range scales {
		if length := math.Sqrt(curvature.At(i, i)); !without(i) && length > 0 {
			scales[i] = 1 / length
		}
		for j := range i + 1 {
			scaled.SetSym(i, j, curvature.At(i, j)*scales[i]*scales[j])
		}
	}
	inverse, hidden = mat.NewSymDense(n, nil), make([]float64, n)
	var eigen mat.EigenSym
	var vectors mat.Dense
	if math.IsNaN(mat.Sum(scaled)) || !eigen.Factorize(scaled, true) {
		floats.AddConst(1, hidden)
		return inverse, hidden
	}
	eigen.VectorsTo(&vectors)
	for k, value := range eigen.Values(nil) {
		// The penalty holds a function's coefficients, however little the readings say of them.
		const rounding = 1e-14
		direction, least := mat.Col(nil, k, &vectors), max(min(2*l.accuracy, mostSingular), leastSingular, l.blur)
		named := floats.Dot(direction[:len(l.Named())], direction[:len(l.Named())])
		if value > max(rounding, least*least*named*named) {
			inverse.SymRankOne(inverse, 1/value, mat.NewVecDense(n, floats.MulTo(direction, direction, scales)))
			continue
		}
		seen := value > leastSingular*leastSingular
		for i := range l.Named() {
			seen = seen && math.Abs(direction[i])*scales[i] < reach*math.Sqrt(value)*l.size(i, l.values[i])
		}
		l.blurred = l.blurred || seen
		floats.Add(hidden, floats.MulTo(direction, direction, direction))
	}
	return inverse, hidden
}

// findSmoothing moves each function's smoothing toward that which makes the measurements most likely, by MacKay's rule, and
// returns how many parameters they determine.
func (l *linear) findSmoothing() (determined float64) {
	const least, most = 1e-8, 1e12
	next := mat.NewVecDense(len(l.values), floats.AddTo(make([]float64, len(l.values)), l.values, l.step))
	var product mat.Dense
	product.Mul(l.covariance, l.penalty())
	determined = float64(len(l.values)) - product.Trace() - floats.Sum(l.hidden)
	for k, f := range l.Functions {
		product.Mul(l.covariance, l.roughness[k])
		free := float64(len(f.Orders)-len(f.Of)-1) - l.smoothing[k]*product.Trace()
		if ratio := max(free, 1e-3) / mat.Inner(next, l.roughness[k], next); ratio > 0 {
			l.smoothing[k] = min(max(ratio, least), most)
		}
	}
	return determined
}

// findNoise takes each sensor's noise, where that is not given, from what the step leaves of its residuals. None is less than
// the model's own error, nor than the tangent's in a function's step: a long one would give it every wiggle.
func (l *linear) findNoise(determined float64) {
	r := l.left()
	for i, s := range l.Sensors {
		var squares, errors, count float64
		for _, other := range l.Sensors {
			if other.From == s.From || s.To-s.From < ownReadings && other.Noise == 0 && other.Formula == s.Formula {
				squares, count = squares+floats.Dot(r[other.From:other.To], r[other.From:other.To]), count+float64(other.To-other.From)
				errors += floats.Dot(l.now.Errors[other.From:other.To], l.now.Errors[other.From:other.To])
			}
		}
		const rounding = 1e-13
		freedom := max(count*(1-determined/float64(len(r))), count/float64(len(r)))
		l.noise[i] = cmp.Or(s.Noise, max(math.Sqrt(squares/freedom), math.Sqrt(errors/count)/10, rounding*l.now.Spreads[i]), 1)
		if l.Functions != nil {
			l.noise[i] = max(l.noise[i], bent*floats.Distance(r[s.From:s.To], l.residuals[s.From:s.To], 2)/math.Sqrt(float64(s.To-s.From)+ownReadings))
		}
	}
}

func rms(v *mat.VecDense) float64 { return mat.Norm(v, 2) / math.Sqrt(float64(v.Len())) }

// lasts reports that the columns can serve once more, after the step: it is tiny, and their errors are, however much the
// likeness of the columns magnifies them.
func (l *linear) lasts() bool {
	const negligible, near = 0.01, 0.5 // near is in standard errors
	for i := range l.values {
		if l.differenced[i] || l.hidden[i] > involved || l.accuracy*math.Sqrt(l.covariance.At(i, i))*mat.Norm(l.weighted.ColView(i), 2) > negligible {
			return false
		}
	}
	return l.change <= near && l.Functions == nil && !l.now.borrowed
}

// times returns what a change of the constants does to the readings.
func (l *linear) times(change []float64) []float64 {
	var moved mat.VecDense
	moved.MulVec(l.columns, mat.NewVecDense(len(change), change))
	return moved.RawVector().Data
}

// straighten returns constants that are nearer than the given ones to having the residuals which the tangent promised at the
// planned ones. That bends a step along a curved valley.
func (l *linear) straighten(values, residuals, planned []float64) []float64 {
	missed := floats.SubTo(make([]float64, len(residuals)), residuals, l.residuals)
	floats.Sub(missed, l.times(floats.SubTo(make([]float64, len(values)), planned, l.values)))
	var pull, correction mat.VecDense
	pull.MulVec(l.weighted.T(), l.weigh(missed))
	correction.MulVec(l.inverse, &pull)
	return l.moved(values, -1, correction.RawVector().Data)
}

// left returns the residuals that the step would leave.
func (l *linear) left() []float64 {
	left := l.times(l.step)
	floats.Add(left, l.residuals)
	return left
}

// bias returns by how many standard errors the model's error moves the answer, or else its size beside the noise, which
// it would be taken for.
func (l *linear) bias() float64 {
	var pull mat.VecDense
	errors := l.weigh(l.now.Errors)
	pull.MulVec(l.weighted.T(), errors)
	return max(math.Sqrt(math.Abs(mat.Inner(&pull, l.covariance, &pull))), rms(errors))
}

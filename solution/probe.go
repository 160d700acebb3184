package solution

import (
	"cmp"
	"math"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/team"
	"pinn/model"
	"pinn/problem"
)

// probe runs the formulas that an output needs. Its rows are the test, the test for the neighbourhood of a jump in the data,
// each derivative that the formula reads with the formula's slope by it, and then each watched formula with its slopes by the
// unknowns. The last are the lookout's state.
type probe struct {
	// lone runs them at one time, and levels at [stretchLevels]. start stands for lone at the very start, if that is data.
	lone, levels, start model.Runner
	derivatives         []derivative
	// reads are the unknowns that the slopes are by.
	reads []int
	// switches are those that move, so that no rule follows them. The watched formulas are the output's, and then their levels.
	switches []formula.Switch
	lookout  *lookout
}

const (
	testRow = iota
	exemptRow
	derivativeRow
)

// mostSwitches bounds those that are watched. Any more show only as a rule that converges slowly.
const mostSwitches = 16

// lastJump is the variable for the time of the last jump in the data, or else of the start.
var lastJump = formula.Var("time of the last jump")

func newProbe(p *problem.Problem, o problem.Output, workers *team.Team) (pr probe) {
	test, zero := cmp.Or(o.Where, formula.Num(1)), formula.Num(0)
	rows, watched := []model.Expr{testRow: test, exemptRow: zero}, []model.Expr{o.Formula}
	for _, v := range o.Formula.Vars() {
		if d, _ := p.DerivativeOf(v); d.Along != nil {
			rows, pr.derivatives = append(rows, v, o.Formula.Diff(v)), append(pr.derivatives, derivative{d, perDomain(p, d)})
		}
	}
	if pr.derivatives == nil && isExtreme(o.Kind) {
		rows[exemptRow] = p.Exempt.Substitute(map[model.Expr]model.Expr{problem.Age: formula.Sub(p.Time.Var, lastJump)})
	}
	for _, s := range formula.Mul(test, o.Formula).Switches() {
		moves := slices.ContainsFunc(s.Level.Vars(), func(v model.Expr) bool { return !slices.Contains(p.Domain.Vars, v) })
		if moves && s.Knots == nil && len(pr.switches) < mostSwitches {
			pr.switches, watched = append(pr.switches, s), append(watched, s.Level)
		}
	}
	for of, u := range p.Unknowns {
		if slices.ContainsFunc(watched, func(e model.Expr) bool { return e.Uses(u.Value) }) {
			pr.reads = append(pr.reads, of)
		}
	}
	var atStart []model.Expr
	for _, e := range rows {
		atStart = append(atStart, fromData(p, e))
	}
	for _, e := range watched {
		rows, atStart = append(rows, e), append(atStart, fromData(p, e))
		for _, of := range pr.reads {
			rows, atStart = append(rows, e.Diff(p.Unknowns[of].Value)), append(atStart, zero)
		}
	}
	if pr.lookout = newLookout(p, o); pr.lookout != nil {
		for _, e := range pr.lookout.state {
			rows, atStart = append(rows, e), append(atStart, fromData(p, e))
		}
	}
	runner := func(rows []model.Expr, levels ...float64) model.Runner {
		return model.Runner{Team: workers, Query: model.Query{Columns: []model.Expr{lastJump}, Levels: levels, Sloped: len(levels), Slopes: rows}}
	}
	if pr.lone, pr.levels = runner(rows, 0), runner(rows, stretchLevels...); !p.Steady && !slices.Contains(atStart, model.Expr{}) {
		pr.start = runner(atStart, 0)
	}
	return pr
}

// derivative is one of an unknown, with its size if that changes by 1 across the domain.
type derivative struct {
	problem.Derivative
	perDomain float64
}

func perDomain(p *problem.Problem, d problem.Derivative) float64 {
	size := 1.0
	for _, a := range p.Inputs() {
		for _, along := range d.Along {
			if along == a.Var {
				size /= a.High - a.Low
			}
		}
	}
	return size
}

// moment is one time in a piece or, if it has a length, the [stretchLevels] from then on.
type moment struct {
	Piece
	begin, length float64
}

// observed is a probe's rows at one time and at the points of a rule, for the solution and for its companion.
type observed struct {
	*Gauge
	*rule
	piece Piece
	time  float64
	// leastFactor bounds that of every patch from below.
	leastFactor float64
	own, other  [][]float64
}

// observe runs the probe at each level of a moment. Unless it is judged, the solution stands in for its companion.
func (g *Gauge) observe(at moment, r *rule, judged bool) []observed {
	runner, since := &g.lone, g.begin()
	if at.length > 0 {
		runner = &g.levels
	} else if at.begin == g.begin() && g.start.Query.Slopes != nil {
		runner = &g.start
	}
	if i, _ := slices.BinarySearch(g.problem.Jumps, at.End); i > 0 {
		since = g.problem.Jumps[i-1]
	}
	all := make([]observed, len(runner.Query.Levels))
	if r == nil {
		return all
	}
	points := r.Points
	points.Columns, points.Begin, points.Length = append(slices.Clip(r.Columns), []float64{since}), []float64{at.begin}, []float64{at.length}
	run := func(t *model.Trial) [][]float64 {
		if r.Len() > 0 && g.err == nil {
			rows, err := runner.Run(t, nil, points)
			if g.err = err; err == nil {
				return rows
			}
		}
		return slices.Repeat([][]float64{make([]float64, r.Len())}, len(all)*len(runner.Query.Slopes))
	}
	own := run(at.Trial)
	other := own
	if judged {
		other = run(at.Companion) // its patches are the same
	}
	// A patch that converges slowly, as at a singular corner, spoils all the others, whose errors then fall as slowly.
	least := math.Cbrt(square(at.capped(slices.Min(at.Factors))) * at.capped(slices.Max(at.Factors)))
	for level := range all {
		all[level] = observed{Gauge: g, rule: r, piece: at.Piece, time: at.begin + at.length*runner.Query.Levels[level], leastFactor: least}
		for row := level; row < len(own); row += len(all) {
			all[level].own, all[level].other = append(all[level].own, own[row]), append(all[level].other, other[row])
		}
	}
	return all
}

// row returns the position of a watched formula.
func (o observed) row(watched int) int {
	return derivativeRow + 2*len(o.derivatives) + watched*(1+len(o.reads))
}

func (o observed) values() []float64 { return o.own[o.row(0)] }

// kept reports whether a point is in the output's place.
func (o observed) kept(i int) bool { return o.own[testRow][i] != 0 && o.weight[i] != 0 }

func (o observed) patch(i int) int {
	if o.Patch == nil {
		return 0
	}
	return o.Patch[i]
}

// caution multiplies the factor on the difference from the companion, since one number has no others to average with.
const caution = 4

// capped lowers the factor of a patch at the very tip of a corner. Caution covers that, and it would upset an integral.
func (p Piece) capped(factor float64) float64 {
	const most = 1.5
	if p.Patches == nil {
		return factor
	}
	return min(most, factor)
}

func (o observed) patchFactor(i int) float64 { return o.piece.capped(o.piece.Factors[o.patch(i)]) }

func (o observed) factor(i int) float64 {
	return caution * max(o.leastFactor, o.patchFactor(i))
}

// errorAt returns a watched formula's error at a point: the signed part that the companion shows, and the size of the rest.
func (o observed) errorAt(watched, i int) (shown, unseen float64) {
	row, patch := o.row(watched), o.patch(i)
	for k, of := range o.reads {
		if slope := math.Abs(o.own[row+1+k][i]); slope > 0 {
			unseen += slope * o.piece.Floors[patch*len(o.problem.Unknowns)+of]
		}
	}
	for k := 0; watched == 0 && o.piece.Patches == nil && k < len(o.derivatives); k++ {
		// What one network cannot resolve has at least a wave across the domain.
		if d, slope := o.derivatives[k], math.Abs(o.own[derivativeRow+2*k+1][i]); slope > 0 {
			unseen += slope * d.perDomain * math.Pow(2*math.Pi, float64(len(d.Along))) * o.piece.Floors[d.Of]
		}
	}
	if o.own[row][i] != o.other[row][i] {
		shown = o.factor(i) * (o.own[row][i] - o.other[row][i])
	}
	return shown, unseen
}

// doubt returns the size of that error.
func (o observed) doubt(watched, i int) float64 {
	shown, unseen := o.errorAt(watched, i)
	return math.Abs(shown) + unseen
}

// rounding returns the relative error that is left in an exact solution. A boundary is read a little inside it.
func (o observed) rounding() float64 {
	if o.output.On != nil || isExtreme(o.output.Kind) {
		return 10 * inward
	}
	return 1e-14
}

// unsettled reports a derivative that is sizeable at a point, and differs there so much from the companion's that neither
// need be near a limit. Where it is infinite they differ by about the same share however fine the patches are.
func (o observed) unsettled(i int) bool {
	const sizeable, share = 0.1, 0.02
	for k, d := range o.derivatives {
		own, other := o.own[derivativeRow+2*k][i], o.other[derivativeRow+2*k][i]
		if size := math.Abs(own); size > sizeable*d.perDomain*o.problem.Unknowns[d.Of].Amplitude && max(1, o.patchFactor(i))*math.Abs(own-other) > share*size {
			return true
		}
	}
	return false
}

// value returns the formula at the first point, with the largest of the errors at all. An outward derivative has no meaning
// at the others, so the errors of the derivatives there are taken one by one.
func (o observed) value() (r reading) {
	for i := range o.weight {
		if doubt := o.doubt(0, i); i == 0 || doubt > r.Error && o.sameSides(0, i) {
			r.Error = doubt
		}
		for k := 0; o.output.On != nil && k < len(o.derivatives); k++ {
			row := derivativeRow + 2*k
			r.Error = max(r.Error, o.factor(i)*math.Abs(o.own[row+1][0]*(o.own[row][i]-o.other[row][i])))
		}
	}
	r.Value, r.unsettled = o.values()[0], o.unsettled(0)
	for k, margin := range o.margins(o.sites[0]) {
		if math.Abs(o.own[o.row(1+k)][0]) < margin {
			low, high, _ := o.bounds()
			r.Error = max(high-low, math.Abs(r.Value))
		}
	}
	r.Error += o.rounding() * math.Abs(r.Value)
	return r
}

// sameSides reports that no moving switch parts a point of the solution from another, nor from the companion's there.
func (o observed) sameSides(i, j int) bool {
	for k, s := range o.switches {
		if row := o.row(1 + k); s.Jump && (o.own[row][i] > 0 != (o.own[row][j] > 0) || o.own[row][i] > 0 != (o.other[row][j] > 0)) {
			return false
		}
	}
	return true
}

// bounds returns the range of the formula in the output's place, and the measure of that.
func (o observed) bounds() (low, high, volume float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for i, v := range o.values() {
		if o.kept(i) && math.Abs(v) < math.Inf(1) {
			low, high, volume = min(low, v), max(high, v), volume+o.weight[i]
		}
	}
	return low, high, volume
}

// span returns the range of some numbers, leaving out those that are not finite.
func span(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if math.Abs(v) < math.Inf(1) {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

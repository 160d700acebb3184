package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/graph"
)

// The Lagrange polynomial of a staged trial function's start, and its time derivative.
var startWeight, startSlope = formula.Var("start weight"), formula.Var("start slope")

// plan is the symbolic part of a query on a trial function, shared by the graphs of all threads.
type plan struct {
	trial *Trial
	query Query
	*channels

	// variables are those with a value per point, and then the three with one per level.
	variables []Expr
	// inherited counts the channels of the previous trial function that are needed.
	inherited int
	// switches reports formulas that are not smooth in time.
	switches bool

	inputs sheet         // the network's inputs, 1, their slopes, and the weights of the sums
	slopes []graph.Slope // the meaning of those slopes
	known  sheet         // the jets of Lift and Factor
	terms  []product
	// values and derived are the query's Values and Slopes.
	values, derived *graph.Formulas
}

// product is a term of the product rule: channel `to` of u gains known[row] times channel `from` of g.
type product struct{ to, from, row int }

const perLevel = 3 // time, startWeight and startSlope

func newPlan(trial *Trial, q Query) (*plan, error) {
	read := map[Expr]bool{}
	for _, e := range slices.Concat(q.Values, q.Slopes) {
		for _, v := range e.Vars() {
			read[v] = true
		}
	}
	p := &plan{trial: trial, query: q, channels: neededChannels(trial.Problem, &q, read)}
	p.switches = slices.ContainsFunc(slices.Concat(q.Values, q.Slopes, []Expr{trial.Lift}), func(e Expr) bool {
		return slices.ContainsFunc(e.Switches(), func(s formula.Switch) bool { return s.Level.Uses(trial.Problem.Time.Var) })
	})
	if read[Before] {
		p.inherited = 1
	}
	if p.continues() {
		p.inherited = p.count()
	}
	for _, axis := range slices.Concat(trial.Problem.Space, trial.Problem.Parameters) {
		p.variables = append(p.variables, axis.Var)
	}
	p.variables = append(append(p.variables, q.Columns...), Weight, Length)
	for c := range p.inherited {
		p.variables = append(p.variables, before(c))
	}
	p.variables = append(p.variables, trial.Problem.Time.Var, startWeight, startSlope)

	p.planInputs()
	p.planProduct()
	err := cmp.Or(p.inputs.compile(p.variables), p.known.compile(p.variables))
	if err == nil {
		p.values, err = graph.CompileFormulas(p.channels.variables(), p.variables, q.Values)
	}
	if err == nil {
		p.derived, err = graph.CompileFormulas(p.channels.variables(), p.variables, q.Slopes)
	}
	return p, err
}

func before(channel int) Expr {
	if channel == 0 {
		return Before
	}
	return formula.Var(fmt.Sprint("previous end ", channel))
}

// timeChannel returns the channel of u_t, or 0 if there is none.
func (p *plan) timeChannel() int {
	if k, ok := p.along[p.trial.Problem.Time.Var]; ok {
		return 1 + k
	}
	return 0
}

// continues reports whether the previous trial function shows in u at the query's levels.
func (p *plan) continues() bool {
	t := p.trial
	between := func(level float64) bool { return !slices.Contains(t.startZeros(), level) }
	return t.Staged() && t.FromStart && t.Previous != nil &&
		(!p.query.Aligned || p.timeChannel() > 0 || slices.ContainsFunc(p.query.Levels, between))
}

func (p *plan) planInputs() {
	byChannel := map[graph.Slope]Expr{}
	for i, input := range p.trial.Inputs {
		p.inputs.add(input)
		for channel, derivative := range p.jet(input) {
			if channel > 0 {
				byChannel[graph.Slope{Input: i, Channel: channel - 1}] = derivative
			}
		}
	}
	p.inputs.add(formula.Num(1))
	p.slopes = slices.SortedFunc(maps.Keys(byChannel), func(a, b graph.Slope) int {
		return cmp.Or(a.Channel-b.Channel, a.Input-b.Input)
	})
	for _, slope := range p.slopes {
		p.inputs.add(byChannel[slope])
	}
	for _, sum := range p.sums {
		for _, term := range sum.Terms {
			p.inputs.row(term.Weight)
		}
	}
}

// planProduct lists the terms of u = A + B·g and of its derivatives:
//
//	∂u = ∂A + B·∂g + ∂B·g        ∂ᵢ∂ⱼu = ∂ᵢ∂ⱼA + B·∂ᵢ∂ⱼg + ∂ᵢ∂ⱼB·g + ∂ᵢB·∂ⱼg + ∂ⱼB·∂ᵢg
func (p *plan) planProduct() {
	add := func(to, from int, e Expr) {
		if e.Valid() && !e.IsZero() {
			p.terms = append(p.terms, product{to, from, p.known.row(e)})
		}
	}
	lift, factor := p.lift(), p.jet(p.trial.Factor)
	for c := range p.count() {
		add(c, graph.One, lift[c])
		add(c, c, factor[0])
		if c > 0 {
			add(c, 0, factor[c])
		}
	}
	for s, sum := range p.sums {
		cross := make([][]Expr, len(p.directions))
		for _, term := range sum.Terms {
			for _, pair := range [2][2]int{{term.I, term.J}, {term.J, term.I}} {
				if slope, ok := factor[1+pair[0]]; ok {
					cross[pair[1]] = append(cross[pair[1]], formula.Mul(term.Weight, slope))
				}
			}
		}
		for k, terms := range cross {
			add(1+len(p.directions)+s, 1+k, formula.Add(terms...))
		}
	}
}

// lift returns the jet of the part of u that the network does not touch.
func (p *plan) lift() map[int]Expr {
	t := p.trial
	lift := p.jet(t.Lift)
	if !p.continues() {
		return lift
	}
	begin, _ := p.inside(t.Begin, t.Length())
	atStart := p.jet(t.Lift.Substitute(map[Expr]Expr{t.Problem.Time.Var: formula.Num(begin)}))
	orZero := func(e Expr) Expr { return cmp.Or(e, formula.Num(0)) }
	for c := range p.count() {
		weight, from := startWeight, c
		if c > 0 && c == p.timeChannel() {
			weight, from = startSlope, 0
		}
		lift[c] = formula.Add(orZero(lift[c]), formula.Mul(weight, formula.Sub(before(from), orZero(atStart[from]))))
	}
	return lift
}

// inside returns a slab's ends moved inward by a few units of rounding, so that data which switch at
// an end are read on the slab's own side.
func (p *plan) inside(begin, length float64) (first, last float64) {
	const rounding, negligible = 0x1p-49, 1e-9
	end := begin + length
	if !p.switches {
		return begin, end
	}
	margin := min(rounding*max(-begin, end), negligible*length)
	return begin + margin, end - margin
}

package model

import (
	"slices"

	"pinn/internal/formula"
	"pinn/problem"
)

// Variables that a query's formulas may read, beside the problem's own. No user's name has a space.
var (
	// Weight is the point's weight; it is 0 on the points that pad a block.
	Weight = formula.Var("point weight")
	// Length is the length of the point's slab.
	Length = formula.Var("slab length")
	// Before is the value of the previous trial function at its end.
	Before = formula.Var("previous end")
	// Rate is u_t.
	Rate = formula.Var("time derivative")
)

// Derivative defines Var as the derivative of u along the variable Along.
type Derivative struct{ Var, Along Expr }

// Query describes rows of numbers, each a formula of u and its derivatives, with a column per point.
// The graph carries only the derivatives that the formulas read.
type Query struct {
	// Name labels the graph's last nodes.
	Name string
	// Columns are variables that the points supply, after space and parameters.
	Columns []Expr
	// Derivatives and Sums define variables beyond the problem's and [Rate].
	Derivatives []Derivative
	Sums        []problem.Sum
	// Levels are times, as fractions of each point's slab. The first Sloped of them carry derivatives.
	Levels []float64
	Sloped int
	// Aligned reports that every point's slab is the trial function's whole interval.
	Aligned bool
	// Paired rows read two places, such as the two sides of an interface.
	Paired bool
	// Values are evaluated at every level and read no derivative. Slopes are evaluated at the
	// sloped levels. The results are ordered by formula, then level, then side.
	Values, Slopes []Expr
	// Combine, if set, has a row of coefficients on those results for each row wanted.
	Combine [][]float64
}

func (q *Query) sides() int {
	if q.Paired {
		return 2
	}
	return 1
}

func (q *Query) rows() int {
	if q.Combine != nil {
		return len(q.Combine)
	}
	return (len(q.Values)*len(q.Levels) + len(q.Slopes)*q.Sloped) * q.sides()
}

// channels says which derivatives a jet carries: channel 0 is the value, then the directions, then
// the sums, whose terms count I and J among the directions.
type channels struct {
	u          Expr
	directions []Derivative
	sums       []problem.Sum
	along      map[Expr]int // the direction that follows a variable
}

func neededChannels(p *problem.Problem, q *Query, read map[Expr]bool) *channels {
	c := &channels{u: p.U, along: map[Expr]int{}}
	direction := func(d Derivative) int {
		if _, ok := c.along[d.Along]; !ok {
			c.along[d.Along], c.directions = len(c.directions), append(c.directions, d)
		}
		return c.along[d.Along]
	}
	space := func(i int) Derivative { return Derivative{p.Gradient[i], p.Space[i].Var} }
	for i := range p.Space {
		if read[p.Gradient[i]] {
			direction(space(i))
		}
	}
	for _, sum := range slices.Concat(p.Sums, q.Sums) {
		if read[sum.Var] {
			terms := make([]problem.Term, len(sum.Terms))
			for k, term := range sum.Terms {
				terms[k] = problem.Term{I: direction(space(term.I)), J: direction(space(term.J)), Weight: term.Weight}
			}
			c.sums = append(c.sums, problem.Sum{Var: sum.Var, Terms: terms})
		}
	}
	for _, d := range append([]Derivative{{Rate, p.Time.Var}}, q.Derivatives...) {
		if read[d.Var] {
			direction(d)
		}
	}
	return c
}

func (c *channels) count() int { return 1 + len(c.directions) + len(c.sums) }

// variables returns the variable that stands for each channel.
func (c *channels) variables() []Expr {
	vars := []Expr{c.u}
	for _, d := range c.directions {
		vars = append(vars, d.Var)
	}
	for _, sum := range c.sums {
		vars = append(vars, sum.Var)
	}
	return vars
}

// jet differentiates e symbolically and returns the channels that are not zero.
func (c *channels) jet(e Expr) map[int]Expr {
	jet, curved := map[int]Expr{0: e}, false
	for _, v := range e.Vars() {
		if k, ok := c.along[v]; ok {
			jet[1+k] = e.Diff(v)
			_, constant := jet[1+k].Number()
			curved = curved || !constant
		}
	}
	for s := 0; curved && s < len(c.sums); s++ {
		var terms []Expr
		for _, term := range c.sums[s].Terms {
			if slope, ok := jet[1+term.I]; ok {
				terms = append(terms, formula.Mul(term.Weight, slope.Diff(c.directions[term.J].Along)))
			}
		}
		jet[1+len(c.directions)+s] = formula.Add(terms...)
	}
	for k, derivative := range jet {
		if k > 0 && derivative.IsZero() {
			delete(jet, k)
		}
	}
	return jet
}

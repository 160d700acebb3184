package solution

import (
	"slices"
	"strings"

	"pinn/internal/formula"
	"pinn/internal/input"
	"pinn/model"
	"pinn/problem"
)

// Names of fields beside the unknown and its derivatives.
const (
	// Residual is u_t less what the equation says that it is.
	Residual = "residual"
	// Exact is the problem's exact solution, and Error the unknown less that.
	Exact = "exact"
	Error = "error"
)

// addField adds the named field to a query.
func addField(p *problem.Problem, q *model.Query, name string) error {
	field, ok := lookup(p, q, name)
	if !ok {
		known := []string{p.Unknown, Residual, Exact, Error}
		for _, axis := range p.Inputs() {
			known = append(known, p.Unknown+"_"+axis.Name)
		}
		x := p.Space[0].Name
		return input.Errorf("unknown field %q; the fields are %[2]s, derivatives such as %[2]s_t, %[2]s_%[3]s and %[2]s_%[3]s%[3]s, residual, exact and error%[4]s",
			name, p.Unknown, x, input.Suggest(name, known))
	}
	if !field.Valid() {
		return input.Errorf("the field %q needs problem.exact, which %s does not give", name, p.Source.Name)
	}
	q.Slopes = append(q.Slopes, field)
	return nil
}

func lookup(p *problem.Problem, q *model.Query, name string) (field model.Expr, ok bool) {
	clock := formula.Num(1) // d(solver's time)/d(user's time)
	if p.Backward {
		clock = formula.Num(-1)
	}
	switch head, along, derivative := strings.Cut(name, "_"); {
	case name == p.Unknown || name == "u":
		return p.U, true
	case name == Residual:
		return formula.Mul(clock, formula.Sub(model.Rate, p.Rate)), true
	case name == Exact || name == Error && !p.Exact.Valid():
		return p.Exact, true
	case name == Error:
		return formula.Sub(p.U, p.Exact), true
	case strings.HasPrefix(name, p.Unknown+"_"):
		name = name[len(p.Unknown)+1:]
	case derivative && head == "u":
		name = along
	default:
		return field, false
	}
	named := func(axes []problem.Axis, name string) int {
		return slices.IndexFunc(axes, func(a problem.Axis) bool { return a.Name == name })
	}
	field = formula.Var("derivative " + name)
	if name == p.Time.Name {
		return formula.Mul(clock, model.Rate), true
	} else if i := named(p.Space, name); i >= 0 {
		return p.Gradient[i], true
	} else if i := named(p.Parameters, name); i >= 0 {
		q.Derivatives = append(q.Derivatives, model.Derivative{Var: field, Along: p.Parameters[i].Var})
		return field, true
	}
	for i, axis := range p.Space {
		if rest, ok := strings.CutPrefix(name, axis.Name); ok {
			if j := named(p.Space, rest); j >= 0 {
				if !slices.ContainsFunc(q.Sums, func(s problem.Sum) bool { return s.Var == field }) {
					q.Sums = append(q.Sums, problem.Sum{Var: field, Terms: []problem.Term{{I: i, J: j, Weight: formula.Num(1)}}})
				}
				return field, true
			}
		}
	}
	return field, false
}

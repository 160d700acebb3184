package solution

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"pinn/internal/formula"
	"pinn/internal/input"
	"pinn/internal/team"
	"pinn/model"
)

// Evaluator computes fields of a solution at batches of points. It serves one goroutine.
type Evaluator struct {
	solution *Solution
	query    model.Query
	team     *team.Team
	rows     map[int]*model.Rows // by piece
	// start is the query at the very start, where a first piece that took the start as data has no node.
	start *formula.Machine
}

// OutsideError reports a point beyond the trained domain, where the solution means nothing.
type OutsideError struct {
	// Index is the point's place in its batch.
	Index int
	Cause string
}

func (e *OutsideError) Error() string { return e.Cause }

const (
	// keptPieces bounds the memory held by the graphs of a solution with many pieces.
	keptPieces = 32
	// timeSlack, as a fraction of the span, lets a time typed to ten digits count as its end.
	timeSlack = 1e-9
)

// Evaluator prepares the named fields: the unknown; derivatives such as u_t, u_x, u_xy or, by a
// parameter, u_a; [Residual], [Exact] and [Error]. Zero threads means every core. Close it after use.
func (s *Solution) Evaluator(fields []string, threads int) (*Evaluator, error) {
	p := s.Problem
	e := &Evaluator{solution: s, query: model.Query{Levels: []float64{0}, Sloped: 1}, rows: map[int]*model.Rows{}}
	for _, name := range fields {
		if err := addField(p, &e.query, name); err != nil {
			return nil, err
		}
	}
	if first := s.Pieces[0]; first.Staged() && !first.FromStart {
		outputs := make([]model.Expr, len(fields))
		for i, field := range e.query.Slopes {
			outputs[i] = formula.Num(0)
			if e.startsAsData(i) {
				outputs[i] = field.Substitute(map[model.Expr]model.Expr{p.U: p.Start})
			}
		}
		program, err := formula.Compile(append(slices.Clone(p.Domain.Vars), p.Time.Var), outputs)
		if err != nil {
			return nil, err
		}
		e.start = program.Machine()
	}
	e.team = team.New(threads)
	return e, nil
}

// startsAsData reports whether a field is the unknown or its error, which need no derivative of the start.
func (e *Evaluator) startsAsData(field int) bool {
	p, f := e.solution.Problem, e.query.Slopes[field]
	return f == p.U || p.Exact.Valid() && f == formula.Sub(p.U, p.Exact)
}

// Close stops the evaluator's threads.
func (e *Evaluator) Close() { e.team.Close() }

// Eval fills out, a column per field, at points, a column per input of the problem. A point outside
// the trained domain is refused with an [OutsideError].
func (e *Evaluator) Eval(points, out [][]float64) error { return e.eval(points, out, false) }

// EvalGrid is Eval, but gives NaN at points of the box that the domain's shape leaves out.
func (e *Evaluator) EvalGrid(points, out [][]float64) error { return e.eval(points, out, true) }

func (e *Evaluator) eval(points, out [][]float64, blank bool) error {
	p, pieces := e.solution.Problem, e.solution.Pieces
	inside, err := e.check(points, out, blank)
	if err != nil {
		return err
	}
	members, times := make([][]int, len(pieces)), points[len(points)-1]
	piece := 0
	for i, t := range times {
		if !inside[i] {
			for _, column := range out {
				column[i] = math.NaN()
			}
			continue
		}
		if t = p.Clock(t); t <= pieces[piece].Begin || t > pieces[piece].End {
			piece = sort.Search(len(pieces)-1, func(k int) bool { return t <= pieces[k].End })
		}
		members[piece] = append(members[piece], i)
	}
	for piece, indices := range members {
		if len(indices) > 0 {
			if err := e.evalPiece(piece, indices, points, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Evaluator) evalPiece(piece int, indices []int, points, out [][]float64) error {
	trial := e.solution.Pieces[piece]
	if e.rows[piece] == nil {
		if len(e.rows) == keptPieces {
			clear(e.rows)
		}
		rows, err := model.NewRows(trial, e.query, len(indices), false, e.team)
		if err != nil {
			return err
		}
		e.rows[piece] = rows
	}
	columns := gather(points, indices)
	times := columns[len(columns)-1]
	var atStart []int
	for i, t := range times {
		if times[i] = min(max(trial.Problem.Clock(t), trial.Begin), trial.End); piece == 0 && times[i] == trial.Begin {
			atStart = append(atStart, i)
		}
	}
	values := e.rows[piece].Evaluate(model.Points{Columns: columns[:len(columns)-1], Begin: times, Length: []float64{0}})
	if e.start != nil && len(atStart) > 0 {
		given := gather(values, atStart)
		e.start.Eval(gather(columns, atStart), given)
		for field := range values {
			if e.startsAsData(field) {
				scatter(values[field], given[field], atStart)
			}
		}
	}
	for field, column := range values {
		scatter(out[field], column, indices)
	}
	return nil
}

func gather(columns [][]float64, indices []int) [][]float64 {
	picked := make([][]float64, len(columns))
	for c, column := range columns {
		picked[c] = make([]float64, len(indices))
		for k, i := range indices {
			picked[c][k] = column[i]
		}
	}
	return picked
}

func scatter(to, from []float64, indices []int) {
	for k, i := range indices {
		to[i] = from[k]
	}
}

// check reports which points lie in the domain, and refuses those that may not be left blank.
func (e *Evaluator) check(points, out [][]float64, blank bool) ([]bool, error) {
	p := e.solution.Problem
	axes := p.Inputs()
	if len(points) != len(axes) || len(out) != len(e.query.Slopes) ||
		slices.ContainsFunc(slices.Concat(points, out), func(c []float64) bool { return len(c) != len(points[0]) }) {
		return nil, input.Errorf("got %d inputs and %d fields; give equally long columns for the %d inputs (space, parameters, time) and the %d fields",
			len(points), len(out), len(axes), len(e.query.Slopes))
	}
	axes[len(axes)-1].Low, axes[len(axes)-1].High = e.solution.Span()
	for c, axis := range axes {
		slack := timeSlack * (axis.High - axis.Low)
		for i, v := range points[c] {
			if !(v >= axis.Low-slack && v <= axis.High+slack) {
				return nil, input.Errorf("%w", &OutsideError{i, fmt.Sprintf(
					"%s = %g is outside the trained range [%g, %g]; leave the point out, or train on a range that holds it", axis.Name, v, axis.Low, axis.High)})
			}
		}
	}
	inside := make([]bool, len(points[0]))
	p.Domain.Inside(points[:len(points)-1], inside)
	if i := slices.Index(inside, false); i >= 0 && !blank {
		var place []string
		for c, axis := range p.Space {
			place = append(place, fmt.Sprintf("%s = %g", axis.Name, points[c][i]))
		}
		return nil, input.Errorf("%w", &OutsideError{i, strings.Join(place, ", ") + " is outside the shape that domain.where cuts; leave the point out"})
	}
	return inside, nil
}

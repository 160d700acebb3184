package problem

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinn/internal/formula"
)

const (
	normalName = "n"
	// longestOrder is the highest derivative that is recognised, if only to be refused.
	longestOrder = 6
)

var errThirdOrder = errors.New("third and higher derivatives are not supported; the equation must be of second order in space")

// spellings lists the ways to read suffix as at most order coordinates, t among them.
func (r *reader) spellings(suffix string, order int) (ways [][]string) {
	if suffix == "" {
		return [][]string{nil}
	}
	for end := 1; end <= len(suffix) && order > 0 && len(ways) < 2; end++ {
		head := suffix[:end]
		if _, ok := r.axisOf[head]; ok || head == timeName || head == r.family {
			for _, rest := range r.spellings(suffix[end:], order-1) {
				ways = append(ways, append([]string{head}, rest...))
			}
		}
	}
	return ways
}

// splitDerivative reads a name such as u_xy as what is differentiated and along what.
func (r *reader) splitDerivative(name string) (of string, ways [][]string) {
	suffix, ok := strings.CutPrefix(name, r.unknown+"_")
	if of = r.unknown; !ok {
		of, suffix, _ = strings.Cut(name, "_")
	}
	switch {
	case suffix == "" || !validName.MatchString(suffix):
		return of, nil
	case suffix == normalName:
		return of, [][]string{{normalName}}
	}
	return of, r.spellings(suffix, longestOrder)
}

func (r *reader) isDerivative(name string) bool {
	of, ways := r.splitDerivative(name)
	return of == r.unknown && len(ways) > 0
}

// derivative returns the variable that name spells, or none.
func (r *reader) derivative(name string, index int) (e Expr, indexed bool, err error) {
	of, ways := r.splitDerivative(name)
	switch {
	case len(ways) == 0:
		return Expr{}, false, nil
	case of != r.unknown:
		return Expr{}, false, fmt.Errorf("unknown name %q: the unknown is %s, and systems with a second one are not supported; set problem.unknown = %q, or define %[1]s under [constants]",
			name, r.unknown, of)
	case len(ways) > 1:
		return Expr{}, false, fmt.Errorf("%s can be read along %v or along %v; rename a coordinate", name, ways[0], ways[1])
	}
	along := ways[0]
	switch {
	case along[0] == normalName:
		return r.outward, false, nil
	case len(along) == 1 && along[0] == timeName:
		return r.rate, false, nil
	case slices.Contains(along, timeName):
		return Expr{}, false, fmt.Errorf("%s is not supported: time may appear only in the first derivative %s, as in a diffusion equation", name, r.rate)
	case len(along) > 2:
		return Expr{}, false, fmt.Errorf("%s: %w", name, errThirdOrder)
	}
	axes := make([]int, len(along))
	for i, coordinate := range along {
		if axes[i], err = r.axis(coordinate, index); err != nil {
			return Expr{}, false, fmt.Errorf("%s: %w", name, err)
		}
	}
	if e = r.gradient[axes[0]]; len(axes) == 2 {
		e = r.curvature(axes[0], axes[1])
	}
	return e, slices.Contains(along, r.family), nil
}

func (r *reader) curvature(i, j int) Expr {
	i, j = min(i, j), max(i, j)
	name := r.derivativeName(r.space[i].Name, r.space[j].Name)
	if len(r.spellings(r.space[i].Name+r.space[j].Name, 2)) > 1 { // as with coordinates x and xx
		name = r.derivativeName(r.space[i].Name, ",", r.space[j].Name)
	}
	v := r.variable(name, onCurvature)
	r.curvatures[v] = [2]int{i, j}
	return v
}

func (r *reader) Flux(components []Expr) {
	for axis, e := range components {
		r.pending[fluxTerm{e, axis}] = true
	}
}

// Partial leaves a variable for each term of a div(), so that its weight in the equation can be found.
func (r *reader) Partial(e Expr, axis int) (Expr, error) {
	term := fluxTerm{r.expand(e), axis}
	d, err := r.totalDerivative(term.of, axis)
	switch {
	case err != nil:
		return Expr{}, err
	case r.pending[fluxTerm{e, axis}]:
		delete(r.pending, fluxTerm{e, axis})
		v := r.variable(fmt.Sprintf("div[%d]", len(r.fluxes)), onDivergence)
		r.fluxes[v], r.expanded[v] = term, d
		return v, nil
	case len(r.steps(term.of)) > 0:
		return Expr{}, fmt.Errorf("grad() and lap() cannot differentiate across a jump; for layers of different materials write div(k*grad(%s))", r.unknown)
	}
	return d, nil
}

// totalDerivative follows the chain rule through the unknown and its gradient.
func (r *reader) totalDerivative(e Expr, axis int) (Expr, error) {
	switch {
	case r.kinds.uses(e, onCurvature):
		return Expr{}, errThirdOrder
	case r.kinds.uses(e, onRate|onOutward):
		return Expr{}, fmt.Errorf("derivatives of %s and %s are not supported; keep them outside grad(), div() and lap()", r.rate, r.outward)
	}
	terms := []Expr{e.Diff(r.space[axis].Var), formula.Mul(e.Diff(r.u), r.gradient[axis])}
	for _, slope := range r.kinds.vars(e, onSlope) {
		terms = append(terms, formula.Mul(e.Diff(slope), r.curvature(r.slopeAxis(slope), axis)))
	}
	return formula.Add(terms...), r.charge(len(terms))
}

// slopeAxis returns the axis of a variable of the gradient.
func (s *statement) slopeAxis(slope Expr) int { return s.axisOf[slope.Name()[len(s.unknown)+1:]] }

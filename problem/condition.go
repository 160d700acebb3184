package problem

import (
	"slices"
	"strings"

	"pinn/internal/config"
	"pinn/internal/input"
	"pinn/sampler"
)

// everywhere names the condition of each boundary that has none of its own.
const everywhere = "all"

// condition is one entry of [boundary].
type condition struct {
	name string
	// residual is left − right, and absent for "periodic".
	residual Expr
}

func (c *condition) key() string    { return "boundary." + c.name }
func (c *condition) periodic() bool { return c != nil && !c.residual.Valid() }

func side(high bool) string {
	if high {
		return "_max"
	}
	return "_min"
}

func (s *statement) faceName(f sampler.Face) string { return s.space[f.Axis].Name + side(f.High) }

// isFaceName reports whether name is a coordinate, or one of its ends.
func (s *statement) isFaceName(name string) bool {
	return slices.ContainsFunc([]string{"", side(false), side(true)}, func(suffix string) bool {
		coordinate, ok := strings.CutSuffix(name, suffix)
		_, known := s.axisOf[coordinate]
		return ok && (known || coordinate == s.family && s.family != "")
	})
}

func (r *reader) readConditions() error {
	for _, name := range r.doc.Keys("boundary") {
		c := &condition{name: name}
		v, _ := r.doc.Get(c.key())
		isCut := slices.ContainsFunc(r.cuts, func(c cut) bool { return c.name == name })
		if !isCut && name != everywhere && !r.isFaceName(name) {
			return r.unknownBoundary(v, name)
		}
		text, err := v.Text()
		if err != nil {
			return err
		}
		if !strings.EqualFold(strings.TrimSpace(text), "periodic") {
			if c.residual, err = r.readCondition(v, text); err != nil {
				return err
			}
		} else if isCut {
			return v.Errorf("only opposite faces of the box can be periodic; give this edge an equation")
		}
		r.conditions[name] = c
	}
	return nil
}

func (r *reader) unknownBoundary(v config.Value, name string) error {
	known := []string{everywhere}
	for _, c := range r.cuts {
		known = append(known, c.name)
	}
	for _, a := range r.space {
		known = append(known, a.Name+side(false), a.Name+side(true))
	}
	remedy := input.Suggest(name, known)
	if remedy == "" {
		remedy = "; use names such as " + strings.Join(known[:min(listed, len(known))], ", ")
	}
	return v.Errorf("there is no such boundary%s", remedy)
}

func (r *reader) readCondition(v config.Value, text string) (Expr, error) {
	examples := `such as "` + r.unknown + ` = 0", "` + r.outward.Name() + ` = 0" for no flux, or "periodic"`
	if !strings.Contains(text, "=") {
		return Expr{}, v.Errorf("expected an equation, %s", examples)
	}
	e, err := r.formula(v, parseDifference)
	if err != nil {
		return Expr{}, err
	}
	if beyond := r.kinds.vars(e, onCurvature|onRate); len(beyond) > 0 {
		return Expr{}, v.Errorf("a condition with %s is not supported; use %s and its first space derivatives", beyond[0], r.unknown)
	}
	if !r.kinds.uses(e, onSolution) {
		return Expr{}, v.Errorf("the condition does not involve %s; write one %s", r.unknown, examples)
	}
	return e, nil
}

// conditionOn returns the condition of a face, or nil. A coordinate's own comes before its
// family's, and that before the one for all.
func (s *statement) conditionOn(f sampler.Face) (*condition, error) {
	for _, coordinate := range []string{s.space[f.Axis].Name, s.family} {
		one, both := s.conditions[coordinate+side(f.High)], s.conditions[coordinate]
		switch {
		case coordinate == "":
		case one != nil && both != nil:
			return nil, s.doc.Errorf(one.key(), "this face has two conditions, here and in %s; keep one", both.key())
		case one != nil:
			return one, nil
		case both != nil:
			return both, nil
		}
	}
	return s.conditions[everywhere], nil
}

// conditionNamed returns the condition of a [Boundary], or nil.
func (s *statement) conditionNamed(name string) *condition {
	if c, ok := s.conditions[name]; ok {
		return c
	}
	return s.conditions[everywhere]
}

package problem

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"pinn/internal/config"
	"pinn/internal/formula"
)

// Limits on a problem file.
const (
	maxDimension  = 4096
	maxParameters = 64 // and as many fitted constants
	maxFunctions  = 8
	maxSensors    = 1000
	maxOutputs    = 200
	maxConstants  = 2000
	maxUnknowns   = 32
	maxCuts       = 256
	maxNameLength = 64 // characters
)

const (
	timeName = "t"
	// decade is the ratio of a parameter's ends from which its logarithm is the better scale,
	// less a little, because 0.1/0.01 need not round to 10.
	decade = 10 * (1 - 1e-12)
	// narrowest is the least width of a range, relative to its ends, that leaves digits to work with.
	narrowest = 1e-10
	// widest bounds a width and its reciprocal, so that their squares are finite.
	widest = 1e100
)

var validName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// claim records that key defines name.
func (r *reader) claim(key, name string) error {
	if !validName.MatchString(name) || utf8.RuneCountInString(name) > maxNameLength {
		return r.doc.Errorf(key, "%.70q cannot be a name in a formula; use up to %d letters, digits and _, starting with a letter", name, maxNameLength)
	}
	if owner, taken := r.owners[name]; taken {
		return r.doc.Errorf(key, "the name %q is already used by %s; remove or rename one of the two", name, owner)
	}
	r.owners[name] = key
	r.names = append(r.names, name)
	return nil
}

func (r *reader) variable(name string, k kind) Expr {
	v := formula.Var(name)
	r.kinds[v] = k
	return v
}

// declare makes name a variable that formulas can use.
func (r *reader) declare(key, name string, k kind) (Axis, error) {
	if err := r.claim(key, name); err != nil {
		return Axis{}, err
	}
	r.variables[name] = r.variable(name, k)
	return Axis{Name: name, Var: r.variables[name]}, nil
}

func (r *reader) nameUnknowns() (err error) {
	const key = "problem.unknown"
	names := []string{"u"}
	if v, ok := r.doc.Get(key); ok {
		names = nil
		for _, item := range items(v) {
			text, err := item.Text()
			if err != nil {
				return err
			}
			for name := range strings.SplitSeq(text, ",") {
				names = append(names, strings.TrimSpace(name))
			}
		}
	}
	if len(names) == 0 || len(names) > maxUnknowns {
		return r.doc.Errorf(key, `expected 1 to %d names, such as ["u", "v"]`, maxUnknowns)
	}
	r.time = Axis{Name: timeName, Var: r.variable("no time", onTime), High: 1}
	if _, timed := r.doc.Get("domain.t"); timed {
		if r.time, err = r.declare("domain.t", timeName, onTime); err != nil {
			return err
		}
	} else {
		r.steady = true
	}
	for _, name := range names {
		if _, err := r.declare(key, name, onValue); err != nil {
			return err
		}
		r.addUnknown(name)
	}
	r.named = len(names)
	return nil
}

// items returns a list's items, or the one value.
func items(v config.Value) []config.Value {
	if list, ok := v.List(); ok {
		return list
	}
	return []config.Value{v}
}

func (r *reader) nameSpace() error {
	names := slices.DeleteFunc(r.doc.Keys("domain"), func(name string) bool {
		return name == timeName || name == "dimension" || name == "where"
	})
	if len(names) == 0 || len(names) > maxDimension {
		return r.doc.Errorf("domain", "expected 1 to %d space coordinates, such as x = [0, 1]", maxDimension)
	}
	for _, name := range names {
		v, _ := r.doc.Get("domain." + name)
		if _, ok := v.List(); !ok {
			return v.Errorf("expected [low, high]; [domain] holds a range for each coordinate and for t, and may hold dimension and where")
		}
	}
	names, err := r.multiply(names)
	if err != nil {
		return err
	}
	for i, name := range names {
		if name == normalName {
			return r.doc.Errorf(r.rangeKey(name), "the subscript n is the outward derivative, so a coordinate cannot be called n; rename it")
		}
		axis, err := r.declare(r.rangeKey(name), name, onSpace)
		if err != nil {
			return err
		}
		r.space, r.axisOf[name], r.kinds[normalVar(axis)] = append(r.space, axis), i, onNormal
	}
	for _, u := range r.unknowns {
		if r.isDerivative(u.Name()) {
			return r.doc.Errorf("problem.unknown", "%s is a derivative of another unknown; choose another name", u)
		}
	}
	return nil
}

// multiply applies domain.dimension to the coordinates' names.
func (r *reader) multiply(names []string) ([]string, error) {
	v, ok := r.doc.Get("domain.dimension")
	if !ok {
		return names, nil
	}
	d, err := v.Int()
	switch {
	case err != nil:
		return nil, err
	case d < 1 || d > maxDimension:
		return nil, v.Errorf("%d is outside the limits of 1 to %d", d, maxDimension)
	case len(names) > 1:
		return nil, v.Errorf("it multiplies one coordinate, but there are %d; keep only %s, or remove dimension", len(names), names[0])
	}
	r.family = names[0]
	names = make([]string, d)
	for i := range names {
		names[i] = fmt.Sprint(r.family, i+1)
	}
	return names, r.claim("domain."+r.family, r.family)
}

func (r *reader) rangeKey(coordinate string) string {
	if r.family != "" {
		coordinate = r.family
	}
	return "domain." + coordinate
}

// nameOthers names the parameters, the fitted constants and the constants.
func (r *reader) nameOthers() error {
	err := r.nameEach("parameters", maxParameters, func(key, name string) error {
		value, _ := r.doc.Get(key)
		if _, err := value.Float(); err == nil { // one member of the family
			r.constants[name] = value
			return r.claim(key, name)
		}
		axis, err := r.declare(key, name, onParameter)
		r.parameters = append(r.parameters, axis)
		return err
	})
	if err != nil {
		return err
	}
	err = r.nameEach("fit.constants", maxParameters, func(key, name string) error {
		_, err := r.declare(key, name, onFitted)
		return err
	})
	if err != nil {
		return err
	}
	err = r.nameEach("fit.functions", maxFunctions, func(key, name string) error {
		r.constants[name], _ = r.doc.Get(key)
		return r.claim(key, name)
	})
	if err != nil {
		return err
	}
	return r.nameEach("constants", maxConstants, func(key, name string) error {
		r.constants[name], _ = r.doc.Get(key)
		return r.claim(key, name)
	})
}

func (r *reader) nameEach(table string, limit int, define func(key, name string) error) error {
	names := r.doc.Keys(table)
	if len(names) > limit {
		return r.doc.Errorf(table, "%d names are more than the limit of %d", len(names), limit)
	}
	for _, name := range names {
		key := table + "." + name
		if r.isDerivative(name) {
			return r.doc.Errorf(key, "%s is a derivative of an unknown; choose another name", name)
		}
		if err := define(key, name); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readRanges() error {
	for i := range r.space {
		if a := &r.space[i]; i > 0 && r.family != "" {
			a.Low, a.High = r.space[0].Low, r.space[0].High
		} else if err := r.readRange(r.rangeKey(a.Name), a); err != nil {
			return err
		}
	}
	for i := range r.parameters {
		a := &r.parameters[i]
		if err := r.readRange("parameters."+a.Name, a); err != nil {
			return err
		}
		a.Log = a.Low > 0 && a.High >= decade*a.Low
	}
	if r.steady {
		return nil
	}
	return r.readRange("domain.t", &r.time)
}

func (r *reader) readRange(key string, a *Axis) (err error) {
	v, _ := r.doc.Get(key)
	ends, _ := v.List()
	if len(ends) != 2 {
		return v.Errorf("expected [low, high], with a point for decimals, such as [0, 1.5]")
	}
	if a.Low, err = r.number(ends[0]); err != nil {
		return err
	}
	if a.High, err = r.number(ends[1]); err != nil {
		return err
	}
	switch width := a.width(); {
	case width <= 0:
		return v.Errorf("the range from %g to %g is empty; write [low, high] with low below high", a.Low, a.High)
	case width < narrowest*math.Abs(a.High):
		return v.Errorf("the range from %v to %v is too narrow for its size; measure %s from its low end", a.Low, a.High, a.Name)
	case width > widest || width < 1/widest:
		return v.Errorf("the range's width %g is outside the limits of %g to %g; change the units", width, 1/widest, widest)
	}
	return nil
}

func (a Axis) width() float64 { return a.High - a.Low }

package problem

import (
	"maps"
	"math"
	"slices"

	"pinn/internal/config"
	"pinn/internal/formula"
	"pinn/internal/input"
)

const (
	dataKey = "fit.data"
	// onEdge is how far outside the domain, relative to its size, a measurement may lie
	// because its coordinates were rounded.
	onEdge = 1e-6
)

func (r *reader) readFit() error {
	if _, ok := r.doc.Get("fit"); !ok {
		return nil
	}
	if len(r.parameters) > 0 {
		return r.doc.Errorf("fit", "[fit] cannot be combined with [parameters]; give each parameter one value, or fit it")
	}
	r.fit = &Fit{}
	for _, name := range r.doc.Keys("fit.constants") {
		c, err := r.readFitted(name)
		if err != nil {
			return err
		}
		r.fit.Constants = append(r.fit.Constants, c)
	}
	if len(r.fit.Constants) == 0 {
		return r.doc.Errorf("fit.constants", "missing; under [fit.constants], name what to find, such as D = { guess = 1 }")
	}
	return r.readMeasurements()
}

func (r *reader) readFitted(name string) (c Fitted, err error) {
	key := "fit.constants." + name
	v, _ := r.doc.Get(key)
	guess, ok := v.Field("guess")
	if !v.IsTable() {
		return c, v.Errorf("expected a table such as { guess = 1 }, which may also hold min and max")
	}
	if err := r.doc.Only(key, "guess", "min", "max"); err != nil {
		return c, err
	}
	if !ok {
		return c, v.Errorf("the guess is missing; add one, as in { guess = 1 }")
	}
	c.Name = name
	if c.Guess, err = r.number(guess); err != nil {
		return c, err
	}
	if c.Min, err = r.bound(v, "min", math.Inf(-1)); err != nil {
		return c, err
	}
	if c.Max, err = r.bound(v, "max", math.Inf(1)); err != nil {
		return c, err
	}
	if c.Min >= c.Max || c.Guess < c.Min || c.Guess > c.Max {
		return c, v.Errorf("the guess %g is not in the range from %g to %g; set min below max, with the guess between them", c.Guess, c.Min, c.Max)
	}
	if !r.affectsSolution(r.variables[name]) {
		return c, v.Errorf("%s is not in the equation, the start or a boundary condition, so no data can determine it; use it or remove it", name)
	}
	return c, nil
}

func (r *reader) bound(table config.Value, name string, unbounded float64) (float64, error) {
	if v, ok := table.Field(name); ok {
		return r.number(v)
	}
	return unbounded, nil
}

func (r *reader) affectsSolution(v Expr) bool {
	for _, c := range r.conditions {
		if c.residual.Uses(v) {
			return true
		}
	}
	return r.equation.Uses(v) || r.start.Uses(v)
}

func (r *reader) readMeasurements() error {
	v, ok := r.doc.Get(dataKey)
	if !ok {
		return r.doc.Errorf(dataKey, `missing; under [fit], name the measurements, such as data = "readings.csv"`)
	}
	path, err := v.Text()
	if err != nil {
		return err
	}
	t, err := r.readTable(path)
	if err != nil {
		return v.Errorf("%w", err)
	}
	axes := append(slices.Clone(r.space), r.time)
	var names []string
	for _, a := range axes {
		names = append(names, a.Name)
	}
	rows, err := t.Select(append(names, r.unknown), true)
	if err != nil {
		return v.Errorf("%w", err)
	}
	r.fit.Points, r.fit.Values, r.fit.Skipped = rows.Columns[:len(axes)], rows.Columns[len(axes)], rows.Skipped
	if n, unknowns := len(r.fit.Values), len(r.fit.Constants); n < unknowns {
		return v.Errorf("%d measurements cannot determine %d constants; add rows to %s", n, unknowns, path)
	}
	if row, beyond := r.firstOutside(axes); row >= 0 {
		return v.Errorf("%s:%d: the measurement is outside the domain, beyond %s; check its units, widen the domain or remove the row",
			path, rows.Lines[row], beyond)
	}
	return nil
}

// firstOutside returns a measurement that is outside the domain, or -1, and the key that
// excludes it. Those that only rounding put outside the box are moved onto it.
func (r *reader) firstOutside(axes []Axis) (row int, key string) {
	at := newPoints(len(r.fit.Values))
	for i, a := range axes {
		column := r.fit.Points[i]
		for row, x := range column {
			if column[row] = min(max(x, a.Low), a.High); math.Abs(column[row]-x) > onEdge*a.width() {
				return row, r.owners[a.Name]
			}
		}
		at.columns[a.Var] = column
	}
	for _, c := range r.cuts {
		var change []Expr // of the level over the box, to first order
		for _, a := range r.space {
			change = append(change, formula.Mul(formula.Num(onEdge*a.width()), abs(c.level.Diff(a.Var))))
		}
		excess := at.eval(formula.Sub(c.level, formula.Add(change...)))
		if row := slices.IndexFunc(excess, positive); row >= 0 {
			return row, c.key()
		}
	}
	return -1, ""
}

// valued returns the fit with its constants at values, or else at their guesses.
func (f *Fit) valued(values map[string]float64) (*Fit, error) {
	unused := maps.Clone(values)
	if f != nil {
		f = &Fit{slices.Clone(f.Constants), f.Points, f.Values, f.Skipped}
		for i := range f.Constants {
			c := &f.Constants[i]
			c.Value = c.Guess
			if v, ok := values[c.Name]; ok {
				c.Value = v
			}
			if !finite(c.Value) {
				return nil, input.Errorf("fit.constants.%s: the value %g is not finite; give it a min and a max", c.Name, c.Value)
			}
			delete(unused, c.Name)
		}
	}
	if len(unused) > 0 {
		return nil, input.Errorf("%q is not under [fit.constants], so it cannot be given a value", slices.Sorted(maps.Keys(unused))[0])
	}
	return f, nil
}

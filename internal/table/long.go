package table

import (
	"fmt"
	"slices"
	"strings"

	"pinn/internal/input"
)

// Query names what to read of another solver's result.
type Query struct {
	// Space are coordinates. Others are the parameters and t, which COMSOL puts in its headings.
	Space, Others []string
	// Fixed holds the inputs that the caller gives. A column whose heading has another value is left out.
	Fixed map[string]float64
	// Values are the quantities wanted. The file must have at least one. If only one is wanted and
	// the file has only one, their names need not agree.
	Values []string
}

// Result has a row for each point, and a column for each of the query's Space and Others and then of Values.
type Result struct {
	Selection
	// Values are those of the query that the file has.
	Values []string
	// Stamps are the distinct values of Others, if they come from headings.
	Stamps []Stamp
}

// MissingError reports one of a query's Others that the file does not give.
type MissingError struct{ Name string }

func (e *MissingError) Error() string { return fmt.Sprintf("no column or heading gives %s", e.Name) }

func (t *Table) missing(h header, name string) error {
	return t.errorAt(h.line, "%w", &MissingError{name})
}

func (t *Table) givenTwice(l label) error {
	return input.Errorf("%s: has a column %s, and the command gives its value too; keep one of them", t.name, l.name)
}

// Long reads another solver's result: a long table with a column for each input, or COMSOL's export
// with a column for each quantity and time. Rows with a missing value are left out and counted.
func (t *Table) Long(q Query) (Result, error) {
	if h, first := t.stacked(q); first > 0 {
		return t.unstack(h, first, q)
	}
	inputs := slices.Concat(q.Space, q.Others)
	names := slices.Concat(inputs, q.Values)
	h, err := t.headerFor(names)
	if err != nil {
		return Result{}, err
	}
	columns := h.match(names)
	if k := slices.IndexFunc(columns[:len(inputs)], func(i int) bool { return i < 0 }); k >= len(q.Space) && columns[k] == absent {
		return Result{}, t.missing(h, inputs[k])
	} else if k >= 0 {
		_, err := t.locate(h, names)
		return Result{}, err
	}
	left := header{line: h.line}
	for i, l := range h.labels {
		if _, fixed := q.Fixed[l.name]; fixed {
			return Result{}, t.givenTwice(l)
		}
		// A wanted column with no numbers stays, so that the message is about its cells.
		wanted := slices.ContainsFunc(q.Values, func(name string) bool { return strings.EqualFold(name, l.name) })
		if (wanted || t.isNumeric(i) && !h.isIndex(i)) && !slices.Contains(columns[:len(inputs)], i) {
			left.labels = append(left.labels, l)
		}
	}
	values, found, err := t.quantities(left, q.Values)
	if err != nil {
		return Result{}, err
	}
	for _, l := range left.labels {
		if _, fixed := q.Fixed[strings.ToLower(l.name)]; fixed && !slices.Contains(found, l) {
			return Result{}, t.givenTwice(l)
		}
	}
	columns = columns[:len(inputs)]
	for _, l := range found {
		columns = append(columns, slices.Index(h.labels, l))
	}
	s, err := t.read(h, columns, true)
	if err == nil {
		s, err = t.complete(s)
	}
	return Result{Selection: s, Values: values}, err
}

// quantities returns those of wanted that are among the labels of h, and the label of each.
func (t *Table) quantities(h header, wanted []string) (names []string, labels []label, err error) {
	if len(wanted) == 1 && len(h.labels) == 1 {
		return wanted, h.labels, nil
	}
	for k, i := range h.match(wanted) {
		switch i {
		case absent:
		case ambiguous:
			return nil, nil, t.repeated(h, wanted[k])
		default:
			names, labels = append(names, wanted[k]), append(labels, h.labels[i])
		}
	}
	if names == nil {
		var have []string
		for _, l := range h.labels {
			have = append(have, l.name)
		}
		return nil, nil, t.errorAt(h.line, "no column %s among the values (%s); add one, or rename it in the header%s",
			list(wanted), list(have), input.Suggest(wanted[0], have))
	}
	return names, labels, nil
}

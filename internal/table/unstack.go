package table

import (
	"fmt"
	"math"
	"slices"
)

// stacked returns COMSOL's header and its first column of values, or 0 if the table is of another kind.
func (t *Table) stacked(q Query) (header, int) {
	for _, h := range slices.Backward(t.headers) {
		if first := slices.IndexFunc(h.labels, isStamped); first > 0 {
			return h, first
		}
	}
	h := t.lastHeader()
	hasOthers := slices.ContainsFunc(h.labels, func(l label) bool {
		_, fixed := q.Fixed[l.name]
		return fixed || slices.Contains(q.Others, l.name)
	})
	if hasOthers || t.dimension >= len(h.labels) {
		return h, 0
	}
	return h, t.dimension
}

func isStamped(l label) bool {
	_, stamps := splitHeading(l.text)
	return stamps != nil
}

// sheet is a column of values: one quantity, at one value of each of the query's Others.
type sheet struct {
	column   int
	quantity label
	stamps   []Stamp
}

// key is equal for sheets whose stamps are.
func (s sheet) key() string {
	values := make([]float64, len(s.stamps))
	for i, stamp := range s.stamps {
		values[i] = stamp.Value
	}
	return fmt.Sprint(values)
}

// unstack turns the columns from first on into rows, with the points changing fastest.
func (t *Table) unstack(h header, first int, q Query) (Result, error) {
	columns, err := t.coordinates(h, first, q.Space)
	if err != nil {
		return Result{}, err
	}
	sheets, err := t.sheets(h, first, q)
	if err != nil {
		return Result{}, err
	}
	present := header{line: h.line}
	for _, s := range sheets {
		if !slices.Contains(present.labels, s.quantity) {
			present.labels = append(present.labels, s.quantity)
		}
	}
	values, quantities, err := t.quantities(present, q.Values)
	if err != nil {
		return Result{}, err
	}
	stacks, err := t.stacks(h, sheets, quantities)
	if err != nil {
		return Result{}, err
	}
	h.labels = slices.Clone(h.labels)
	for _, stack := range stacks {
		for _, s := range stack {
			columns = append(columns, s.column)
			h.labels[s.column].unit = ""
		}
		lead := &h.labels[stack[0].column] // says the quantity's unit, once
		lead.name, lead.unit = stack[0].quantity.name, stack[0].quantity.unit
	}
	wide, err := t.read(h, columns, true)
	if err != nil {
		return Result{}, err
	}
	r := Result{Selection: lengthen(wide, len(q.Space), stacks[0]), Values: values, Stamps: distinctStamps(stacks[0])}
	_, all := splitHeading(h.labels[stacks[0][0].column].text)
	for _, s := range all {
		if _, fixed := q.Fixed[s.Name]; s.unit != "" && (fixed || slices.Contains(q.Others, s.Name)) {
			r.Units = append(r.Units, s.Name+": "+s.unit)
		}
	}
	r.Selection, err = t.complete(r.Selection)
	return r, err
}

// coordinates finds space among the first n columns. COMSOL has its own names for
// coordinates, so if it shares none with space they are taken in order.
func (t *Table) coordinates(h header, n int, space []string) ([]int, error) {
	if n != len(space) {
		return nil, t.errorAt(h.line, "%d columns of coordinates, but %d are needed: %s; export a result of that dimension", n, len(space), list(space))
	}
	h.labels = h.labels[:n]
	columns := h.match(space)
	if slices.ContainsFunc(columns, func(i int) bool { return i != absent }) {
		return t.locate(h, space)
	}
	for i := range columns {
		columns[i] = i
	}
	return columns, nil
}

// sheets returns the columns from first on that agree with the query's fixed inputs.
func (t *Table) sheets(h header, first int, q Query) (sheets []sheet, err error) {
	var other Stamp
	for i := first; i < len(h.labels); i++ {
		quantity, stamps := splitHeading(h.labels[i].text)
		if k := slices.IndexFunc(stamps, func(s Stamp) bool {
			value, fixed := q.Fixed[s.Name]
			return fixed && !(math.Abs(value-s.Value) <= s.Slack)
		}); k >= 0 {
			other = stamps[k]
			continue
		}
		s := sheet{column: i, quantity: quantity}
		for _, name := range q.Others {
			k := slices.IndexFunc(stamps, func(s Stamp) bool { return s.Name == name })
			if k < 0 {
				return nil, t.missing(h, name)
			}
			s.stamps = append(s.stamps, stamps[k])
		}
		sheets = append(sheets, s)
	}
	if sheets == nil {
		return nil, t.errorAt(h.line, "no column is at %s = %v; give a value that a heading has, such as %v, or none",
			other.Name, q.Fixed[other.Name], other.Value)
	}
	return sheets, nil
}

// stacks returns the sheets of each quantity, all in the order of the first's stamps.
func (t *Table) stacks(h header, sheets []sheet, quantities []label) ([][]sheet, error) {
	leads := slices.DeleteFunc(slices.Clone(sheets), func(s sheet) bool { return s.quantity != quantities[0] })
	stacks := make([][]sheet, len(quantities))
	for k, quantity := range quantities {
		byKey := map[string]sheet{}
		for _, s := range sheets {
			if s.quantity != quantity {
				continue
			}
			if twin, twice := byKey[s.key()]; twice {
				return nil, t.errorAt(h.line, "%s and %s are for the same inputs of this solution; export one set of parameters, with distinct times",
					h.title(twin.column), h.title(s.column))
			}
			byKey[s.key()] = s
		}
		for _, lead := range leads {
			s, found := byKey[lead.key()]
			if !found {
				return nil, t.errorAt(h.line, "no column of %s goes with %s; export every quantity at the same times", quote(quantity.name), h.title(lead.column))
			}
			stacks[k] = append(stacks[k], s)
		}
	}
	return stacks, nil
}

// lengthen repeats the first space columns of wide for each sheet of a stack, adds the stamps, and
// joins the remaining columns a stack at a time.
func lengthen(wide Selection, space int, stack []sheet) Selection {
	long := Selection{Lines: slices.Repeat(wide.Lines, len(stack)), Units: wide.Units}
	for _, c := range wide.Columns[:space] {
		long.Columns = append(long.Columns, slices.Repeat(c, len(stack)))
	}
	for k := range stack[0].stamps {
		column := make([]float64, len(long.Lines))
		for i := range column {
			column[i] = stack[i/len(wide.Lines)].stamps[k].Value
		}
		long.Columns = append(long.Columns, column)
	}
	for quantity := range slices.Chunk(wide.Columns[space:], len(stack)) {
		long.Columns = append(long.Columns, slices.Concat(quantity...))
	}
	return long
}

func distinctStamps(stack []sheet) (all []Stamp) {
	for k := range stack[0].stamps {
		start, seen := len(all), map[float64]bool{}
		for _, s := range stack {
			if stamp := s.stamps[k]; !seen[stamp.Value] {
				all, seen[stamp.Value] = append(all, stamp), true
			}
		}
		markRounded(all[start:])
	}
	return all
}

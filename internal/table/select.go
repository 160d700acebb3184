package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"pinn/internal/input"
)

// Selection is some columns of a table, as numbers.
type Selection struct {
	Columns [][]float64
	Lines   []int    // the file's line of each row
	Skipped int      // rows left out for a missing value
	Units   []string // "z: m" for each selected heading with a unit, after any "length: m" of COMSOL's
}

// Select returns the columns with the given names: exact names first, then any letter case.
// A missing value is an error, or with skipEmpty its row is left out and counted.
func (t *Table) Select(names []string, skipEmpty bool) (Selection, error) {
	h, err := t.headerFor(names)
	if err != nil {
		return Selection{}, err
	}
	columns, err := t.locate(h, names)
	if err != nil {
		return Selection{}, err
	}
	s, err := t.read(h, columns, skipEmpty)
	if err != nil {
		return Selection{}, err
	}
	return t.complete(s)
}

// Has reports whether [Table.Select] finds a column for name when others are wanted too.
func (t *Table) Has(name string, others []string) bool {
	names := append(slices.DeleteFunc(slices.Clone(others), func(o string) bool { return o == name }), name)
	h, err := t.headerFor(names)
	return err == nil && h.match(names)[len(names)-1] != absent
}

// read converts the given columns of the rows below h. With allowMissing a missing value is NaN.
func (t *Table) read(h header, columns []int, allowMissing bool) (Selection, error) {
	// A row has a character for each column, which bounds the room that blank lines can claim.
	body := t.text[h.body.offset:]
	rows := min(strings.Count(body, "\n"), len(body)/(2*max(len(columns), 1))) + 1
	s := Selection{Lines: make([]int, 0, rows), Units: t.units()}
	for _, i := range columns {
		s.Columns = append(s.Columns, make([]float64, 0, rows))
		if l := h.labels[i]; l.unit != "" && l.unit != "1" { // COMSOL's unit for a pure number
			s.Units = append(s.Units, l.name+": "+l.unit)
		}
	}
	var marks decimalMarks
	scan := t.scanFrom(h.body, t.sep)
	for scan.scan() {
		if t.isComment(scan) {
			continue
		}
		if err := t.checkWidth(h, scan); err != nil {
			return s, err
		}
		for k, i := range columns {
			cell := ""
			if i < len(scan.cells) {
				cell = scan.cells[i]
			}
			v, ok := number(cell)
			switch {
			case ok:
				marks.see(cell, scan.first)
			case !isMissing(cell):
				return s, t.errorAt(scan.first, "column %s: %s is not a finite number; %s", h.title(i), quote(cell), remedy(cell))
			case allowMissing:
				v = math.NaN()
			default:
				return s, t.errorAt(scan.first, "column %s has no value; fill it in or remove the row", h.title(i))
			}
			s.Columns[k] = append(s.Columns[k], v)
		}
		s.Lines = append(s.Lines, scan.first)
	}
	if err := t.scanError(scan); err != nil {
		return s, err
	}
	return s, t.checkMarks(marks)
}

// title names a column in a message.
func (h header) title(column int) string {
	if text := h.labels[column].text; text != "" {
		return quote(text)
	}
	return strconv.Itoa(column + 1)
}

// isComment tells a comment or a commented-out row from a row that starts with a
// spreadsheet's "#DIV/0!" or a label such as "#3".
func (t *Table) isComment(s *scanner) bool {
	rest, marked := uncommented(s.cells[0])
	if !marked {
		return false
	}
	if isRemark(s.raw) || len(s.cells) == 1 {
		return true
	}
	fault := isMissing(s.cells[0]) || strings.ContainsAny(rest, "!?")
	return t.isNumeric(0) && !fault
}

// checkWidth refuses a row whose cells may have slipped into the wrong columns.
func (t *Table) checkWidth(h header, s *scanner) error {
	have, want := len(s.cells), len(h.labels)
	switch {
	case t.sep == spaces && have != want:
		return t.errorAt(s.first, "%d values for %d columns; between spaces, each heading must be one word and no cell may be empty", have, want)
	case t.sep == ',' && have > want:
		return t.errorAt(s.first, "%d values for %d columns; name every column, and with decimal commas separate the columns by semicolons", have, want)
	case have > want:
		return t.errorAt(s.first, "%d values for %d columns; name every column, and use one separator throughout", have, want)
	}
	return nil
}

// complete drops and counts the rows of s that have a NaN. Some row must remain.
func (t *Table) complete(s Selection) (Selection, error) {
	kept := 0
	for i, line := range s.Lines {
		if slices.ContainsFunc(s.Columns, func(c []float64) bool { return math.IsNaN(c[i]) }) {
			s.Skipped++
			continue
		}
		if kept < i {
			for _, c := range s.Columns {
				c[kept] = c[i]
			}
			s.Lines[kept] = line
		}
		kept++
	}
	if kept == 0 && s.Skipped > 0 {
		return Selection{}, t.errorAt(s.Lines[0], "this row and every later one have an empty value; look for an empty column")
	} else if kept == 0 {
		return Selection{}, input.Errorf("%s: no complete row of numbers below the header; add the data", t.name)
	}
	s.Lines = s.Lines[:kept]
	for k := range s.Columns {
		s.Columns[k] = s.Columns[k][:kept]
	}
	return s, nil
}

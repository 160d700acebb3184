package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// respell writes a typeset minus, a decimal comma and Fortran's exponent as Go reads them.
var respell = strings.NewReplacer("−", "-", "–", "-", ",", ".", "D", "e", "d", "e")

// number returns the finite number in a cell.
func number(cell string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil {
		v, err = strconv.ParseFloat(respell.Replace(cell), 64)
	}
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0) && !strings.HasSuffix(cell, ",")
}

// isMissing reports whether a cell says that it has no value.
func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none":
		return true
	}
	return false
}

var (
	grouped    = regexp.MustCompile(`^[-+−]?\d{1,3}([,.'’ \x{a0}\x{202f}]\d{3})+([.,]\d+)?$`)
	maybeGroup = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2},\d{3}$`)
)

// remedy says what to do about a cell that is not a number.
func remedy(cell string) string {
	if grouped.MatchString(cell) {
		return "save the numbers without thousands separators"
	}
	return "write a plain number such as 1.5e-3, with any unit in the header"
}

// quote quotes a cell for a message, cutting a long one short.
func quote(cell string) string {
	const shown = 40
	return fmt.Sprintf("%.*q", shown, cell)
}

// sighting is a cell and its line, or zero.
type sighting struct {
	cell string
	line int
}

// decimalMarks gathers the evidence on whether "1,234" is about one or about a thousand.
type decimalMarks struct {
	point, comma sighting
	decimalComma bool // some comma cannot be a thousands separator
}

func (d *decimalMarks) see(cell string, line int) {
	if d.point.line == 0 && strings.Contains(cell, ".") {
		d.point = sighting{cell, line}
	}
	if !d.decimalComma && strings.Contains(cell, ",") {
		d.decimalComma = !maybeGroup.MatchString(cell)
		if d.comma.line == 0 {
			d.comma = sighting{cell, line}
		}
	}
}

// checkMarks refuses commas that may separate thousands. Between semicolons they are decimal.
func (t *Table) checkMarks(d decimalMarks) error {
	switch {
	case d.comma.line == 0:
		return nil
	case d.point.line != 0:
		return t.errorAt(d.comma.line, "%s has a comma but %s on line %d has a point; use one decimal mark and no thousands separators",
			quote(d.comma.cell), quote(d.point.cell), d.point.line)
	case !d.decimalComma && t.sep != ';':
		return t.errorAt(d.comma.line, "the comma in %s may be a decimal mark or a thousands separator; use decimal points and no thousands separators",
			quote(d.comma.cell))
	}
	return nil
}

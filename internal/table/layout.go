package table

import (
	"regexp"
	"slices"
	"strings"

	"pinn/internal/input"
)

// The layout is judged from the start of the file: room for any logger's preamble and some data.
const (
	sampleRows  = 500
	sampleBytes = 2 * maxLineBytes
)

// separators are in order of preference: tab-separated rows also split at white space.
var separators = []byte{'\t', ';', ',', '|', spaces}

var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([\t;,| ])"?[\t;,\r]*\n`)

// row is a line of the sample.
type row struct {
	cells   []string
	numbers []int // which cells are numbers, with thousands separators or without
	raw     string
	line    int
	end     position
}

// findLayout finds the separator, the columns of numbers and the lines above the data.
func (t *Table) findLayout() error {
	candidates := separators
	if m := separatorLine.FindStringSubmatch(t.text); m != nil {
		candidates, t.top = []byte(m[1]), position{len(m[0]), 1}
	}
	var rows []row
	var best fit
	for _, sep := range candidates {
		sample, err := t.sample(sep)
		if err != nil {
			return err
		}
		if f := fitOf(sample); rows == nil || slices.Compare(f[:], best[:]) > 0 {
			rows, best, t.sep = sample, f, sep
		}
	}
	if len(rows) == 0 {
		return input.Errorf("%s: the file is empty; a table needs a header and rows of numbers", t.name)
	}
	t.numeric = numericColumns(rows)
	for _, r := range rows {
		if t.isData(r) {
			break
		}
		t.headers = append(t.headers, t.newHeader(r))
	}
	return nil
}

func (t *Table) sample(sep byte) ([]row, error) {
	var rows []row
	s := t.scanFrom(t.top, sep)
	for len(rows) < sampleRows && s.offset < sampleBytes && s.scan() {
		r := row{cells: slices.Clone(s.cells), raw: s.raw, line: s.first, end: s.position}
		if !isRemark(s.raw) {
			for i, cell := range r.cells {
				if _, ok := number(cell); ok || grouped.MatchString(cell) {
					r.numbers = append(r.numbers, i)
				}
			}
		}
		rows = append(rows, r)
	}
	return rows, t.scanError(s)
}

// fit ranks a separator by the characters that it turns into numbers, then by the lines that it splits.
type fit [2]int

func fitOf(rows []row) fit {
	var characters, split int
	for _, r := range rows {
		if len(r.cells) < 2 {
			continue
		}
		for _, i := range r.numbers {
			characters += len(r.cells[i])
		}
		if !isRemark(r.raw) && !strings.ContainsAny(strings.Join(r.cells, ""), "\t;,") {
			split++
		}
	}
	return fit{characters, split}
}

// numericColumns marks the columns that hold a number in at least half of the rows that have any.
func numericColumns(rows []row) []bool {
	var counts []int
	total := 0
	for _, r := range rows {
		for _, i := range r.numbers {
			for len(counts) <= i {
				counts = append(counts, 0)
			}
			counts[i]++
		}
		total += min(len(r.numbers), 1)
	}
	numeric := make([]bool, len(counts))
	for i, n := range counts {
		numeric[i] = 2*n >= total
	}
	return numeric
}

func (t *Table) isNumeric(column int) bool { return column < len(t.numeric) && t.numeric[column] }

// isData tells a row of data from a line above it such as "Rate,10": most columns of numbers hold one.
func (t *Table) isData(r row) bool {
	balance := 0
	for i, numeric := range t.numeric {
		if _, found := slices.BinarySearch(r.numbers, i); numeric && found {
			balance++
		} else if numeric {
			balance--
		}
	}
	return balance > 0
}

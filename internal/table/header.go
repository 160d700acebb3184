package table

import (
	"regexp"
	"slices"
	"strings"

	"pinn/internal/input"
)

// header is a line read as the names of the columns.
type header struct {
	labels  []label
	line    int
	body    position // where the rows below it start
	comment bool
	numbers bool // it holds a number, so it may be a faulty row of data
}

// label is a column's heading: "z (m)" has the name z and the unit m.
type label struct{ text, name, unit string }

var (
	unitCell = regexp.MustCompile(`^(?:\(([^\d.].*|1|1/.*)\)|\[(.*)\]|((?:[\pL°℃]|1/)\S{0,9}|[%$])|-)$`)
	withUnit = regexp.MustCompile(`^(.+?)\s*(?:\((.*)\)|\[(.*)\]|/\s*(.+)|(?:,| in )\s*(.+))$`)
)

func newLabel(text string) label {
	if m := withUnit.FindStringSubmatch(text); m != nil {
		return label{text, m[1], strings.Join(m[2:], "")}
	}
	return label{text: text, name: text}
}

func (t *Table) newHeader(r row) header {
	cells := r.cells
	text, marked := uncommented(r.raw)
	if marked {
		cells = split(text, t.sep)
		if len(cells) == 1 { // numpy.savetxt writes its header as given, whatever the delimiter
			cells = joinWords(split(strings.ReplaceAll(text, ",", " "), spaces))
		}
	}
	if t.sep == spaces {
		cells = joinWords(cells)
	} else {
		cells = joinStamps(cells)
	}
	h := header{line: r.line, body: r.end, comment: marked, numbers: len(r.numbers) > 0}
	for _, cell := range cells {
		h.labels = append(h.labels, newLabel(cell))
	}
	t.takeUnitRow(&h)
	return h
}

func split(line string, sep byte) []string {
	s := scanner{text: line, sep: sep}
	s.scan()
	return s.cells
}

// joinWords restores headings that white space cut up: "z (m)", "T / K", "u (1) @ 2: t=0 s, a=2".
func joinWords(words []string) []string {
	var cells []string
	start, depth, stamped := 0, 0, false
	for i, word := range words {
		depth += strings.Count(word, "(") + strings.Count(word, "[") - strings.Count(word, ")") - strings.Count(word, "]")
		stamped = stamped || strings.Contains(word, "@")
		if rest := words[i+1:]; len(rest) > 0 {
			continues := strings.IndexAny(rest[0], "([/@") == 0 || word == "/" || word == "@" || stamped && continuesStamps(word, rest)
			if depth > 0 || continues {
				continue
			}
		}
		cells = append(cells, strings.TrimSuffix(strings.Join(words[start:i+1], " "), ","))
		start, depth, stamped = i+1, 0, false
	}
	return cells
}

// takeUnitRow adds to h a row of units directly below it, as data loggers write.
func (t *Table) takeUnitRow(h *header) {
	s := t.scanFrom(h.body, t.sep)
	if !s.scan() || len(s.cells) > len(h.labels) {
		return
	}
	labels, found := slices.Clone(h.labels), false
	for i, cell := range s.cells {
		if cell == "" {
			continue
		}
		m := unitCell.FindStringSubmatch(cell)
		if m == nil || isMissing(cell) || strings.EqualFold(cell, "inf") {
			return
		}
		labels[i].unit = strings.Join(m[1:], "")
		found = found || t.isNumeric(i)
	}
	if found {
		h.labels, h.body = labels, s.position
	}
}

const (
	absent    = -1
	ambiguous = -2
)

// match returns the column of each name, or absent or ambiguous. Exact names claim their
// columns first, so T and t are never confused.
func (h header) match(names []string) []int {
	columns := slices.Repeat([]int{absent}, len(names))
	taken := make([]bool, len(h.labels))
	for _, fold := range []func(string) string{func(s string) string { return s }, strings.ToLower} {
		free := map[string]int{}
		for i, l := range h.labels {
			if taken[i] {
				continue
			}
			for _, key := range slices.Compact([]string{fold(l.text), fold(l.name)}) {
				if _, twice := free[key]; twice {
					free[key] = ambiguous
				} else {
					free[key] = i
				}
			}
		}
		for k, name := range names {
			i, found := free[fold(name)]
			if !found || columns[k] != absent || i >= 0 && taken[i] {
				continue
			}
			if columns[k] = i; i >= 0 {
				taken[i] = true
			}
		}
	}
	return columns
}

// headerFor returns the line above the data that has most of names. Of equals it is
// the lowest, unless that is a comment below a plain line.
func (t *Table) headerFor(names []string) (header, error) {
	best, most := t.lastHeader(), 0
	for _, h := range t.headers {
		found := len(slices.DeleteFunc(h.match(names), func(i int) bool { return i == absent }))
		if found > most || found == most && found > 0 && (best.comment || !h.comment) {
			best, most = h, found
		}
	}
	if best.labels == nil {
		return best, input.Errorf("%s: no header above the numbers; add a first line that names the columns %s", t.name, list(names))
	}
	return best, nil
}

// lastHeader returns the lowest line of text above the data. It has no labels if there is none.
func (t *Table) lastHeader() header {
	for _, h := range slices.Backward(t.headers) {
		if !h.numbers {
			return h
		}
	}
	return header{body: t.top}
}

// locate returns the column of each name.
func (t *Table) locate(h header, names []string) ([]int, error) {
	columns := h.match(names)
	for k, i := range columns {
		switch i {
		case ambiguous:
			return nil, t.repeated(h, names[k])
		case absent:
			var all, unused []string
			for j, l := range h.labels {
				all = append(all, l.text)
				if !slices.Contains(columns, j) {
					unused = append(unused, l.name)
				}
			}
			return nil, t.errorAt(h.line, "no column %q: the header has %s and must name %s%s",
				names[k], list(all), list(names), input.Suggest(names[k], unused))
		}
	}
	return columns, nil
}

func (t *Table) repeated(h header, name string) error {
	return t.errorAt(h.line, "more than one column is named %q; rename or remove all but one", name)
}

// isIndex reports whether a column is the row numbers that pandas writes.
func (h header) isIndex(column int) bool {
	if column > 0 || len(h.labels) == 0 {
		return false
	}
	return slices.Contains([]string{"", "Unnamed: 0", "index"}, h.labels[0].text)
}

// list joins names for a message, cutting a long list short.
func list(names []string) string {
	const shown = 12
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

package table

import (
	"bufio"
	"encoding/csv"
	"strings"
)

const (
	spaces       = ' '
	commentMarks = "#%"
)

// position is a place between two lines of the text.
type position struct {
	offset int
	line   int // the number of the line before it
}

// scanner steps through the rows of a text, leaving out empty ones.
type scanner struct {
	position
	text   string
	sep    byte
	quoted *bufio.Reader

	// The current row, valid until the next call of scan.
	cells   []string // trimmed, without empty ones at the end
	first   int      // its first line
	raw     string   // the text of that line
	tooLong bool     // the scan stopped at a line past the limit
}

func (s *scanner) scan() bool {
	for s.offset < len(s.text) {
		rest := s.text[s.offset:]
		s.raw, _, _ = strings.Cut(rest, "\n")
		s.line++
		s.first = s.line
		if s.tooLong = len(s.raw) > maxLineBytes; s.tooLong {
			return false
		}
		if !strings.Contains(s.raw, `"`) || !s.splitQuoted(rest) {
			s.splitPlain()
		}
		for i, cell := range s.cells {
			s.cells[i] = strings.TrimSpace(cell)
		}
		for len(s.cells) > 0 && s.cells[len(s.cells)-1] == "" {
			s.cells = s.cells[:len(s.cells)-1]
		}
		if len(s.cells) > 0 {
			return true
		}
	}
	return false
}

func (s *scanner) splitPlain() {
	s.offset = min(s.offset+len(s.raw)+1, len(s.text))
	s.cells = s.cells[:0]
	if s.sep == spaces {
		for cell := range strings.FieldsSeq(s.raw) {
			s.cells = append(s.cells, cell)
		}
		return
	}
	rest := s.raw
	for i := strings.IndexByte(rest, s.sep); i >= 0; i = strings.IndexByte(rest, s.sep) {
		s.cells, rest = append(s.cells, rest[:i]), rest[i+1:]
	}
	s.cells = append(s.cells, rest)
}

// splitQuoted reads one CSV record, which may span lines. It reports false where the
// quotes are only text, such as an inch mark in a note.
func (s *scanner) splitQuoted(rest string) bool {
	if s.quoted == nil {
		s.quoted = bufio.NewReader(nil)
	}
	s.quoted.Reset(strings.NewReader(rest[:min(len(rest), maxLineBytes)]))
	r := csv.NewReader(s.quoted)
	r.Comma, r.TrimLeadingSpace = rune(s.sep), s.sep != '\t'
	cells, err := r.Read()
	if err != nil {
		return false
	}
	size := int(r.InputOffset())
	s.cells = cells
	s.offset += size
	s.line += strings.Count(rest[:size-1], "\n")
	return true
}

// uncommented returns text without its leading comment mark, and whether it had one.
func uncommented(text string) (string, bool) {
	text = strings.TrimLeft(text, " ")
	rest := strings.TrimLeft(text, commentMarks)
	return rest, len(rest) < len(text)
}

// isRemark reports whether a line is a comment beyond doubt: "# note", but not "#3" or "#N/A".
func isRemark(line string) bool {
	rest, marked := uncommented(line)
	return marked && strings.HasPrefix(rest, " ")
}

func (t *Table) scanFrom(p position, sep byte) *scanner {
	return &scanner{position: p, text: t.text, sep: sep}
}

// scanError says why s stopped short of the end, if it did.
func (t *Table) scanError(s *scanner) error {
	if s.tooLong {
		return t.errorAt(s.first, "longer than the limit of %d MiB for a line; write one row a line", maxLineBytes>>20)
	}
	return nil
}

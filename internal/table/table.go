// Package table reads tables of numbers as spreadsheets, NumPy, pandas and COMSOL save them.
//
// A Table keeps the file's text and its layout. Cells become numbers only when their
// column is asked for, so other columns may hold anything.
package table

import (
	"bytes"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pinn/internal/input"
)

const (
	maxBytes     = 1 << 30 // of a file: some fifteen million rows of three full-precision numbers
	maxLineBytes = 1 << 20 // some forty thousand columns
)

// Table is a text file of rows and columns.
type Table struct {
	name    string
	text    string
	sep     byte     // spaces stands for any run of white space
	numeric []bool   // which columns mostly hold numbers
	headers []header // the lines above the data, any of which may name the columns
	top     position // the start of the table, after any "sep=" line
	preamble
}

// Read reads the table in a file of at most 1 GiB.
func Read(path string) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("cannot read the table: %w", err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, input.Errorf("cannot read the table: %w", err)
	}
	return decode(path, f, info.Size())
}

// Parse reads the table in data. Messages call it name.
func Parse(name string, data []byte) (*Table, error) {
	return decode(name, bytes.NewReader(data), int64(len(data)))
}

// decode reads r, whose size is 0 if it is a pipe.
func decode(name string, r io.Reader, size int64) (*Table, error) {
	tooLarge := input.Errorf("%s: larger than the limit of %d MiB for a table; split the file", name, maxBytes>>20)
	if size > maxBytes {
		return nil, tooLarge
	}
	var b strings.Builder
	b.Grow(int(size))
	utf8 := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	if _, err := io.Copy(&b, io.LimitReader(utf8, maxBytes+1)); err != nil {
		return nil, input.Errorf("cannot read the table: %w", err)
	}
	if b.Len() > maxBytes {
		return nil, tooLarge
	}
	text := b.String()
	if strings.Contains(text, "\x00") {
		return nil, input.Errorf("%s: not UTF-8 text (a workbook, or UTF-16 with no byte-order mark?); save it as CSV UTF-8", name)
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // Excel's "CSV (Macintosh)"
	}
	t := &Table{name: name, text: text}
	if err := t.readPreamble(); err != nil {
		return nil, err
	}
	if err := t.findLayout(); err != nil {
		return nil, err
	}
	return t, nil
}

// errorAt reports bad input on a line of the file.
func (t *Table) errorAt(line int, format string, args ...any) error {
	return input.Errorf("%s:%d: "+format, append([]any{t.name, line}, args...)...)
}

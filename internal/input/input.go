// Package input describes faults in what a user supplied, which the command line
// reports with exit status 2.
package input

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Error is bad input. Its text gives the place, the cause and the remedy.
type Error struct{ err error }

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// Errorf formats an [Error].
func Errorf(format string, args ...any) error {
	return &Error{fmt.Errorf(format, args...)}
}

// Is reports whether bad input caused err.
func Is(err error) bool {
	var bad *Error
	return errors.As(err, &bad)
}

// Suggest returns `; did you mean "x"?` for the known name closest to name, or "" if none is close.
func Suggest(name string, known []string) string {
	const longest = 64 // beyond this a name is not a typing slip
	if len(name) > longest {
		return ""
	}
	letters := utf8.RuneCountInString
	best, nearest := "", 1+max(1, letters(name)/3)
	for _, k := range known {
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k))
		if d < nearest && d < max(letters(name), letters(k)) {
			best, nearest = k, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

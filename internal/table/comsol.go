package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// preamble is what COMSOL says above an export, on lines such as "% Length unit: mm".
type preamble struct {
	dimension  int // the number of columns of coordinates, or 0
	lengthUnit string
}

var (
	preambleLine = regexp.MustCompile(`^%\s*(Dimension|Length unit)[:,;\t]\s*([^\s,;]+)`)
	// The other two data formats start their coordinates with such a line, and their values with "% Data".
	sectionLine = regexp.MustCompile(`^%\s*(Grid|Coordinates)[\s,;]*$`)
	dataLine    = regexp.MustCompile(`\n%\s*Data\b`)
)

var formatNames = map[string]string{"Grid": "Grid", "Coordinates": "Sectionwise"}

func (t *Table) readPreamble() error {
	n := 0
	for line := range strings.Lines(t.text) {
		if n++; !strings.HasPrefix(line, "%") {
			break
		}
		if m := sectionLine.FindStringSubmatch(line); m != nil && dataLine.MatchString(t.text) {
			return t.errorAt(n, "this is COMSOL's %s format, which is not read; export again with Spreadsheet as the data format", formatNames[m[1]])
		}
		switch m := preambleLine.FindStringSubmatch(line); {
		case m == nil || m[2] == "null":
		case m[1] == "Dimension":
			t.dimension, _ = strconv.Atoi(m[2]) // anything else says nothing
		default:
			t.lengthUnit = m[2]
		}
	}
	return nil
}

// units returns the preamble's part of [Selection.Units].
func (p preamble) units() []string {
	if p.lengthUnit == "" {
		return nil
	}
	return []string{"length: " + p.lengthUnit}
}

// stampDigits is how many significant digits COMSOL keeps of a number in a heading.
const stampDigits = 5

// Stamp is the value that a heading gives the time or a parameter, as in "T (K) @ t=0.5 s".
type Stamp struct {
	Name  string
	Value float64
	// Slack is how far from Value the true value may lie.
	Slack float64
	// Rounded reports that it likely does: 0.33333 stands for something else, and 0.5 does not.
	Rounded bool

	unit   string
	digits int
}

var stampPattern = regexp.MustCompile(`([^\s,;:=]+)\s*=\s*([-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?)(?: ([^\s,;=]+)(?:[,;]|$))?`)

// splitHeading reads "T (K) @ 2: Time=0.5 s, L=2 m" as a quantity and its stamps. The time's is named t.
func splitHeading(text string) (label, []Stamp) {
	quantity, rest, _ := strings.Cut(text, "@")
	var stamps []Stamp
	for _, m := range stampPattern.FindAllStringSubmatch(rest, -1) {
		if value, ok := number(m[2]); ok {
			stamps = append(stamps, newStamp(m[1], value, m[3]))
		}
	}
	return newLabel(strings.TrimSpace(quantity)), stamps
}

func newStamp(name string, value float64, unit string) Stamp {
	s := Stamp{Name: name, Value: value, unit: unit}
	if name == "Time" {
		s.Name = "t"
	}
	if value != 0 {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		s.digits = len(strings.Replace(mantissa, ".", "", 1))
		s.Slack = math.Pow10(power+1-max(s.digits, stampDigits)) / 2
	}
	return s
}

// markRounded judges the stamps of one input. If any uses every digit, a shorter one may have lost
// zeros from its end, though only one in a thousand loses three.
func markRounded(stamps []Stamp) {
	const fewest = stampDigits - 2
	longest := 0
	for _, s := range stamps {
		longest = max(longest, s.digits)
	}
	for i, s := range stamps {
		stamps[i].Rounded = longest == stampDigits && s.digits >= fewest
	}
}

// continuesStamps reports whether the first of words belongs to the stamps that end with last.
// A word after a value is its unit, unless it starts a heading: a name, any unit in brackets, and "@".
func continuesStamps(last string, words []string) bool {
	switch {
	case strings.HasSuffix(last, ":"):
		return true
	case strings.HasSuffix(last, ",") || strings.HasSuffix(last, ";"):
		return strings.Contains(words[0], "=")
	case !strings.Contains(last, "=") || strings.Contains(words[0], "@"):
		return false
	}
	return len(words) == 1 || strings.IndexAny(words[1], "([@") != 0
}

// joinStamps restores headings that were cut at the separator between their stamps.
func joinStamps(cells []string) (joined []string) {
	for _, cell := range cells {
		if n := len(joined); n > 0 && strings.Contains(joined[n-1], "@") && strings.Contains(cell, "=") && !strings.Contains(cell, "@") {
			joined[n-1] += ", " + cell
		} else {
			joined = append(joined, cell)
		}
	}
	return joined
}

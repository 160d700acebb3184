package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// No key takes a date, and the parser takes a formula such as 1273-273.15 for one.
var dateKinds = []unstable.Kind{unstable.LocalDate, unstable.LocalTime, unstable.LocalDateTime, unstable.DateTime}

// set applies one KEY=VALUE. A value that is not TOML is a string without its quotes.
func (d *Document) set(set string) error {
	key, text, _ := strings.Cut(set, "=")
	key, text = strings.TrimSpace(key), strings.TrimSpace(text)
	if key == "" || text == "" {
		return d.errorAt(fromSet, set, errors.New("expected KEY=VALUE, such as train.seed=1"))
	}
	value, ok := parseValue(text)
	switch {
	case ok && !slices.Contains(dateKinds, value.Kind):
	case text[0] == '[' || text[0] == '{':
		return d.errorAt(fromSet, key, errors.New(`not a valid list or table; write it as in the file, such as [0, "2*pi"] or {guess = 1}`))
	default:
		value = &unstable.Node{Kind: unstable.String, Data: []byte(text)}
	}
	return d.assign(d.root, strings.Split(key, "."), value, fromSet)
}

// parseValue reads text as one TOML value and nothing more.
func parseValue(text string) (*unstable.Node, bool) {
	line := []byte("v = " + text)
	var p unstable.Parser
	p.Reset(line)
	if !p.NextExpression() || p.NextExpression() || p.Error() != nil {
		return nil, false
	}
	// Looking for a second expression let go of the first.
	p.Reset(line)
	p.NextExpression()
	return p.Expression().Value(), true
}

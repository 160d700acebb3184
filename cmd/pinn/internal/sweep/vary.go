package sweep

import (
	"slices"
	"strings"

	"pinn/internal/input"
)

// varied is a key of the problem file and the values that it takes.
type varied struct {
	key    string
	values []string
}

func parseVaried(texts []string) ([]varied, error) {
	var all []varied
	for _, text := range texts {
		key, list, _ := strings.Cut(text, "=")
		v := varied{strings.TrimSpace(key), splitValues(list)}
		switch {
		case v.key == "" || slices.Contains(v.values, ""):
			return nil, input.Errorf("--vary %s: expected KEY=A,B,C with no empty value, such as method.slabs=2,4,8", text)
		case slices.ContainsFunc(all, func(other varied) bool { return other.key == v.key }):
			return nil, input.Errorf("--vary %s: the key is varied twice; list all its values in one --vary", v.key)
		case len(slices.Compact(slices.Sorted(slices.Values(v.values)))) < len(v.values):
			return nil, input.Errorf("--vary %s: a value is listed twice; list each once, and repeat runs with --seeds", text)
		}
		all = append(all, v)
	}
	return all, nil
}

// splitValues splits at the commas that are outside brackets and quotes.
func splitValues(list string) (values []string) {
	depth, start, quote := 0, 0, rune(0)
	for i, c := range list {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth--
		case c == ',' && depth == 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}

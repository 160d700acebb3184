package table

import (
	"cmp"
	"slices"

	"pinn/internal/input"
)

// Pair returns a two-column table, whose header is optional, as a function sorted by x.
func (t *Table) Pair() (x, y []float64, err error) {
	h := t.lastHeader()
	if len(h.labels) < 2 || t.sep == spaces {
		// A title, or headings of several words, say nothing about the columns.
		h.labels = make([]label, len(t.numeric))
	}
	var columns []int
	for i := range h.labels {
		index := h.isIndex(i) && len(h.labels) > 2 && h.labels[1].text != ""
		if (t.isNumeric(i) || len(h.labels) == 2) && !index {
			columns = append(columns, i)
		}
	}
	if len(columns) != 2 {
		return nil, nil, input.Errorf("%s: needs two columns of numbers, the argument and then the value, but has %d", t.name, len(columns))
	}
	s, err := t.read(h, columns, false)
	if err == nil {
		s, err = t.complete(s)
	}
	if err != nil {
		return nil, nil, err
	}
	xs, ys := s.Columns[0], s.Columns[1]
	order := make([]int, len(xs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(xs[i], xs[j]), i-j) })
	for k, i := range order {
		if k == 0 || xs[i] != xs[order[k-1]] {
			x, y = append(x, xs[i]), append(y, ys[i])
		} else if j := order[k-1]; ys[i] != ys[j] {
			return nil, nil, t.errorAt(s.Lines[i], "%v has the value %v here but %v on line %d; keep one, or for a step move one a little",
				xs[i], ys[i], ys[j], s.Lines[j])
		}
	}
	return x, y, nil
}

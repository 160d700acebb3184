package table

import (
	"regexp"
	"slices"
)

// Long returns the columns space..., time, value of another solver's result. That is either
// a long table, whose value is the column named value or else the only one left, or COMSOL's
// export with a column per time. Missing values are left out and counted.
func (t *Table) Long(space []string, time, value string) (Selection, error) {
	for _, h := range slices.Backward(t.headers) {
		if snapshots := snapshotsOf(h); len(snapshots) > 0 {
			return t.unstack(h, snapshots, space, value)
		}
	}
	names := slices.Concat(space, []string{time, value})
	h, err := t.headerFor(names)
	if err != nil {
		return Selection{}, err
	}
	last := len(names) - 1
	if columns := h.match(names); columns[last] == absent && !slices.Contains(columns[:last], absent) {
		var left []string
		for i, l := range h.labels {
			if t.isNumeric(i) && !h.isIndex(i) && !slices.Contains(columns, i) {
				left = append(left, l.text)
			}
		}
		if len(left) == 1 {
			names[last] = left[0]
		}
	}
	return t.Select(names, true)
}

// snapshot is a column that holds one quantity at one time.
type snapshot struct {
	column   int
	quantity label
	time     float64
}

// snapshotHeading matches "T (K) @ t=0.5", with any unit of time or parameters after it.
var snapshotHeading = regexp.MustCompile(`^(.+?)\s*@.*?\b(?:t|Time)\s*=\s*([-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?)`)

func snapshotsOf(h header) []snapshot {
	var snapshots []snapshot
	for i, l := range h.labels {
		if m := snapshotHeading.FindStringSubmatch(l.text); m != nil {
			if time, ok := number(m[2]); ok {
				snapshots = append(snapshots, snapshot{i, newLabel(m[1]), time})
			}
		}
	}
	return snapshots
}

// unstack turns a column per time into a row per point and time, time slowest.
func (t *Table) unstack(h header, snapshots []snapshot, space []string, value string) (Selection, error) {
	columns, err := t.coordinates(h, snapshots[0].column, space)
	if err != nil {
		return Selection{}, err
	}
	if snapshots, err = t.ofQuantity(h, snapshots, value); err != nil {
		return Selection{}, err
	}
	h.labels = slices.Clone(h.labels)
	for _, s := range snapshots {
		columns = append(columns, s.column)
		h.labels[s.column].unit = ""
	}
	wide, err := t.read(h, columns, true)
	if err != nil {
		return Selection{}, err
	}
	long := Selection{Lines: slices.Repeat(wide.Lines, len(snapshots)), Units: wide.Units}
	if q := snapshots[0].quantity; q.unit != "" && q.unit != "1" { // COMSOL's unit for a pure number
		long.Units = append(long.Units, q.name+": "+q.unit)
	}
	for _, c := range wide.Columns[:len(space)] {
		long.Columns = append(long.Columns, slices.Repeat(c, len(snapshots)))
	}
	times := make([]float64, len(long.Lines))
	for i := range times {
		times[i] = snapshots[i/len(wide.Lines)].time
	}
	long.Columns = append(long.Columns, times, slices.Concat(wide.Columns[len(space):]...))
	return t.complete(long)
}

// coordinates finds space among the first n columns. COMSOL has its own names for
// coordinates, so if it shares none with space they are taken in order.
func (t *Table) coordinates(h header, n int, space []string) ([]int, error) {
	if n != len(space) {
		return nil, t.errorAt(h.line, "%d columns of coordinates, but %d are needed: %s; export a result of that dimension", n, len(space), list(space))
	}
	h.labels = h.labels[:n]
	columns := h.match(space)
	if slices.ContainsFunc(columns, func(i int) bool { return i != absent }) {
		return t.locate(h, space)
	}
	for i := range columns {
		columns[i] = i
	}
	return columns, nil
}

// ofQuantity keeps the snapshots of the quantity named value, or of the only one.
func (t *Table) ofQuantity(h header, snapshots []snapshot, value string) ([]snapshot, error) {
	quantities := header{line: h.line}
	groups := map[label][]snapshot{}
	for _, s := range snapshots {
		if groups[s.quantity] == nil {
			quantities.labels = append(quantities.labels, s.quantity)
		}
		groups[s.quantity] = append(groups[s.quantity], s)
	}
	if len(groups) > 1 {
		found, err := t.locate(quantities, []string{value})
		if err != nil {
			return nil, err
		}
		snapshots = groups[quantities.labels[found[0]]]
	}
	seen := map[float64]bool{}
	for _, s := range snapshots {
		if seen[s.time] {
			return nil, t.errorAt(h.line, "more than one column at time %v; export one set of parameters, with distinct times", s.time)
		}
		seen[s.time] = true
	}
	return snapshots, nil
}

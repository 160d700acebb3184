package serve

import (
	"math/bits"
	"slices"

	"pinn/solution"
)

const (
	// keptEvaluators bounds the memory and the threads of a client that asks for many different fields.
	keptEvaluators = 16
	// sharedPoints is the fewest points that repay the waking of other threads.
	sharedPoints = 256
	// fullPoints is where more points no longer change how an evaluator divides its work.
	fullPoints = 4096
)

// pool keeps evaluators between requests, since building one costs far more than a small request does.
type pool struct {
	solution *solution.Solution
	threads  int
	kept     []entry // the last used comes last
}

type entry struct {
	fields    []string
	size      int
	evaluator *solution.Evaluator
}

func (p *pool) evaluate(r request, points, values [][]float64) error {
	e, err := p.get(r.Fields, r.Points)
	switch {
	case err != nil || r.Points == 0:
		return err
	case r.Blank:
		return e.EvalGrid(points, values)
	}
	return e.Eval(points, values)
}

// get returns an evaluator for about that many points. One shapes its graphs by the first batch that it
// sees, and is slow for a much larger or smaller one, so each power of two has its own.
func (p *pool) get(fields []string, points int) (*solution.Evaluator, error) {
	size := bits.Len(uint(min(points, fullPoints)))
	if i := slices.IndexFunc(p.kept, func(e entry) bool { return e.size == size && slices.Equal(e.fields, fields) }); i >= 0 {
		found := p.kept[i]
		p.kept = append(slices.Delete(p.kept, i, i+1), found)
		return found.evaluator, nil
	}
	threads := p.threads
	if points < sharedPoints {
		threads = 1
	}
	e, err := p.solution.Evaluator(fields, threads)
	if err != nil {
		return nil, err
	}
	if len(p.kept) == keptEvaluators {
		p.kept[0].evaluator.Close()
		p.kept = slices.Delete(p.kept, 0, 1)
	}
	p.kept = append(p.kept, entry{fields, size, e})
	return e, nil
}

func (p *pool) close() {
	for _, e := range p.kept {
		e.evaluator.Close()
	}
}

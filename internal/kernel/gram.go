package kernel

import (
	"sync"

	"pinn/internal/team"
)

const (
	// A panel is panelWidth rows of a, transposed; it stays in the first-level cache.
	panelWidth = 16
	panelDepth = 192
	// stripWidth is the number of columns of c in one task.
	stripWidth = 4 * panelWidth
	// stripRows rows of a stay in the second-level cache while a strip's panels pass.
	stripRows = 96
	// parallelWork is the least number of multiply-adds worth sharing: about 15 µs.
	parallelWork = 300_000
)

// workspace carries a job to the team's workers without allocating.
type workspace struct {
	c, a    Matrix
	mode    float64
	scratch [][]float64 // one for each worker

	updateTask, solveTask func(worker, task int)
}

var workspaces = sync.Pool{New: func() any {
	w := new(workspace)
	w.updateTask, w.solveTask = w.updateStrip, w.solveStrip
	return w
}}

func acquire(t *team.Team) *workspace {
	w := workspaces.Get().(*workspace)
	for len(w.scratch) < t.Size() {
		w.scratch = append(w.scratch, aligned(stripWidth*panelDepth))
	}
	return w
}

func (w *workspace) release() {
	w.c, w.a = Matrix{}, Matrix{}
	workspaces.Put(w)
}

// worthwhile returns t if the work repays sharing it, and the serial team if not.
func worthwhile(t *team.Team, rows, cols, depth int) *team.Team {
	if int64(rows)*int64(cols)*int64(depth) < parallelWork {
		return nil
	}
	return t
}

// Gram sets the lower triangle of c to that of a·aᵀ, or adds to it.
// The upper triangle is left undefined.
func Gram(t *team.Team, c, a Matrix, add bool) {
	require(c.is(a.Rows, a.Rows) && a.is(c.Rows, a.Cols))
	if a.empty() {
		if !add {
			c.zero()
		}
		return
	}
	w := acquire(t)
	defer w.release()
	depth := evenBlock(a.Cols, panelDepth)
	for k := 0; k < a.Cols; k += depth {
		w.update(t, c, a.View(0, k, a.Rows, min(depth, a.Cols-k)), modeOf(add || k > 0))
	}
}

// update applies a·aᵀ to the lower triangle of c; a has at most panelDepth columns.
func (w *workspace) update(t *team.Team, c, a Matrix, mode float64) {
	w.c, w.a, w.mode = c, a, mode
	worthwhile(t, c.Rows, c.Rows/2, a.Cols).Run(ceilDiv(c.Cols, stripWidth), w.updateTask)
}

func (w *workspace) updateStrip(worker, strip int) {
	c, a := w.c, w.a
	first := strip * stripWidth
	last := min(first+stripWidth, c.Cols)
	for top := first; top < c.Rows; top += stripRows {
		bottom := min(top+stripRows, c.Rows)
		for j := first; j < last; j += panelWidth {
			n := min(panelWidth, last-j)
			panel := Matrix{a.Cols, n, panelWidth, w.scratch[worker][(j-first)*panelDepth:]}
			if top == first {
				transpose(panel, a.View(j, 0, n, a.Cols))
			}
			i := max(top, j)
			active.mul(c.View(i, j, bottom-i, n), a.Data[i*a.Stride:], a.Stride, 1, panel, w.mode)
		}
	}
}

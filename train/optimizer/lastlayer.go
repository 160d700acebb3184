package optimizer

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"pinn/internal/kernel"
	"pinn/internal/team"
)

// LastLayer is Gauss-Newton on a network's last layer alone, in which a linear equation's rows are linear.
//
// Normal equations lose half the digits of a nearly dependent basis, such as a layer of overlapping units.
// So once rounding limits the loss, a step first finds a change of basis that makes the units about orthonormal,
// and forms the equations in that: one round of shifted Cholesky QR.
type LastLayer struct {
	// Layer is the last layer's index, and Units the number of parameters that each of its outputs has.
	Layer, Units int
	// Rounded reports that a plain step has met the limit of rounding.
	Rounded bool
	// Done reports that the last step came near the least loss that the layer allows, and Lost that it made almost no
	// progress toward that.
	Done, Lost bool
	team       *team.Team

	normal         Normal
	basis, changed kernel.Matrix
	r, step, slope []float64
}

const (
	// plainShift and basisShift, as fractions of the diagonal, keep Cholesky safe from rounding.
	plainShift, basisShift = 1e-15, 1e-13
	// A combination of units is left out if it would need weights above about largestWeight to matter.
	largestWeight = 300
	// Rounding matters once the loss is within nearRounding of what the plain shift alone would leave.
	nearRounding = 1000
	// halvings bounds the line search that keeps a step on a nonlinear equation from overshooting.
	halvings = 8
	// leastGain is the least fraction of the loss whose removal counts as progress.
	leastGain = 0.02
)

// Use sets the threads that the linear algebra runs on.
func (l *LastLayer) Use(t *team.Team) { l.team = t }

// Step implements [Optimizer].
func (l *LastLayer) Step(o Objective) (before, after float64) {
	l.r, l.normal.Team, l.normal.ByColumn = resize(l.r, o.Rows()), l.team, true
	if before = o.Residual(nil); !(before < math.Inf(1)) {
		return before, before
	}
	system := o
	whiten := l.Rounded && o.Rows() >= len(o.Parameters()) && l.findBasis(o)
	if whiten {
		system = whitened{o, l}
	}
	l.normal.Form(system, l.r, l.Layer, func(chunk kernel.Matrix, offset int) {
		l.slope = resize(l.slope, chunk.Rows)
		kernel.MulTB(kernel.Vector(l.slope), kernel.Vector(l.r[offset:][:chunk.Cols]), chunk, offset > 0)
	})
	if whiten {
		l.damp(math.Sqrt(before) / largestWeight)
	}
	if l.Lost = !l.normal.FactorAbove(plainShift); l.Lost {
		return before, before
	}
	l.step = append(l.step[:0], l.slope...)
	l.normal.Solve(l.slope, l.r)
	foreseen := max(0, before-kernel.Dot(l.step, l.slope)) // the loss if the rows were linear
	if copy(l.step, l.slope); whiten {
		byOutput := func(x []float64) kernel.Matrix {
			return kernel.Matrix{Rows: len(x) / l.Units, Cols: l.Units, Stride: l.Units, Data: x}
		}
		kernel.Mul(byOutput(l.step), byOutput(l.slope), l.basis, false)
	}

	free := o.Parameters()[len(o.Parameters())-len(l.step):]
	start := append(l.slope[:0], free...)
	for i := range halvings {
		kernel.AddScaled(free, l.step, -math.Ldexp(1, -i))
		if after = o.Residual(nil); after < before {
			break
		}
		after = before
		copy(free, start)
	}
	if !l.Rounded && !l.normal.dual {
		bias := 0.0
		for i, weight := range free {
			bias += plainShift * l.normal.gram.Row(i)[i] * weight * weight
		}
		l.Rounded = after < nearRounding*bias
	}
	converged := after <= 2*foreseen+basisShift*before
	l.Done, l.Lost = converged && whiten == l.Rounded, !converged && after > before*(1-leastGain)
	return before, after
}

// damp adds cutoff² times the squared length that a step has in the units' own basis.
func (l *LastLayer) damp(cutoff float64) {
	root := kernel.NewMatrix(l.Units, l.Units)
	kernel.Scale(root.Data, l.basis.Data, cutoff)
	l.team.Run(len(l.slope)/l.Units, func(_, output int) {
		kernel.Gram(nil, l.normal.gram.View(output*l.Units, output*l.Units, l.Units, l.Units), root, true)
	})
}

// findBasis sets basis to L⁻¹, where LLᵀ is the units' Gram matrix summed over the outputs.
func (l *LastLayer) findBasis(o Objective) bool {
	units := Normal{Team: l.team, ByColumn: true}
	units.reserve(l.Units, math.MaxInt)
	o.Jacobian(l.r, l.Layer, func(chunk kernel.Matrix, _ int) {
		for first := 0; first < chunk.Rows; first += l.Units {
			kernel.Gram(l.team, units.gram, chunk.View(first, 0, l.Units, chunk.Cols), true)
		}
	})
	if !units.FactorAbove(basisShift) {
		return false
	}
	l.basis = units.factor
	lapack64.Trtri(blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: l.Units, Stride: l.basis.Stride, Data: l.basis.Data})
	for i := range l.Units {
		clear(l.basis.Row(i)[i+1:])
	}
	return true
}

// whitened is an objective whose Jacobian is in the changed basis.
type whitened struct {
	Objective
	*LastLayer
}

func (w whitened) Jacobian(r []float64, first int, visit func(kernel.Matrix, int)) float64 {
	return w.Objective.Jacobian(r, first, func(chunk kernel.Matrix, offset int) {
		if w.changed.Rows != chunk.Rows || w.changed.Cols < chunk.Cols {
			w.changed = kernel.NewMatrix(chunk.Rows, chunk.Cols)
		}
		w.team.Run(chunk.Rows/w.Units, func(_, output int) {
			kernel.Mul(w.changed.View(output*w.Units, 0, w.Units, chunk.Cols), w.basis, chunk.View(output*w.Units, 0, w.Units, chunk.Cols), false)
		})
		visit(w.changed.View(0, 0, chunk.Rows, chunk.Cols), offset)
	})
}

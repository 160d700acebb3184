package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"pinn/internal/formula"
)

const (
	// semidefinite is how far below zero, relative to the diagonal, rounding may put an eigenvalue.
	semidefinite = 1e-9
	// factorWork limits the points at which a matrix of order m is factored to factorWork/m³.
	factorWork = 1 << 24
)

// checkCapacity refuses a coefficient of u_t that vanishes or changes sign.
func (b *builder) checkCapacity(c Expr) error {
	if err := b.checkFormula(equationKey, c, b.states()); err != nil {
		return err
	}
	values := b.state.eval(c)
	if values[0] < 0 {
		c = formula.Neg(c)
	}
	where, bad := b.findNotFinite(formula.Div(one, c), b.states())
	if h := b.exceeds(formula.Neg(c), b.states(), 0); !bad && h.found() {
		where, bad = b.place(h.at, 0, c), true
	}
	if bad {
		return b.doc.Errorf(equationKey, "ill-posed: the coefficient of %s vanishes or changes sign (%s); keep it positive throughout the domain", b.rate, where)
	}
	return nil
}

// checkDiffusion refuses a diffusion matrix that is zero or not positive semidefinite.
func (b *builder) checkDiffusion() error {
	weights := make([]Expr, len(b.diffusion))
	for k, term := range b.diffusion {
		weights[k] = term.Weight
	}
	values := b.state.evalAll(weights)
	checked, diffuses := map[Expr]bool{}, false
	for k, term := range b.diffusion {
		if term.I != term.J || checked[term.Weight] {
			continue
		}
		checked[term.Weight] = true
		size := largest(values[k])
		diffuses = diffuses || size > 0 || b.kinds.uses(term.Weight, onSolution)
		if len(checked) > maxHazards && !slices.ContainsFunc(values[k], negative) {
			continue
		}
		if h := b.exceeds(formula.Neg(term.Weight), b.states(), max(rounding*size, math.SmallestNonzeroFloat64)); h.found() {
			return b.doc.Errorf(equationKey, "ill-posed: diffusion along %s runs backwards %s; %s",
				b.Space[term.I].Name, b.place(h.at, 0, term.Weight), b.reversalRemedy())
		}
	}
	if i := b.firstIndefinite(values); i >= 0 {
		return b.doc.Errorf(equationKey, "ill-posed: the mixed derivatives outweigh the others %s, so diffusion runs backwards in some direction; make the matrix of their coefficients positive semidefinite",
			b.place(b.state, i, formula.Add(weights...)))
	}
	if !diffuses {
		first := b.Space[0].Name
		return b.doc.Errorf(equationKey, "ill-posed: there is no diffusion, and only diffusion equations are solved; add a term such as %s with a positive coefficient",
			b.derivativeName(first, first))
	}
	return nil
}

func (b *builder) reversalRemedy() string {
	if b.Backward {
		return "the past of a diffusion cannot be recovered from its final state, so check the signs or give problem.initial"
	}
	return "check the signs, or give problem.final if the equation is posed at its final time"
}

// firstIndefinite returns a point at which mixed derivatives make the matrix indefinite, or -1.
func (b *builder) firstIndefinite(values [][]float64) int {
	row := map[int]int{} // of the axes that are mixed
	for _, term := range b.diffusion {
		for _, axis := range []int{term.I, term.J} {
			if _, ok := row[axis]; !ok && term.I != term.J {
				row[axis] = len(row)
			}
		}
	}
	m := len(row)
	if m == 0 {
		return -1
	}
	a := mat.NewSymDense(m, nil)
	for i := range min(b.state.n, 1+factorWork/m/m/m) {
		a.Zero()
		for k, term := range b.diffusion {
			if p, mixed := row[term.I]; mixed && term.I == term.J {
				a.SetSym(p, p, max(values[k][i], 0)*(1+semidefinite))
			} else if mixed {
				a.SetSym(p, row[term.J], values[k][i]/2)
			}
		}
		for p := range m {
			a.SetSym(p, p, max(a.At(p, p), 1/widest))
		}
		if !new(mat.Cholesky).Factorize(a) {
			return i
		}
	}
	return -1
}

package formula

// partial is the derivative of an expression along a space coordinate.
type partial struct {
	of   Expr
	axis int
}

func (p *parser) partial(e Expr, axis int) Expr {
	key := partial{e, axis}
	d, ok := p.partials[key]
	if !ok {
		var err error
		if d, err = p.scope.Partial(e, axis); err != nil {
			return p.fail(err)
		}
		p.partials[key] = d
		p.steps += int(e.h.Value().depth) // differentiating follows at least one path down
	}
	return d
}

// each lists f(0) … f(n−1), within the limits.
func (p *parser) each(n int, f func(i int) Expr) []Expr {
	list := make([]Expr, n)
	for i := range list {
		list[i] = zero
		if p.err == nil {
			list[i] = p.charge(f(i))
		}
	}
	return list
}

func (p *parser) components(f func(axis int) Expr) []Expr { return p.each(p.scope.Dimension(), f) }

func (p *parser) gradient(e Expr) []Expr {
	return p.components(func(axis int) Expr { return p.partial(e, axis) })
}

func (p *parser) divergence(v []Expr) Expr {
	return Add(p.components(func(axis int) Expr { return p.partial(v[axis], axis) })...)
}

func (p *parser) laplacian(e Expr) Expr { return p.divergence(p.gradient(e)) }

func (p *parser) asVector(v value, function string) []Expr {
	if !v.isVector() {
		p.failf("%s() works on vectors, as in div(k*grad(u)) and dot(grad(u), grad(u)); add the missing grad()", function)
		return p.components(func(int) Expr { return zero })
	}
	return v.vector
}

func (v value) component(axis int) Expr {
	if v.isVector() {
		return v.vector[axis]
	}
	return v.scalar
}

func (p *parser) negated(v value) value {
	if v.isVector() {
		return value{vector: p.components(func(axis int) Expr { return Neg(v.vector[axis]) })}
	}
	return value{scalar: Neg(v.scalar)}
}

// combine applies a binary operation. Vectors add, subtract, and scale by a scalar.
func (p *parser) combine(o op, a, b value) value {
	switch {
	case a.isVector() && b.isVector() && (o == opAdd || o == opSub),
		a.isVector() != b.isVector() && o == opMul,
		a.isVector() && !b.isVector() && o == opDiv:
		return value{vector: p.components(func(axis int) Expr { return apply(o, a.component(axis), b.component(axis)) })}
	case a.isVector() && (o == opMul || o == opPow):
		return value{scalar: p.failf("vectors are multiplied with dot(), as in dot(grad(u), grad(u))")}
	}
	return value{scalar: apply(o, p.asScalar(a), p.asScalar(b))}
}

package formula

// Substitute replaces every key of with, a variable or any subexpression, at the same time.
func (e Expr) Substitute(with map[Expr]Expr) Expr {
	done := map[Expr]Expr{}
	var replace func(Expr) Expr
	replace = func(s Expr) Expr {
		if result, ok := with[s]; ok {
			return result
		}
		if s.arity() == 0 {
			return s
		}
		if result, ok := done[s]; ok {
			return result
		}
		n, result := s.h.Value(), s
		args := n.args
		for i := range s.arity() {
			args[i] = replace(args[i])
		}
		if args != n.args {
			result = build(node{op: n.op, text: n.text}, args[:s.arity()]...)
		}
		done[s] = result
		return result
	}
	return replace(e)
}

// Split writes e as with·rest through products, quotients and negation. rest uses none of vars
// and takes the numeric factor; with is 1 if e uses none of them.
func (e Expr) Split(vars ...Expr) (with, rest Expr) {
	type parts struct{ with, rest Expr }
	done := map[Expr]parts{}
	var split func(Expr) parts
	split = func(s Expr) parts {
		p, ok := done[s]
		if ok {
			return p
		}
		switch o := s.op(); {
		case !s.Uses(vars...):
			p = parts{one, s}
		case o == opNeg:
			p = split(s.arg(0))
			p.rest = Neg(p.rest)
		case o == opMul || o == opDiv:
			a, b := split(s.arg(0)), split(s.arg(1))
			p = parts{apply(o, a.with, b.with), apply(o, a.rest, b.rest)}
		default:
			p = parts{s, one}
		}
		done[s] = p
		return p
	}
	p := split(e)
	return p.with, p.rest
}

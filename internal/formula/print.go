package formula

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// maxPrinted caps String, because shared subexpressions can make the text exponentially long.
const maxPrinted = 2000

// How tightly each kind of operation binds, loosest first.
const (
	bindsOr = iota
	bindsAnd
	bindsNot
	bindsComparison
	bindsSum
	bindsProduct
	bindsSign
	bindsPower
	bindsAtom
)

// String writes e as [Parse] reads it, except that a table shows its size in place of its file
// and that a very long text is cut off with "…".
func (e Expr) String() string {
	var p printer
	p.print(e, bindsOr)
	if p.Len() > maxPrinted {
		return strings.ToValidUTF8(p.String()[:maxPrinted], "") + "…"
	}
	return p.String()
}

func (e Expr) binding() int {
	switch o := e.op(); o {
	case opOr:
		return bindsOr
	case opAnd:
		return bindsAnd
	case opNot:
		return bindsNot
	case opAdd, opSub:
		return bindsSum
	case opMul, opDiv:
		return bindsProduct
	case opNeg:
		return bindsSign
	case opPow:
		return bindsPower
	}
	if e.op().compares() {
		return bindsComparison
	}
	if v, _ := e.Number(); v < 0 {
		return bindsSign
	}
	return bindsAtom
}

type printer struct{ strings.Builder }

// print writes e, in brackets if it binds less tightly than least.
func (p *printer) print(e Expr, least int) {
	if p.Len() > maxPrinted || !e.Valid() {
		return
	}
	binds := e.binding()
	if binds < least {
		p.WriteString("(")
		defer p.WriteString(")")
	}
	switch o := e.op(); {
	case o == opNum:
		v, _ := e.Number()
		p.WriteString(formatNumber(v))
	case o == opVar:
		p.WriteString(e.Name())
	case o == opNeg:
		p.WriteString("-")
		p.print(e.arg(0), bindsPower)
	case o == opNot:
		p.WriteString("not ")
		p.print(e.arg(0), bindsAtom)
	case binds == bindsAtom:
		p.call(e)
	default:
		p.infix(e, binds)
	}
}

func (p *printer) call(e Expr) {
	p.WriteString(e.Op() + "(")
	if e.op().tabular() {
		fmt.Fprintf(p, `"%d rows", `, len(unpack(e.h.Value().text).X))
	}
	for i, a := range e.Args() {
		if i > 0 {
			p.WriteString(", ")
		}
		p.print(a, bindsOr)
	}
	p.WriteString(")")
}

func (p *printer) infix(e Expr, binds int) {
	left, right, symbol := binds, binds+1, e.Op()
	if binds == bindsPower || binds == bindsComparison {
		left++
	}
	if e.op() == opMul && e.arg(1).op() == opMul {
		right--
	}
	if binds < bindsProduct {
		symbol = " " + symbol + " "
	}
	p.print(e.arg(0), left)
	p.WriteString(symbol)
	p.print(e.arg(1), right)
}

func formatNumber(v float64) string {
	switch {
	case math.IsNaN(v):
		return "(0/0)"
	case math.IsInf(v, 0):
		return fmt.Sprintf("(%g/0)", sign(v))
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

package problem

import (
	"crypto/sha256"
	"fmt"

	"pinn/internal/formula"
)

// Fingerprint is a hash of the mathematics and the data. Comments, layout, the exact
// solution, the solver's settings and the fitted constants' values do not change it.
func (p *Problem) Fingerprint() string {
	s := p.statement
	text := fmt.Appendln(nil, s.unknown, s.startKey, len(p.Space))
	for _, a := range p.Inputs() {
		text = fmt.Appendln(text, a.Name, a.Low, a.High, a.Periodic)
	}
	formulas := []Expr{s.equation, s.start}
	s.divided.Walk(func(part Expr) {
		if term, ok := s.fluxes[part]; ok {
			formulas = append(formulas, term.of)
		}
	})
	for _, b := range p.Boundaries {
		text = fmt.Appendln(text, b.Faces)
		formulas = append(formulas, b.Level, s.conditionNamed(b.Name).residual)
	}
	if p.Fit != nil {
		for _, c := range p.Fit.Constants {
			text = fmt.Appendln(text, c.Name, c.Min, c.Max)
		}
		text = fmt.Appendln(text, p.Fit.Points, p.Fit.Values)
	}
	return fmt.Sprintf("%x", sha256.Sum256(append(text, formula.Encode(formulas)...)))
}

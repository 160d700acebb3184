package problem

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinn/internal/formula"
)

const (
	// listed is the most items of one kind that a description names.
	listed = 6
	// longestFormula is the most characters of a formula that it shows.
	longestFormula = 240
)

// Describe writes the problem as it was understood, in the user's time.
func (p *Problem) Describe(w io.Writer) {
	s, values := p.statement, p.fittedValues()
	line := func(label, format string, args ...any) {
		_, _ = fmt.Fprintf(w, "%-11s %s\n", label, fmt.Sprintf(format, args...))
	}
	line("equation", "%s = %s", s.rate, p.short(solveFor(s.equation.Substitute(values), s.rate)))
	line("domain", "%s; %s", p.describeSpace(), describeAxis(p.Time))
	for _, c := range s.cuts {
		line("cut", "%s: the domain is where %s < 0", c.name, p.short(c.level))
	}
	if len(p.Parameters) > 0 {
		line("parameters", "%s", list(p.Parameters, describeAxis))
	}
	label := "start"
	if p.Backward {
		label = "final"
	}
	line(label, "%s = %s at t = %g", p.Unknown, p.short(p.Start), p.Clock(p.Time.Low))
	if len(p.Kinks) > 0 {
		line("kinks", "the start is not smooth where %s", list(p.Kinks, p.describeLevel))
	}
	if periodic := slices.DeleteFunc(slices.Clone(p.Space), func(a Axis) bool { return !a.Periodic }); len(periodic) > 0 {
		line("boundary", "periodic in %s", list(periodic, describeSeam))
	}
	for i, b := range p.Boundaries {
		line("boundary", "%s: %s", b.Name, p.describeCondition(b, p.flows[i]))
	}
	for _, face := range p.Interfaces[:min(listed, len(p.Interfaces))] {
		line("interface", "where %s, %s and the normal part of (%s) are continuous",
			p.describeLevel(face), p.Unknown, list(p.Flux, p.short))
	}
	if len(p.Breaks) > 0 {
		line("switches", "at t = %s; jumps among them: %d", list(p.Breaks, func(t float64) string { return fmt.Sprintf("%.6g", p.Clock(t)) }), len(p.Jumps))
	}
	if p.Fit != nil {
		line("fit", "%s; %d measurements, %d rows skipped", list(p.Fit.Constants, describeFitted), len(p.Fit.Values), p.Fit.Skipped)
	}
	line("scales", "%s is about %.3g ± %.3g; diffusivity %s; natural time %.3g", p.Unknown, p.Scales.Offset, p.Scales.Amplitude,
		list(slices.Compact(slices.Clone(p.Scales.Diffusivity)), func(k float64) string { return fmt.Sprintf("%.3g", k) }), 1/p.Scales.Rate)
}

func list[T any](items []T, describe func(T) string) string {
	var words []string
	for _, item := range items[:min(listed, len(items))] {
		words = append(words, describe(item))
	}
	if len(items) > listed {
		words = append(words, fmt.Sprintf("… (%d in all)", len(items)))
	}
	return strings.Join(words, ", ")
}

// longNumber matches the digits that only rounding or π put into a constant.
var longNumber = regexp.MustCompile(`\b\d+\.\d{7,}(e[-+]\d+)?`)

// short writes a formula with six digits to a number, and without most terms of a long sum.
func (p *Problem) short(e Expr) string {
	long := map[Expr]Expr{}
	terms := map[Expr][]Expr{} // the first and last terms of each sum or product
	counts := map[Expr]int{}
	e.Walk(func(part Expr) {
		terms[part], counts[part] = []Expr{part, part}, 1
		op, args := part.Op(), part.Args()
		if op != "+" && op != "*" {
			return
		}
		counts[part] = 0
		for i, a := range args {
			if terms[part][i] = a; a.Op() == op {
				terms[part][i], counts[part] = terms[a][i], counts[part]+counts[a]-1
			}
			counts[part]++
		}
		if len(p.Space) > listed && counts[part] == len(p.Space) {
			long[part] = formula.Var(fmt.Sprintf("(%s %s … %[2]s %s)", terms[part][0], op, terms[part][1]))
		}
	})
	text := []rune(longNumber.ReplaceAllStringFunc(e.Substitute(long).String(), func(digits string) string {
		x, _ := strconv.ParseFloat(digits, 64)
		return fmt.Sprintf("%.6g", x)
	}))
	if len(text) > longestFormula {
		return string(text[:longestFormula]) + "…"
	}
	return string(text)
}

func describeAxis(a Axis) string {
	text := fmt.Sprintf("%s from %g to %g", a.Name, a.Low, a.High)
	if a.Log {
		text += " on a log scale"
	}
	return text
}

func (p *Problem) describeSpace() string {
	if a := p.Space[0]; p.statement.family != "" && len(p.Space) > 1 {
		a.Name += " … " + p.Space[len(p.Space)-1].Name
		return describeAxis(a)
	}
	return list(p.Space, describeAxis)
}

func describeSeam(a Axis) string {
	if a.Rough {
		return a.Name + " (the start is not smooth across its ends)"
	}
	return a.Name
}

func describeFitted(c Fitted) string {
	return fmt.Sprintf("%s = %g, between %g and %g", c.Name, c.Value, c.Min, c.Max)
}

func (p *Problem) describeLevel(level Expr) string {
	if args := level.Args(); level.Op() == "-" {
		return p.short(args[0]) + " = " + p.short(args[1])
	}
	return p.short(level) + " = 0"
}

func (p *Problem) describeCondition(b Boundary, f flow) string {
	s, k := p.statement, maps.Clone(p.statement.kinds)
	c := s.conditionNamed(b.Name).residual.Substitute(p.fittedValues())
	if len(b.Faces) == 1 { // the derivative across a face is ±u_n
		outward := s.outward
		if !b.Faces[0].High {
			outward = formula.Neg(outward)
		}
		c = replace(c, p.Gradient[b.Faces[0].Axis], outward)
	}
	var text string
	switch {
	case b.Value.Valid():
		text = fmt.Sprintf("held at %s = %s", p.Unknown, p.short(solveFor(c, p.U)))
	case k.uses(c, onOutward) && k.affine(c, onOutward) && !k.uses(c.Diff(s.outward), onInputs):
		slope := solveFor(c, s.outward)
		text = fmt.Sprintf("outward derivative %s = %s; %s", s.outward, p.short(slope), f.describe(slope.IsZero(), p.Unknown))
	default:
		text = fmt.Sprintf("%s = 0; %s", p.short(c), f.describe(false, p.Unknown))
	}
	if b.Rough {
		text += "; the start disagrees, so it sets in suddenly"
	}
	return text
}

// describe says which way the flux goes. A positive outward derivative means higher values
// outside, and so an inflow.
func (f flow) describe(insulated bool, unknown string) (text string) {
	switch slope := f.outward; {
	case insulated:
		return "insulated"
	case slope == noExtent:
		return "this sets the value"
	case slope.low < 0 && slope.high > 0:
		text = "flux goes both in and out"
	case slope.high > 0:
		text = "flux goes in and raises " + unknown
	case slope.low < 0:
		text = "flux goes out and lowers " + unknown
	default:
		text = "no flux while " + unknown + " stays at its start"
	}
	if f.feedback {
		text += "; the inflow grows with " + unknown + ", the opposite of cooling, so check the sign"
	}
	return text
}

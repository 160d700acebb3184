package problem

import (
	"fmt"
	"io"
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
	s := p.statement
	line := func(label, format string, args ...any) {
		_, _ = fmt.Fprintf(w, "%-11s %s\n", label, fmt.Sprintf(format, args...))
	}
	for _, e := range s.equations[:s.named] {
		line("equation", "%s", p.describeEquation(e))
	}
	if p.Steady {
		line("domain", "%s; steady", p.describeSpace())
	} else {
		line("domain", "%s; %s", p.describeSpace(), describeAxis(p.Time))
	}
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
	for _, u := range p.Unknowns {
		switch {
		case u.Evolves:
			line(label, "%s = %s at t = %g", s.startName(u.Value), p.describeStart(u), p.Clock(p.Time.Low))
		case u.Floats:
			line("level", "nothing fixes the level of %s, so it is given a mean of zero", u.Name)
		case !p.Linear && !s.definitions[u.Value].Valid():
			line("guess", "%s = %s", u.Name, p.short(u.Start))
		}
	}
	if len(p.Kinks) > 0 {
		line("kinks", "the start is not smooth where %s", list(p.Kinks, p.describeLevel))
	}
	if periodic := slices.DeleteFunc(slices.Clone(p.Space), func(a Axis) bool { return !a.Periodic }); len(periodic) > 0 {
		line("boundary", "periodic in %s", list(periodic, describeSeam))
	}
	for i, b := range p.Boundaries {
		for k := range b.Conditions {
			line("boundary", "%s: %s", b.Name, p.describeCondition(i, k))
		}
		if len(b.Conditions) == 0 {
			line("boundary", "%s: no condition is needed", b.Name)
		}
	}
	for _, face := range p.Interfaces[:min(listed, len(p.Interfaces))] {
		line("interface", "where %s, these are continuous: %s", p.describeLevel(face), list(p.Joins, func(j Join) string { return p.short(j.Formula) }))
	}
	if len(p.Breaks) > 0 {
		line("switches", "at t = %s; jumps among them: %d", list(p.Breaks, func(t float64) string { return fmt.Sprintf("%.6g", p.Clock(t)) }), len(p.Jumps))
	}
	if p.Fit != nil {
		for _, c := range p.Fit.Named() {
			line("fit", "%s, from %g%s", c.Name, c.Value, c.describeBounds())
		}
		for _, f := range p.Fit.Functions {
			line("fit", "%s(%s), from %g%s, as a series of %d terms", f.Name, strings.Join(f.Of, ", "), f.Guess, f.describeBounds(), len(f.Orders))
		}
		line("data", "%s of %s; %s skipped", counted(len(p.Fit.Values), "measurement"), list(p.Fit.Sensors, func(s Sensor) string { return s.Name }),
			counted(p.Fit.Skipped, "empty value"))
	}
	if len(p.Outputs) > 0 {
		line("outputs", "%s", list(p.Outputs, func(o Output) string { return o.Name }))
	}
	scales := list(p.Named(), func(u Unknown) string { return fmt.Sprintf("%s is about %.3g ± %.3g", u.Name, u.Offset, u.Amplitude) })
	if slices.Max(p.Diffusivity) > 0 {
		scales += "; diffusivity " + list(slices.Compact(slices.Clone(p.Diffusivity)), func(k float64) string { return fmt.Sprintf("%.3g", k) })
	}
	if !p.Steady {
		scales += fmt.Sprintf("; natural time %.3g", 1/p.Rate)
	}
	line("scales", "%s", scales)
}

// describeStart keeps the names of whatever is fitted.
func (p *Problem) describeStart(u Unknown) string {
	if written := p.statement.starts[u.Value]; p.statement.knownKinds().uses(written, onFitted) {
		return p.short(written)
	}
	return p.short(u.Start)
}

// describeEquation solves an equation for its time derivative, if it has just one.
func (p *Problem) describeEquation(e Expr) string {
	if rates := p.statement.knownKinds().vars(e, onRate|onStorage); len(rates) == 1 {
		return p.short(rates[0]) + " = " + p.short(solveFor(e, rates[0]))
	}
	return p.short(e) + " = 0"
}

// spelt returns a formula in the user's own names: those of constants, derivatives in place of further unknowns, and
// the derivative of a flux or of a stored quantity as a subscript.
func (p *Problem) spelt(e Expr) Expr {
	s, names := p.statement, map[Expr]Expr{}
	subscript := func(of Expr, along string) Expr {
		if name := p.spelt(of).Name(); validName.MatchString(name) && !strings.Contains(name, "_") {
			return formula.Var(name + "_" + along)
		}
		return formula.Var("(" + p.short(of) + ")_" + along)
	}
	e = s.asWritten(e)
	for _, v := range e.Vars() {
		if d, ok := s.derivativeOf(v); ok && s.definitions[s.unknowns[d.Of]].Name() != "" {
			names[v] = formula.Var(strings.NewReplacer("(", "", ")_", "", ")", "").Replace(v.Name()))
		} else if term, ok := s.fluxes[v]; ok {
			names[v] = subscript(term.of, s.space[term.axis].Name)
		} else if stored, ok := s.stores[v]; ok {
			names[v] = subscript(stored, timeName)
		}
	}
	return e.Substitute(names)
}

// counted returns a number with its noun.
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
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

// unitFactor matches what is left of two factors that cancel but for rounding.
var unitFactor = regexp.MustCompile(`(^|[ (]-?|^-)1\*`)

// short writes a formula with six digits to a number, and without most terms of a long sum.
func (p *Problem) short(e Expr) string {
	e = p.spelt(e)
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
	text = []rune(unitFactor.ReplaceAllString(string(text), "$1"))
	if len(text) > longestFormula {
		return string(text[:longestFormula]) + "…"
	}
	return string(text)
}

func (c Fitted) describeBounds() string {
	switch {
	case finite(c.Min) && finite(c.Max):
		return fmt.Sprintf(", between %g and %g", c.Min, c.Max)
	case finite(c.Min):
		return fmt.Sprintf(", at least %g", c.Min)
	case finite(c.Max):
		return fmt.Sprintf(", at most %g", c.Max)
	}
	return ""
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

func (p *Problem) describeLevel(level Expr) string {
	if args := level.Args(); level.Op() == "-" {
		return p.short(args[0]) + " = " + p.short(args[1])
	}
	return p.short(level) + " = 0"
}

func (p *Problem) describeCondition(boundary, index int) string {
	s, k, b := p.statement, p.statement.knownKinds(), p.Boundaries[boundary]
	c, f := s.conditionNamed(b.Name).residuals[index], p.flows[flowKey{boundary, index}]
	for _, v := range k.vars(c, onSlope) {
		if len(b.Faces) == 1 && s.axesOf(v)[0] == b.Faces[0].Axis { // the derivative across a face is ±u_n
			outward := s.derive(k, s.unknowns[s.meaning(v).Of], outwardAxis)
			if !b.Faces[0].High {
				outward = formula.Neg(outward)
			}
			c = replace(c, v, outward)
		}
	}
	text, outward, insulated := p.short(c)+" = 0", k.vars(c, onOutward), false
	if held := b.Conditions[index]; held.Value.Valid() {
		text = fmt.Sprintf("held at %s = %s", p.short(s.unknowns[held.Of]), p.short(solveFor(c, s.unknowns[held.Of])))
	} else if len(outward) == 1 && s.meaning(outward[0]).Of < s.named {
		if !k.uses(c.Diff(outward[0]), onKnown|onSolution) && k.affine(c, onOutward) {
			slope := solveFor(c, outward[0])
			text, insulated = fmt.Sprintf("outward derivative %s = %s", outward[0], p.short(slope)), slope.IsZero()
		}
		// The slope of a beam or a wave is no flux, and one that reads another unknown has no sign yet.
		u := s.unknowns[s.meaning(outward[0]).Of]
		if len(s.unknowns) == s.named && !slices.ContainsFunc(k.vars(c, onSolution), func(v Expr) bool { return v != u && v != outward[0] }) {
			text += "; " + f.describe(insulated, u.Name())
		}
	}
	if b.Rough && len(b.Conditions) == 1 {
		text += "; the start disagrees, so it sets in suddenly"
	}
	return text
}

// flow is what a condition on a derivative does, with the unknowns at their starts.
type flow struct {
	outward  extent  // of u_n
	feedback float64 // by how much u_n grows with u, if it does
	held     bool    // somewhere it sets the value instead
	guessed  bool    // it depends on the unknown, which has no start but only a guess
}

type flowKey struct{ boundary, condition int }

// describe says which way the flux goes. A positive outward derivative means higher values
// outside, and so an inflow.
func (f flow) describe(insulated bool, unknown string) (text string) {
	switch slope := f.outward; {
	case insulated:
		return "insulated"
	case slope == noExtent:
		return "this sets the value"
	case f.guessed && f.feedback == 0:
		text = "the outflow grows with " + unknown + ", as in cooling"
	case f.guessed:
		text = "the flux depends on " + unknown
	case slope.low < 0 && slope.high > 0:
		text = "flux goes both in and out"
	case slope.high > 0:
		text = "flux goes in and raises " + unknown
	case slope.low < 0:
		text = "flux goes out and lowers " + unknown
	default:
		text = "no flux while " + unknown + " stays at its start"
	}
	if f.held && f.outward == (extent{}) {
		text = "held in part, and insulated elsewhere"
	} else if f.held {
		text = "held in part, and elsewhere " + text
	}
	if f.feedback > 0 {
		text += "; the inflow grows with " + unknown + ", the opposite of cooling, so check the sign"
	}
	return text
}

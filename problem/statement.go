package problem

import (
	"fmt"
	"strings"

	"pinn/internal/config"
	"pinn/internal/formula"
)

const (
	equationKey = "problem.equation"
	initialKey  = "problem.initial"
	finalKey    = "problem.final"
	exactKey    = "problem.exact"

	oneUnknown = "systems of equations are not supported; state one equation in one unknown"
)

// statement is the file's mathematics as written: in the user's time, with the fitted
// constants still variables. It is not changed after reading.
type statement struct {
	doc               *config.Document
	unknown           string
	space, parameters []Axis
	time              Axis
	axisOf            map[string]int
	family            string // the coordinate that domain.dimension multiplies, if any

	u, rate, outward Expr // u, u_t and u_n
	gradient         []Expr
	curvatures       map[Expr][2]int // the axes of each second derivative
	kinds            kinds

	// equation is left − right. In divided, each term of a div() is a variable of fluxes.
	equation, divided Expr
	fluxes            map[Expr]fluxTerm
	start, exact      Expr
	startKey          string
	cuts              []cut
	conditions        map[string]*condition // by name under [boundary]
	tables            map[string]curve
	fit               *Fit
}

// fluxTerm is one component of the vector inside a div().
type fluxTerm struct {
	of   Expr
	axis int
}

// curve is a table() file.
type curve struct{ x, y []float64 }

type cut struct {
	name  string
	level Expr
}

func (c cut) key() string { return "domain.where." + c.name }

// reader turns a document into a statement.
type reader struct {
	*statement
	readFile fileReader

	owners    map[string]string // the key that defines each name
	variables map[string]Expr
	constants map[string]config.Value
	names     []string

	parsed   map[constantUse]Expr
	parsing  []string // the constants being parsed, outermost first
	pending  map[fluxTerm]bool
	expanded map[Expr]Expr // the derivative that each variable of fluxes stands for
	work     int
}

func readStatement(doc *config.Document, read fileReader) (*statement, error) {
	r := &reader{
		statement: &statement{
			doc: doc, kinds: kinds{}, curvatures: map[Expr][2]int{}, fluxes: map[Expr]fluxTerm{},
			conditions: map[string]*condition{}, tables: map[string]curve{}, axisOf: map[string]int{},
		},
		readFile: read, owners: map[string]string{}, variables: map[string]Expr{},
		constants: map[string]config.Value{}, parsed: map[constantUse]Expr{},
		pending: map[fluxTerm]bool{}, expanded: map[Expr]Expr{},
	}
	return r.statement, inOrder(
		r.checkLayout, r.nameUnknown, r.nameSpace, r.nameOthers, r.readConstants, r.readRanges,
		r.readEquation, r.readStart, r.readExact, r.readCuts, r.readConditions, r.readFit)
}

func (r *reader) checkLayout() error {
	err := r.doc.Only("", "problem", "constants", "domain", "boundary", "parameters", "fit", "method", "network", "train")
	if err != nil {
		return err
	}
	for _, table := range []string{"constants", "domain", "domain.where", "boundary", "parameters", "fit.constants"} {
		if err := r.doc.Table(table); err != nil {
			return err
		}
	}
	if err := r.doc.Only("fit", "data", "constants"); err != nil {
		return err
	}
	return r.doc.Only("problem", "unknown", "equation", "initial", "final", "exact")
}

func (r *reader) readEquation() error {
	v, ok := r.doc.Get(equationKey)
	if !ok {
		return r.doc.Errorf(equationKey, `missing; under [problem], add one such as equation = "%[1]s_t = lap(%[1]s)"`, r.unknown)
	}
	text, _ := v.Text()
	if _, isList := v.List(); isList || strings.Count(text, "_t =")+strings.Count(text, "_t=") > 1 {
		return v.Errorf(oneUnknown)
	}
	var err error
	if r.divided, err = r.parse(v, &scope{reader: r, index: outsideSums}, parseDifference); err != nil {
		return err
	}
	r.equation = r.expand(r.divided)
	if r.kinds.uses(r.equation, onOutward) {
		return v.Errorf("%s has a meaning on a boundary only; write a coordinate's derivative, such as %s", r.outward, r.gradient[0])
	}
	return r.checkJumpsInDiv(v)
}

// checkJumpsInDiv refuses the jumps of a flux that no fixed interface can describe.
func (r *reader) checkJumpsInDiv(equation config.Value) error {
	for _, term := range r.kinds.vars(r.divided, onDivergence) {
		for _, step := range r.steps(r.fluxes[term].of) {
			switch {
			case r.kinds.uses(step, onSolution):
				return equation.Errorf("a jump inside div() that depends on %s is not supported; smooth it with tanh, or write a kink with min or max", r.unknown)
			case r.kinds.uses(step, onTime):
				return equation.Errorf("a jump inside div() that moves in time is not supported; smooth it with tanh")
			}
		}
	}
	return nil
}

// steps lists the outermost parts of e that jump as one moves through space.
func (r *reader) steps(e Expr) (steps []Expr) {
	r.kinds.descend(e, onStep, func(part Expr) bool {
		if !isStep(part) {
			return true
		}
		if r.kinds.uses(part, onSpace|onSolution) {
			steps = append(steps, part)
		}
		return false
	})
	return steps
}

func (r *reader) readStart() (err error) {
	initial, forward := r.doc.Get(initialKey)
	final, backward := r.doc.Get(finalKey)
	switch {
	case forward && backward:
		return final.Errorf("ill-posed: a diffusion problem cannot be given at both ends of time; keep either initial or final")
	case forward:
		r.startKey = initialKey
		r.start, err = r.known(initial)
	case backward:
		r.startKey = finalKey
		r.start, err = r.known(final)
	default:
		err = r.doc.Errorf(initialKey, `missing; under [problem], give %s at the start, such as initial = "0"`, r.unknown)
	}
	return err
}

func (r *reader) readExact() (err error) {
	if v, ok := r.doc.Get(exactKey); ok {
		r.exact, err = r.known(v)
	}
	return err
}

func (r *reader) readCuts() error {
	if len(r.doc.Keys("domain.where")) > maxCuts {
		return r.doc.Errorf("domain.where", "more cuts than the limit of %d; join some with \"and\"", maxCuts)
	}
	for _, name := range r.doc.Keys("domain.where") {
		c := cut{name: name}
		v, _ := r.doc.Get(c.key())
		if r.isFaceName(name) || strings.EqualFold(name, everywhere) {
			return v.Errorf("%q already names faces of the box; choose another name", name)
		}
		test, err := r.known(v)
		if err != nil {
			return err
		}
		if r.kinds.uses(test, onTime) {
			return v.Errorf("a cut that moves in time is not supported; change coordinates so that it stands still")
		}
		if others := r.kinds.vars(test, onParameter|onFitted); len(others) > 0 {
			return v.Errorf("a cut cannot use %s, which is a parameter or is fitted; give it one value under [constants]", others[0])
		}
		if c.level = levelOf(test, map[Expr]Expr{}); !c.level.Valid() {
			return v.Errorf(`expected an inequality in the coordinates, such as "%s > 0.5"`, r.space[0].Name)
		}
		r.cuts = append(r.cuts, c)
	}
	return nil
}

// levelOf returns a formula that is negative where test holds, or none if test is no inequality.
func levelOf(test Expr, known map[Expr]Expr) (level Expr) {
	if level, ok := known[test]; ok {
		return level
	}
	defer func() { known[test] = level }()
	args := test.Args()
	switch test.Op() {
	case "<", "<=":
		return formula.Sub(args[0], args[1])
	case ">", ">=":
		return formula.Sub(args[1], args[0])
	}
	for i, a := range args {
		if args[i] = levelOf(a, known); !args[i].Valid() {
			return Expr{}
		}
	}
	switch test.Op() {
	case "and":
		return formula.Call("max", args...)
	case "or":
		return formula.Call("min", args...)
	case "not":
		return formula.Neg(args[0])
	}
	return Expr{}
}

// derivativeName spells a derivative of the unknown.
func (s *statement) derivativeName(along ...string) string {
	return fmt.Sprintf("%s_%s", s.unknown, strings.Join(along, ""))
}

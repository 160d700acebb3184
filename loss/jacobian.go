package loss

import (
	"math"
	"slices"

	"pinn/internal/kernel"
	"pinn/internal/lsq"
	"pinn/model"
)

// entry is the derivative of a formula's H or F by one derivative of an unknown.
type entry struct {
	formula, unknown int
	orders           model.Orders
	stored           bool
	// partial is its position among the term's partials, or -1 if it is the given constant.
	partial  int
	constant float64
}

// differentiate lists a term's entries, those of one unknown and one derivative together.
func (s *Patched) differentiate(t *patchTerm) {
	p, partials := s.problem, &t.partials.Query.Slopes
	for i, f := range t.formulas {
		for k, e := range []model.Expr{f.rate, f.stored} {
			for _, v := range e.Vars() {
				d, ok := p.DerivativeOf(v)
				if !ok {
					continue
				}
				next, slope := entry{formula: i, unknown: d.Of, stored: k == 1, partial: -1}, e.Diff(v)
				for _, along := range d.Along {
					next.orders[slices.Index(p.Domain.Vars, along)]++
				}
				if next.constant, ok = slope.Number(); !ok {
					if next.partial = slices.Index(*partials, slope); next.partial < 0 {
						next.partial, *partials = len(*partials), append(*partials, slope)
					}
				}
				s.Frozen = s.Frozen && !slope.Uses(p.Time.Var)
				t.entries = append(t.entries, next)
			}
		}
	}
	slices.SortStableFunc(t.entries, func(a, b entry) int {
		if a.unknown != b.unknown {
			return a.unknown - b.unknown
		}
		return slices.Compare(a.orders[:], b.orders[:])
	})
}

// Jacobian is the derivative of the weighted rows by the patches' weights.
//
// If it is coupled, A is that derivative. Otherwise it is frozen at its mean over the slab, and stands for
// A·X + M·X·Eᵀ, where X has a column for each stage, times √b: A is that of σ·H − F, M that of H, and E is D/k − σ.
type Jacobian struct {
	A, M    *lsq.Sparse
	Coupled bool
	Sigma   float64
}

// NewJacobian returns a Jacobian for the present mesh and trial function that has no entries yet.
func (s *Patched) NewJacobian(coupled bool) *Jacobian {
	patches, outputs, stages := s.trial.Patches, len(s.problem.Unknowns), len(s.scheme.levels)
	if coupled {
		outputs, stages = outputs*stages, 1
	}
	starts := make([]int, len(s.mesh.Leaves)+1)
	for patch := range starts {
		starts[patch] = outputs * patches.Before(patch)
	}
	var blocks []lsq.Block
	var exact []int
	for _, t := range s.terms {
		groups, parts := make([]int, 2*len(t.sample.Sites)), make([]kernel.Matrix, 2*len(t.sample.Sites))
		for i, site := range t.sample.Sites {
			n := 1
			if groups[2*i], groups[2*i+1] = site.Patch, site.Other; site.Other >= 0 && site.Other != site.Patch {
				n = 2
			}
			first, each, rows := len(exact), t.perPoint/stages, (site.To-site.From+1)*t.perPoint/stages
			for f, formula := range t.formulas {
				for r := 0; formula.conserves && r < each; r++ {
					exact = append(exact, (f+1)*rows-each+r)
				}
			}
			blocks = append(blocks, lsq.Block{Row: t.row(i) / stages, Groups: groups[2*i:][:n], Parts: parts[2*i:][:n], Exact: exact[first:]})
		}
	}
	j := &Jacobian{A: lsq.NewSparse(s.team, starts, blocks), Coupled: coupled}
	if !coupled {
		blocks = slices.Clone(blocks[:len(s.mesh.Leaves)])
		for i := range blocks {
			blocks[i].Parts = make([]kernel.Matrix, 1)
		}
		j.M = lsq.NewSparse(s.team, starts, blocks)
	}
	return j
}

// Bytes returns the memory that a Jacobian's entries take.
func (s *Patched) Bytes(j *Jacobian) (bytes float64) {
	s.shapes(j, func(_ *kernel.Matrix, rows, cols int) { bytes += 8 * float64(rows) * float64(cols+kernel.Lanes/2) })
	return bytes
}

// shapes visits each part of a Jacobian.
func (s *Patched) shapes(j *Jacobian, visit func(part *kernel.Matrix, rows, cols int)) {
	block := 0
	for _, t := range s.terms {
		for _, site := range t.sample.Sites {
			rows := (site.To - site.From + 1) * len(t.formulas)
			if j.Coupled {
				rows *= t.perPoint
			}
			for part, group := range j.A.Blocks[block].Groups {
				cols := j.A.Starts[group+1] - j.A.Starts[group]
				if visit(&j.A.Blocks[block].Parts[part], rows, cols); t == s.terms[0] && j.M != nil {
					visit(&j.M.Blocks[block].Parts[0], rows, cols)
				}
			}
			block++
		}
	}
}

// Weigh finds the Jacobian's coefficients at the trial function's present weights, and weighs the rows anew. scales has the
// size of each unknown.
func (s *Patched) Weigh(j *Jacobian, scales []float64) (err error) {
	s.scales = scales
	for _, t := range s.terms {
		if len(t.sample.Sites) > 0 && len(t.partials.Query.Slopes) > 0 {
			if t.coefficients, err = t.partials.Run(s.trial, t.coefficients, t.points...); err != nil {
				return err
			}
		}
		s.summarise(t, !j.Coupled)
	}
	s.weigh(j.Sigma, true)
	return nil
}

// Linearise does what [Patched.Weigh] does, and fills in the Jacobian.
func (s *Patched) Linearise(j *Jacobian, scales []float64, arena *lsq.Arena) error {
	if err := s.Weigh(j, scales); err != nil {
		return err
	}
	s.shapes(j, func(part *kernel.Matrix, rows, cols int) { *part = arena.Matrix(rows, cols) })
	type run struct{ term, block, from, to int }
	var runs []run
	block := 0
	for term, t := range s.terms {
		for from, to := 0, 0; from < len(t.sample.Sites); from = to {
			for to < len(t.sample.Sites) && t.sample.Sites[to].From-t.sample.Sites[from].From < runPoints {
				to++
			}
			runs = append(runs, run{term, block, from, to})
		}
		block += len(t.sample.Sites)
	}
	for len(s.assemblers) < s.team.Size() {
		s.assemblers = append(s.assemblers, &assembler{Patched: s})
	}
	s.team.Run(len(runs), func(thread, i int) {
		r := runs[i]
		for side := range s.terms[r.term].sides {
			s.assemblers[thread].assemble(j, s.terms[r.term], r.block, r.from, r.to, side)
		}
	})
	return nil
}

// runPoints is about how many points are assembled together.
const runPoints = 96

// coefficient returns the values of an entry that varies, at a level and on a side.
func (s *Patched) coefficient(t *patchTerm, partial, level, side int) []float64 {
	return t.coefficients[(partial*len(s.scheme.levels)+level)*t.sides+side]
}

// summarise finds the typical size of each entry at each site. With frozen set it then replaces the first level's
// coefficients by their mean over the slab.
func (s *Patched) summarise(t *patchTerm, frozen bool) {
	t.typical = resize(t.typical, len(t.sample.Sites)*t.sides*len(t.entries))
	total := kernel.Sum(s.scheme.weights)
	s.team.Each(len(t.sample.Sites), func(_, i int) {
		site := t.sample.Sites[i]
		for side := range t.sides {
			for k, e := range t.entries {
				size := math.Abs(e.constant)
				for level := 0; e.partial >= 0 && level < len(s.scheme.levels); level++ {
					values, sum := s.coefficient(t, e.partial, level, side)[site.From:site.To], 0.0
					for p, v := range values {
						if math.Abs(v) < math.Inf(1) {
							sum += math.Abs(v)
						} else {
							values[p] = 0 // as where a root's argument is 0; the next iteration has moved off it
						}
					}
					size += s.scheme.weights[level] / total * sum / float64(len(values))
				}
				t.typical[(i*t.sides+side)*len(t.entries)+k] = size
			}
			for partial := 0; frozen && partial < len(t.partials.Query.Slopes); partial++ {
				mean := s.coefficient(t, partial, 0, side)[site.From:site.To]
				kernel.Scale(mean, mean, s.scheme.weights[0]/total)
				for level := 1; level < len(s.scheme.levels); level++ {
					kernel.AddScaled(mean, s.coefficient(t, partial, level, side)[site.From:], s.scheme.weights[level]/total)
				}
			}
		}
	})
}

// assembler is one thread's scratch space for Jacobians.
type assembler struct {
	*Patched
	units model.Units
	// tables has the derivative of each formula's F, and then of its H, at each level: a row for each unknown and unit, and
	// a column for each point. turned is one of those at one site, transposed.
	tables []kernel.Matrix
	turned kernel.Matrix
	arena  lsq.Arena
}

// assemble fills in one side of the blocks of some sites of a term, whose first block is given.
func (a *assembler) assemble(j *Jacobian, t *patchTerm, block, from, to, side int) {
	first, last := t.sample.Sites[from].From, t.sample.Sites[to-1].To
	levels, unknowns, most := 1, len(a.scales), 0
	if j.Coupled {
		levels = len(a.scheme.levels)
	}
	x, patches := make([][]float64, len(t.sample.X)), t.points[side].Patch[first:last]
	for axis := range x {
		x[axis] = t.points[side].Columns[axis][first:last]
	}
	for _, site := range t.sample.Sites[from:to] {
		most = max(most, a.trial.Patches.Units(patches[site.From-first]))
	}
	a.arena.Reset()
	a.tables = append(a.tables[:0], make([]kernel.Matrix, 2*len(t.formulas)*levels)...)
	var table kernel.Matrix
	for k, e := range t.entries {
		if moved := a.units.Place(a.trial.Patches, e.unknown, x, patches, k > 0); moved || e.orders != t.entries[k-1].orders {
			table = a.units.Table(e.orders)
		}
		for level := range levels {
			sum := &a.tables[(2*e.formula+btoi(e.stored))*levels+level]
			if sum.Rows == 0 {
				*sum = a.arena.Matrix(unknowns*most, len(patches))
				clear(sum.Data)
			}
			for unit := range most {
				if row := sum.Row(e.unknown*most + unit); e.partial < 0 {
					kernel.AddScaled(row, table.Row(unit), e.constant)
				} else {
					kernel.AddProduct(row, table.Row(unit), a.coefficient(t, e.partial, level, side)[first:])
				}
			}
		}
	}
	a.turned = a.arena.Matrix(len(patches)+1, unknowns*most)
	for i := from; i < to; i++ {
		a.place(j, t, block+i, i, side, t.sample.Sites[i].From-first, most)
	}
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// place weighs the tables' columns of one site, from the given one on, and writes them into its block.
func (a *assembler) place(j *Jacobian, t *patchTerm, block, index, side, column, most int) {
	site, parts := t.sample.Sites[index], j.A.Blocks[block].Parts
	part, volumes := parts[min(side, len(parts)-1)], t.sample.Weight[site.From:site.To]
	if side < len(parts) { // a patch that is its own neighbour has one part for both sides
		clear(part.Data)
	}
	levels, units := len(a.tables)/2/len(t.formulas), a.trial.Patches.Units(t.points[side].Patch[site.From])
	cols, rows, sign := len(a.scales)*units, len(volumes)+1, float64(1-2*side)
	for f, formula := range t.formulas {
		weight, heavy := t.weights[index*len(t.formulas)+f], t.meanWeight(index, f)
		for level := range levels {
			for stored := range 2 {
				sum, turned := a.tables[(2*f+stored)*levels+level], a.turned.View(0, 0, rows, cols)
				if stored == 1 && j.M != nil && t == a.terms[0] {
					turned = j.M.Blocks[block].Parts[0].View(f*rows, 0, rows, cols)
				}
				for p := 0; sum.Rows == 0 && p < rows; p++ {
					clear(turned.Row(p))
				}
				if sum.Rows == 0 {
					continue
				}
				for unknown := range a.scales {
					kernel.Transpose(turned.View(0, unknown*units, len(volumes), units), sum.View(unknown*most, column, units, len(volumes)))
				}
				mean := turned.View(len(volumes), 0, 1, cols)
				kernel.Mul(mean, kernel.Vector(volumes), turned.View(0, 0, len(volumes), cols), false)
				kernel.Scale(mean.Row(0), mean.Row(0), heavy)
				for p, volume := range volumes {
					kernel.Scale(turned.Row(p), turned.Row(p), weight*math.Sqrt(volume))
				}
				if !j.Coupled {
					for p := range rows {
						kernel.AddScaled(part.Row(f*rows+p), turned.Row(p), sign*[2]float64{-1, j.Sigma}[stored])
					}
					continue
				}
				for r := range t.perPoint {
					factor := sign * [2]float64{-formula.beta[r][level], formula.alpha[r][level] / a.trial.Length()}[stored]
					for p := 0; factor != 0 && p < rows; p++ {
						kernel.AddScaled(part.Row((f*rows+p)*t.perPoint + r)[level*cols:][:cols], turned.Row(p), factor)
					}
				}
			}
		}
	}
}

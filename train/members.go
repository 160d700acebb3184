package train

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"pinn/problem"
	"pinn/sampler"
	"pinn/solution"
	"pinn/train/internal/pass"
)

// One network's estimate takes a residual to do the harm that it does within the network's reach, and the same to every member
// of a family. Unless the problem damps errors it may do far more: in a mode that the network lacks, or near a corner of the
// parameters' box, where hardly any point lies. So those members, or the only one, are solved on patches too, and set against
// the answer.

const (
	// Members are solved at up to 2^cornerBits corners, each in at most memberIterations, and no more once they have taken
	// memberFlops. The worst of all is taken to be memberCaution times further off than the worst of those.
	cornerBits, memberIterations, memberFlops, memberCaution = 5, 200, 1e11, 1.5
	// A member is compared at memberPoints. The share spared of them may lie by a jump in the data.
	memberPoints, spared = 512, 0.02
	// The only member is solved closerMember times more closely, in as many times the iterations, and
	// the RMS difference at its points counts sampledCaution times.
	closerMember, sampledCaution = 10, 1.2
	// A member that cannot be solved forbids a verdict if its errors may have grown by e^mostGrowth.
	mostGrowth = 7
)

// member is one that has been solved: some points of the family, and each unknown there.
type member struct{ points, values [][]float64 }

// againstMembers raises each unknown's largest error to what the members show, and its RMS error if there is no other member.
func (r *run) againstMembers(answer *solution.Solution, figures []pass.Figures) {
	for _, one := range r.members {
		for of, differences := range r.valuesOf(answer, one.points) {
			for i, want := range one.values[of] {
				differences[i] = math.Abs(differences[i] - want)
			}
			if len(r.problem.Parameters) == 0 {
				figures[of].Error = max(figures[of].Error, sampledCaution*floats.Norm(differences, 2)/math.Sqrt(memberPoints))
			}
			slices.Sort(differences)
			figures[of].Largest = max(figures[of].Largest, memberCaution*stat.Quantile(1-spared, stat.Empirical, differences, nil))
		}
	}
}

// vouch solves the members of a problem on one network, once an answer seems to meet the tolerance, or is the last.
func (r *run) vouch(ctx context.Context, last bool) {
	p := r.problem
	if r.members != nil || r.best == nil || r.solver.Quick() || r.fieldOnly || r.tolerance() == 0 || p.Damps || len(p.Space) > patchAxes {
		return
	}
	m := r.measure(r.best)
	meets := m.excess(r.tolerance()) <= 1
	if !meets && !(last && m.rms < 1) {
		return
	}
	late, cancel := r.deadline(ctx, 1+overtime, graceSeconds)
	defer cancel()
	if r.members, r.unvouched = r.solveMembers(late); r.unvouched == pass.Time && !meets {
		r.unvouched = ""
	}
	r.limit = cmp.Or(r.unvouched, r.limit)
	clear(r.measured)
}

// solveMembers leaves out any that cannot be solved on its own, and so is no judge. It also returns what, if anything, forbids
// a verdict.
func (r *run) solveMembers(ctx context.Context) (members []member, _ pass.Limit) {
	p, flops := r.problem, 0.0
	members = []member{}
	for _, values := range extremeMembers(p.Parameters) {
		if flops > memberFlops {
			break
		}
		single, err := r.newMember(values)
		if err != nil {
			continue
		}
		result, err := single.solve(ctx)
		switch flops += single.flops; {
		case ctx.Err() != nil:
			return members, pass.Time
		case err == nil && result.excess(r.tolerance()) <= 1:
			if one := r.sampleMember(result.Solution, values); one.values != nil {
				members = append(members, one)
			}
		case single.Limit == pass.Trapped:
			return members, pass.Trapped
		case p.Steady && (single.Limit == pass.Sensitive || single.Checks.Refuted):
			return members, pass.Sensitive
		case single.Checks.Refuted || growth(single.best) > mostGrowth:
			return members, pass.Growth
		}
	}
	return members, ""
}

// newMember prepares a run on patches. A family has too many members to solve each more closely, or to check it.
func (r *run) newMember(values []float64) (*run, error) {
	own, err := r.problem.Member(values)
	if err != nil {
		return nil, err
	}
	training := Training{Tolerance: r.tolerance(), Iterations: memberIterations}
	if len(values) == 0 {
		training.Tolerance, training.Iterations = training.Tolerance/closerMember, closerMember*memberIterations
	}
	single, err := newRun(own, Settings{Train: training}, Options{Threads: r.options.Threads}, r.team)
	if err == nil {
		single.fieldOnly = len(values) > 0
	}
	return single, err
}

// sampleMember evaluates the solution of the member with the given parameters.
func (r *run) sampleMember(s *solution.Solution, values []float64) member {
	p := r.problem
	at := p.Domain.Interior(sampler.Source{}, memberPoints, nil)
	for i := range values {
		at.X[len(p.Space)+i] = slices.Repeat(values[i:i+1], memberPoints)
	}
	for i, fraction := range at.Extra {
		at.Extra[i] = p.Time.Along(fraction)
	}
	alone := append(slices.Clone(at.X[:len(p.Space)]), at.Extra)[:len(s.Problem.Inputs())]
	return member{append(at.X, at.Extra)[:len(p.Inputs())], r.valuesOf(s, alone)}
}

// extremeMembers returns the parameters' values at corners of their box, and then a little way in from each.
func extremeMembers(parameters []problem.Axis) (all [][]float64) {
	for _, inset := range []float64{0, 0.005, 0.03} {
		all = append(all, corners(parameters, 1<<cornerBits, inset)...)
	}
	return slices.CompactFunc(all, slices.Equal)
}

// corners returns the parameters' values near at most so many corners of their box, from the lowest and the highest on.
func corners(parameters []problem.Axis, most int, inset float64) (all [][]float64) {
	every := len(parameters) < bits.Len(uint(most))
	if every {
		most = 1 << len(parameters)
	}
	spread := sampler.Source{}.Unit(len(parameters), most)
	for k := range most {
		values := make([]float64, len(parameters))
		for i, a := range parameters {
			high := k/2>>i&1 == 1
			if !every && k > 1 {
				high = spread[i][k/2] > 0.5
			}
			if values[i] = a.Along(inset); high != (k%2 == 1) {
				values[i] = a.Along(1 - inset)
			}
		}
		all = append(all, values)
	}
	return all
}

// valuesOf returns each of the user's unknowns at some points, or nothing if they cannot be evaluated there.
func (r *run) valuesOf(s *solution.Solution, points [][]float64) [][]float64 {
	e, err := s.Evaluator(s.Problem.Names(), r.options.Threads)
	if err != nil {
		return nil
	}
	defer e.Close()
	values := slices.Collect(slices.Chunk(make([]float64, len(s.Problem.Names())*memberPoints), memberPoints))
	if e.Eval(points, values) != nil {
		return nil
	}
	return values
}

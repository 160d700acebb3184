// Package estimate says how wrong a trial function is, without knowing the solution.
//
// The error obeys the linearised equation with the residual as its source. One Gauss-Newton step solves
// that in the network's tangent space, on fresh points and with more stages than training used. What the
// tangent space cannot resolve is taken to do as much harm as a residual of its size with random signs.
package estimate

import (
	"math"

	"pinn/internal/kernel"
	"pinn/internal/team"
	"pinn/loss"
	"pinn/model"
	"pinn/sampler"
	"pinn/tableau"
	"pinn/train/optimizer"
)

// Estimator holds what the estimates of one run share.
type Estimator struct {
	Team *team.Team
	// Edges are the conditions that the trial functions do not build in.
	Edges []loss.Edge

	normal optimizer.Normal
}

// Job is one trial function to judge.
type Job struct {
	// Builder's Density should hold points wherever the solution or the data have detail.
	loss.Builder
	Source sampler.Source
	// Stages is the least number of stages that follows the problem's data through the interval.
	Stages int
	// Parameters bounds the tangent space, which leaves out the first layers of a larger network.
	Parameters int
	// Carry is the error of the previous trial function, if there is one.
	Carry *Carry
}

// Figures are RMS values over a trial function's interval, in the units of the unknown.
type Figures struct {
	// Error is meant to lie above the true error. Own is the part made in this interval, and Truncation
	// the part of that which is due to a staged function's degree in time.
	Error, Own, Truncation float64
	// Mean and Variance are those of the trial function itself.
	Mean, Variance float64
	// Loss is that of the rows which the estimate was made from.
	Loss float64
}

// Report is the judgement of one trial function.
type Report struct {
	Figures
	// Carry goes to the next interval's job. It is nil if the error is not finite.
	Carry *Carry
}

// Carry is the error, and then each probe, as a step in a trial function's parameters from layer First on.
type Carry struct {
	Trial *model.Trial
	First int
	Steps [][]float64
}

const (
	// The estimate is resolved·rms(error solved for) + unresolved·rms(probes).
	resolved, unresolved = 1.5, 1.5
	// probes is the number of draws of random signs.
	probes = 4
	// The estimate has a stage more than training, which makes the error in time visible, and at least leastStages.
	leastStages = 5
	// inputLevels is the number of times at which a function with time as an input is measured.
	inputLevels = 10
	// A least-squares fit is trusted with rowsPerParameter rows for each unknown, and at least leastRows.
	rowsPerParameter, leastRows = 3, 1024
	// leastPoints keeps space well covered when each point has many rows.
	leastPoints = 192
	// Rows for the start and the edges outweigh the equation's: they are few, and set the level.
	startWeight, edgeWeight = 30, 10
)

// Estimate judges one trial function.
func (e *Estimator) Estimate(job Job) (Report, error) {
	var rule *tableau.Tableau
	degree := inputLevels
	if job.Trial = job.Trial.Clone(); job.Trial.Staged() {
		rule, degree = tableau.Radau(max(len(job.Trial.Nodes)+1, leastStages, job.Stages)), job.Trial.Degree()
		job.Trial = job.Trial.Refine(rule.C)
	}
	net, first := job.Trial.Network, 0
	for first < net.Layers()-1 && len(net.Theta)-net.Offset(first) > job.Parameters {
		first++
	}
	terms := e.terms(job, rule, len(net.Theta)-net.Offset(first))
	system, err := loss.NewSystem(job.Trial, terms, e.Team)
	if err != nil {
		return Report{}, err
	}
	system.Draw(job.Source.Split(0))
	inherited, err := e.inherit(job.Carry, system, terms)
	if err != nil {
		return Report{}, err
	}
	r := make([]float64, system.Rows())
	response, ok := e.respond(system, first, r, inherited, job.Source.Split(1))
	report := Report{Figures: Figures{Error: math.Inf(1), Own: math.Inf(1), Loss: system.Shares().Total()}}
	if !ok {
		return report, nil
	}
	report.Carry = &Carry{Trial: job.Trial, First: first, Steps: response.total()}
	return report, e.measure(job, degree, first, response, &report.Figures)
}

// terms returns the rows that define the error: the equation first, then the start and the edges.
func (e *Estimator) terms(job Job, rule *tableau.Tableau, parameters int) (terms []loss.Term) {
	points := max(leastRows, rowsPerParameter*parameters)
	if job.Trial.Staged() {
		points = max(leastPoints, points/rule.Stages())
		terms = append(terms, job.RungeKutta(rule, points))
	} else {
		terms = append(terms, job.Continuous(points))
		if !job.Trial.FromStart {
			terms = append(terms, job.Match(0, startWeight, points/3))
		}
	}
	for _, edge := range e.Edges {
		terms = append(terms, job.Edge(edge, edgeWeight, job.EdgePoints(points)))
	}
	return terms
}

// inherit returns the right-hand side by which each carried function enters: as an error in the start.
func (e *Estimator) inherit(carry *Carry, system *loss.System, terms []loss.Term) (kernel.Matrix, error) {
	sides := kernel.NewMatrix(1+probes, system.Rows())
	for t, term := range terms {
		if carry == nil || term.Start == nil {
			continue
		}
		at := system.Points(t)
		_, moves, err := e.apply(carry.Trial, carry.First, carry.Steps, []float64{1}, at.Columns)
		if err != nil {
			return sides, err
		}
		system.Each(t, func(i, row, point int) {
			for k, move := range moves {
				sides.Row(k)[i] = -term.Start[row] * at.Weight[point] * move[0][point]
			}
		})
	}
	return sides, nil
}

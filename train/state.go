package train

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"

	"pinn/internal/input"
	"pinn/model"
	"pinn/problem"
	"pinn/sampler"
	"pinn/solution"
	"pinn/train/estimate"
	"pinn/train/optimizer"
	"pinn/train/survey"
)

// state is all that a run has learnt and decided. Checkpoints hold it, so a resumed run goes on as if it had
// not stopped; its exported names are part of their format.
type state struct {
	// Identity is the problem and the settings, but for Goal, the settings that say when to stop.
	Identity, Goal string
	Iteration      int
	Seconds        float64
	History        []Record

	// A pass solves the whole span once. Strictness scales the errors that it allows each piece, and Deviation
	// is the solution's standard deviation, once a pass has found it.
	Pass                  int
	Strictness, Deviation float64
	// Tightening is the factor by which this pass should lower the errors of the best one.
	Tightening float64
	// Sudden are the times, the start or breaks, that have turned out to send a layer from a boundary.
	Sudden []float64
	// Done are the pieces of this pass so far, and Best those of the best finished pass.
	Done, Best []piece
	// Carry is the error at the end of Done.
	Carry *estimate.Carry
	Work  *work
}

// piece is an interval of time and the network that covers it.
type piece struct {
	Shape
	Begin, End float64
	Trial      *model.Trial
	// Centres are those of placed units, by segment, and Pins the places where the residual has asked for more.
	Centres [][]float64
	Pins    []survey.Detail
	Points  int
	Loss    float64
	Figures estimate.Figures
	// Tail is that of the last glance.
	Tail float64
	// Deviation is the solution's standard deviation as it was known when the piece was trained.
	Deviation float64
	// Limit says what kept the piece from its target, if anything did.
	Limit string

	density sampler.Mixture
}

// work is the piece in training.
type work struct {
	Piece piece
	// Spent counts the piece's iterations, and Allowance is the most that it may have, if not negative.
	Spent, Allowance int
	// Reviewed is the value of Spent at the last review.
	Reviewed int
	// Followed is the value of Spent when adaptive points last followed the residual.
	Followed int
	// Judged reports that the piece's figures are those of its present weights.
	Judged    bool
	Adam      optimizer.Adam
	LM        optimizer.LM
	LastLayer optimizer.LastLayer
	Trend     trend
	// Glanced is the loss at the last glance, and Stalls are the errors at which the piece has had to grow.
	Glanced float64
	Stalls  []float64
	// Cut holds the length and the error in time that the piece had before it was last shortened.
	Cut [2]float64
	// Futile counts the cuts that did not lower that error, and Halved those made for Newton's method.
	Futile, Halved int
	// Linear limits steps to the last layer. Floor is the error at which to stop short of the target.
	Linear bool
	Floor  float64
	// Settled reports that the piece is finished; its error goes on as Carry.
	Settled bool
	Carry   *estimate.Carry
	// Kept is the best state of the piece that an estimate has seen, and KeptCarry its error.
	Kept      *piece
	KeptCarry *estimate.Carry
}

// storedDensity lets gob store a density.
type storedDensity struct{ *sampler.Density }

func (d *storedDensity) GobEncode() ([]byte, error)  { return json.Marshal(d.Density) }
func (d *storedDensity) GobDecode(data []byte) error { return json.Unmarshal(data, &d.Density) }

// identify describes a run, so that a resume can tell what has changed.
func identify(p *problem.Problem, s Settings) (identity, goal string) {
	goal = fmt.Sprint(s.Train.Iterations, s.Train.Tolerance)
	s.Train.Iterations, s.Train.Tolerance, s.Train.TimeLimit = 0, 0, 0
	text, _ := json.Marshal(s) // finite numbers and words, which cannot fail
	return p.Fingerprint() + string(text), goal
}

func encode[T any](value T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	return buffer.Bytes(), err
}

// decode reads the training state of a checkpoint.
func decode[T any](data []byte) (value T, err error) {
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&value) != nil {
		err = input.Errorf("the checkpoint holds no training to resume; train without --resume")
	}
	return value, err
}

// restore takes up a stored state.
func (r *run) restore(from *solution.Checkpoint) error {
	if from.Problem.Fingerprint() != r.problem.Fingerprint() {
		return errChangedProblem(r.problem)
	}
	stored, err := decode[state](from.Training)
	if err != nil {
		return err
	}
	if stored.Identity != r.Identity {
		return errChangedSettings(r.problem)
	}
	goal := r.Goal
	r.state = stored
	r.schedule.addSudden(r.Sudden...)
	model.Link(r.problem, append(trials(r.Done), r.Work.Piece.Trial)...)
	model.Link(r.problem, trials(r.Best)...)
	if kept := r.Work.Kept; kept != nil {
		model.Link(r.problem, append(trials(r.Done), kept.Trial)...)
	}
	for _, carry := range []*estimate.Carry{r.Carry, r.Work.Carry, r.Work.KeptCarry} {
		if carry != nil {
			model.Link(r.problem, carry.Trial)
		}
	}
	if goal != r.Goal { // the piece in hand goes on toward the new goal
		r.Goal, r.Work.Settled, r.Work.Floor, r.Work.Piece.Limit, r.Work.Stalls = goal, false, 0, "", nil
		r.allow()
	}
	return r.prepare()
}

func errChangedProblem(p *problem.Problem) error {
	return input.Errorf("%s: the problem has changed since the checkpoint was written; train without --resume, or into another --out", p.Source.Name)
}

func errChangedSettings(p *problem.Problem) error {
	return input.Errorf("%s: the settings have changed since the checkpoint was written, and --resume allows only train.iterations, tolerance and time_limit to; train without it", p.Source.Name)
}

func trials(pieces []piece) []*model.Trial {
	all := make([]*model.Trial, len(pieces))
	for i, w := range pieces {
		all[i] = w.Trial
	}
	return all
}

package train

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"pinn/internal/input"
	"pinn/problem"
	"pinn/solution"
	"pinn/train/internal/pass"
)

// state is what a run needs, beside its best answer, to go on as if it had not stopped. Checkpoints hold it apart from
// the solution, which never depends on it.
type state struct {
	// Settings are those that may not change, and Stop those that say when to stop.
	Settings, Stop string
	Iteration      int
	Seconds        float64
	History        []Record
	// Notes belong to the pieces of the best answer. Hurried reports that it was only completed to have one.
	Notes   []pass.Notes
	Hurried bool
	// Inherited reports that the solution is still that of a checkpoint of format 1.
	Inherited bool
	// Passes counts them. Goal is that of the last, which may be Underway, and Pass is then the last state that it offered.
	Passes   int
	Goal     pass.Goal
	Underway bool
	Pass     []byte
	Checks   checks
	// Failed reports that Newton's method did not converge in the last whole pass or, on a steady problem, in any.
	Failed bool
	// Lost is how far into the span passes have got, if the last one was lost.
	Lost float64
	// Stalls counts the passes since one made progress, and Limit is what the last one that met a limit blamed.
	Stalls int
	Limit  pass.Limit
	// Reached are the counts as they were when the pass offered its state.
	Reached counts
}

type counts struct{ Iteration, Records int }

const saveEvery = 3 * time.Second

// identify describes the settings that a resumed run must share.
func identify(s Settings) string {
	s.Train.Iterations, s.Train.Tolerance, s.Train.TimeLimit = 0, 0, 0
	text, _ := json.Marshal(s) // finite numbers and words, which cannot fail
	return string(text)
}

func (r *run) stop() string {
	return fmt.Sprint(r.settings.Train.Iterations, r.settings.Train.Tolerance)
}

// Reached implements [pass.Monitor].
func (r *run) Reached(pieces []pass.Piece, state func() ([]byte, error)) error {
	r.partial, r.pending, r.state.Reached = pieces, state, counts{r.Iteration, len(r.History)}
	if _, left := r.Left(); r.options.Save != nil && r.solver.Quick() && left < r.savingSeconds() {
		return context.DeadlineExceeded
	}
	return r.saveIfDue()
}

// savingSeconds returns about how long the last checkpoint will take. Until there is a whole answer, the pass in hand will
// be part of that too.
func (r *run) savingSeconds() (seconds float64) {
	const perWeight, perPiece = 4e-7, 1e-4
	answer := r.best
	if answer == nil {
		answer = r.partial
	}
	for _, piece := range slices.Concat(answer, r.partial) {
		seconds += perPiece + perWeight*float64(len(piece.Weights()))
	}
	return seconds
}

// saveInHaste saves after a signal. If the pass in hand is too large for that, the last checkpoint is left to hold what it
// has of it.
func (r *run) saveInHaste() error {
	const mostSeconds = 1.5
	if r.best != nil && r.savingSeconds() > mostSeconds {
		if !r.unsaved {
			return nil
		}
		r.Pass, r.pending = nil, nil
	}
	return r.save()
}

// freeze stores the state that the pass in hand has offered.
func (r *run) freeze() (err error) {
	if r.pending != nil {
		r.Pass, err = r.pending()
		r.pending = nil
	}
	return err
}

func (r *run) saveIfDue() error {
	if time.Since(r.saved) < saveEvery {
		return nil
	}
	return r.save()
}

// save writes the best whole answer or, until there is one, the part of the span that is solved.
func (r *run) save() error {
	if r.options.Save == nil {
		return nil
	}
	s, begun := r.solution(), time.Now()
	if err := r.freeze(); err != nil {
		return err
	}
	stored := r.state
	stored.Seconds, stored.Stop = r.Seconds+r.elapsed(), r.stop()
	stored.Inherited = s == r.inherited
	for _, piece := range r.best {
		stored.Notes = append(stored.Notes, piece.Notes)
	}
	training, err := pass.Encode(stored)
	if err == nil {
		err = r.options.Save(&solution.Checkpoint{Solution: s, Training: training})
	}
	// A large solution is saved so much less often that saving takes a small share of the time.
	const patience = 10
	r.saved, r.unsaved = time.Now().Add(patience*time.Since(begun)), false
	return err
}

// restore takes up a stored run.
func (r *run) restore(from *solution.Checkpoint) error {
	if from.Problem.Fingerprint() != r.problem.Fingerprint() {
		return errChangedProblem(r.problem)
	}
	stored, err := firstFormatState(from.Training, r.Settings)
	if from.Format != 1 {
		stored, err = pass.Decode[state](from.Training)
	}
	if err != nil {
		return err
	}
	if stored.Settings != r.Settings {
		return errChangedSettings(r.problem)
	}
	if stored.Notes != nil {
		if r.best, err = pass.Annotate(from.Pieces, stored.Notes); err != nil {
			return err
		}
	} else if stored.Inherited {
		r.inherited = from.Solution
	}
	if r.state, r.Notes = stored, nil; r.Underway {
		r.Iteration, r.History = stored.Reached.Iteration, r.History[:max(0, min(len(r.History), stored.Reached.Records))]
	}
	if r.Passes > 0 && (len(r.Goal.Scales) != len(r.problem.Unknowns) || len(r.Goal.Ranges) != len(r.Goal.Scales)) {
		return pass.ErrNoState
	}
	if stored.Stop != r.stop() && r.Goal.Effort > 0 {
		r.Underway, r.Pass, r.Goal.Effort, r.Checks.Flops = false, nil, 0, 0
	} else if stored.Stop != r.stop() {
		// A pass of one network goes on toward the new goal, and so does any that aimed closer than that.
		if r.Stalls = 0; r.Underway && (!r.solver.Quick() && r.Passes == 1 || r.Goal.RMS < r.tolerance()) {
			r.Goal.RMS, r.Goal.Largest = r.tolerance(), largestShare*r.tolerance()
		}
	}
	return nil
}

func errChangedProblem(p *problem.Problem) error {
	return input.Errorf("%s: the problem has changed since the checkpoint was written; train without --resume, or into another --out", p.Source.Name)
}

func errChangedSettings(p *problem.Problem) error {
	return input.Errorf("%s: the settings have changed since the checkpoint was written, and --resume allows only train.iterations, tolerance and time_limit to; train without it", p.Source.Name)
}

package train

import (
	"pinn/train/estimate"
	"pinn/train/survey"
)

// Rows at other stage times that are stageGap times training's own are a second sign of truncation.
const stageGap = 6

// timeLimited reports whether the last estimate is mostly the slabs' doing.
func (r *run) timeLimited() bool {
	w := &r.Work.Piece
	if w.Trial.Staged() {
		return w.Figures.Truncation > w.Figures.Own/3 && w.Figures.Truncation > timeShare*r.target(w) ||
			w.Figures.Truncation > w.Figures.Own/5 && w.Figures.Loss > stageGap*w.Loss && r.settings.Method.Resample != Never
	}
	// The estimate's rows lie between the stage times. On fixed points they would also show overfitting.
	const gap = 30
	return r.settings.Method.Residual != Continuous && w.Figures.Loss > gap*w.Loss &&
		(r.settings.Method.Resample != Never || r.settings.Method.Points == 0)
}

// enough reports whether a piece's estimate meets its target, or completes a solution within the tolerance.
func (r *run) enough(w *piece) bool {
	return w.Figures.Own <= r.target(w) ||
		w.End == r.problem.Time.High && r.overall(append(r.Done[:len(r.Done):len(r.Done)], *w)) <= r.accuracy
}

// The estimate costs a few lm iterations of the size of its tangent space, which has at most this many
// parameters unless the last layer alone has more. Only lm on every layer can afford the larger.
const smallTangent, largeTangent = 1200, 4500

// maxEstimateStages bounds the stages that an estimate spends on data that change within a given slab.
const maxEstimateStages = 48

// estimate judges the piece in training.
func (r *run) estimate() error {
	w := &r.Work.Piece
	job := estimate.Job{Builder: r.builder(w), Source: r.stream(estimateStream, r.Iteration), Carry: r.Carry}
	if job.Parameters = smallTangent; r.settings.Train.Optimizer == LM && w.Layout == free {
		job.Parameters = largeTangent
	}
	intervals := r.schedule.intervals(w.Begin, w.End)
	if intervals > 2 {
		job.Stages = int(min(maxEstimateStages, intervals*survey.PaceStages/2))
	}
	report, err := r.estimator.Estimate(job)
	w.Figures, r.Work.Carry, r.Work.Judged = report.Figures, report.Carry, true
	if r.settings.Method.Tableau.Tableau != nil && w.Trial.Staged() && !r.starved() && w.Figures.Loss > stageGap*stageGap*w.Loss {
		w.Figures.Truncation = w.Figures.Own // a tableau of low stage order errs within the function's degree too
	}
	if w.Trial.Staged() && intervals*survey.PaceStages/4 > maxEstimateStages {
		// The slab steps over detail in the data that no estimate in it can see.
		w.Figures.Error = max(w.Figures.Error, r.problem.Scales.Amplitude)
		w.Figures.Own, w.Figures.Truncation = w.Figures.Error, w.Figures.Error
	}
	if k := r.Work; k.Kept == nil || k.Kept.End != w.End || w.Figures.Own < k.Kept.Figures.Own {
		kept := *w
		kept.Trial, k.Kept, k.KeptCarry = w.Trial.Clone(), &kept, report.Carry
	}
	return err
}

// settle ends the piece in training as it is. Nothing else does, so none ends without an estimate.
func (r *run) settle(limit string) (err error) {
	k := r.Work
	if !k.Judged {
		err = r.estimate()
	}
	if k.Settled, k.Piece.Limit = true, limit; r.enough(&k.Piece) {
		k.Piece.Limit = ""
	} else if err == nil && r.settings.Train.Tolerance > 0 && k.Kept.Figures.Own < k.Piece.Figures.Own {
		return r.revert(limit)
	}
	return err
}

// revert goes back to the best state of the piece in training.
func (r *run) revert(limit string) error {
	k := r.Work
	k.Piece, k.Carry = *k.Kept, k.KeptCarry
	k.Piece.Trial, k.Piece.Limit = k.Kept.Trial.Clone(), limit
	return r.prepare()
}

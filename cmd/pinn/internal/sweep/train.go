package sweep

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"pinn/cmd/pinn/internal/run"
	"pinn/internal/input"
	"pinn/train"
)

// Options say how a sweep is carried out. They never change its errors.
type Options struct {
	// Threads are shared by Jobs runs at once. Zero means every core, and a run for each thread.
	Threads, Jobs int
	// Report is told of each run as it ends, one at a time. Kept marks one that had finished before.
	Report func(r Result, kept bool)
}

// Run does the runs that are not finished, and then gathers the results.
func (p *Plan) Run(ctx context.Context, o Options) ([]Group, error) {
	folder, err := run.Open(p.spec.Dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	results, err := p.inspectAll(ctx)
	if err != nil {
		return nil, err
	}
	var pending []int
	for i, r := range results {
		if r.Status.Finished() || r.Status == Refused {
			o.Report(r, r.Status.Finished())
		} else {
			pending = append(pending, i)
		}
	}
	threads := cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	jobs := max(1, min(cmp.Or(o.Jobs, threads), len(pending)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	var reporting sync.Mutex
	for _, i := range pending {
		group.Go(func() error {
			r, kept, err := p.RunCase(ctx, i, train.Options{Threads: max(1, threads/jobs)})
			if err == nil {
				reporting.Lock()
				defer reporting.Unlock()
				results[i] = r
				o.Report(r, kept)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return p.write(folder, results)
}

// RunCase does one run, unless it is kept from before. A run's own failure is in the result: an error
// is an interruption, or a folder that cannot be written.
func (p *Plan) RunCase(ctx context.Context, index int, options train.Options) (r Result, kept bool, err error) {
	if index < 0 || index >= p.count {
		return r, false, input.Errorf("--case %d: the sweep has %d runs; give a number from 0 to %d", index, p.count, p.count-1)
	}
	if err := ctx.Err(); err != nil {
		return r, false, err
	}
	r, job := p.inspect(index)
	if job == nil {
		return r, false, nil
	}
	folder, err := run.Open(r.Dir)
	if err != nil {
		return r, false, err
	}
	defer folder.Close()
	// Another process may have done the run before the lock was ours.
	if r = r.read(job); r.Status.Finished() {
		return r, true, nil
	}
	err = attempt(ctx, folder, job, r.Status == Unfinished, options)
	if err != nil && ctx.Err() == nil && !errors.Is(err, run.ErrNotWritten) {
		failed := newRecord(job.Problem.Source)
		failed.Error = err.Error()
		err = folder.WriteJSON(run.CaseFile, failed)
	}
	return r.read(job), false, err
}

// attempt trains a job, and starts afresh if the checkpoint to resume from is refused.
func attempt(ctx context.Context, folder *run.Folder, job *run.Job, resume bool, options train.Options) error {
	if resume {
		if _, err := folder.Train(ctx, job, options); !input.Is(err) {
			return err
		}
	}
	if err := folder.Archive(); err != nil {
		return err
	}
	if err := folder.WriteJSON(run.CaseFile, newRecord(job.Problem.Source)); err != nil {
		return err
	}
	_, err := folder.Train(ctx, job, options)
	return err
}

package main

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/sirupsen/logrus"
	"github.com/urfave/cli/v2"

	"pinn/cmd/pinn/internal/run"
	"pinn/problem"
	"pinn/train"
)

func trainCommand() *cli.Command {
	return &cli.Command{
		Name:  "train",
		Usage: "solve a problem file, and save the solution",
		Flags: []cli.Flag{
			configFlag(),
			&cli.StringFlag{Name: "out", Usage: "write the run to `DIR`", DefaultText: "runs/<config name>", TakesFile: true},
			setFlag(), threadsFlag(), jsonFlag(),
			&cli.BoolFlag{Name: "resume", Usage: "go on from the folder's checkpoint, if it has one", DisableDefaultText: true},
		},
		Action: runTrain,
	}
}

func runTrain(c *cli.Context) error {
	job, err := prepare(c)
	if err != nil {
		return err
	}
	dir := outFolder(c, "")
	if err := run.Protect(run.Files(dir), job.Problem.Source); err != nil {
		return err
	}
	folder, err := run.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if !c.Bool("resume") {
		if err := folder.Archive(); err != nil {
			return err
		}
	}
	if fit := job.Problem.Fit; fit != nil {
		logrus.Infof("fitting %d measurements; skipped %d rows with an empty value", len(fit.Values), fit.Skipped)
	}
	meter := newMeter()
	summary, err := folder.Train(c.Context, job, train.Options{Threads: c.Int("threads"), Progress: meter.update})
	clearBar(meter.bar)
	if errors.Is(err, context.Canceled) {
		logrus.Infof("to go on from %s, run the same command with --resume", dir)
	}
	if err != nil {
		return err
	}
	for _, warning := range summary.Warnings {
		logrus.Warn(warning)
	}
	if c.Bool("json") {
		err = printJSON(summary)
	} else {
		err = printSummary(job.Problem, summary)
	}
	if err == nil && summary.Missed() {
		return missedError(summary.Advice)
	}
	return err
}

func printSummary(p *problem.Problem, summary train.Summary) error {
	var s sheet
	switch estimate := small(summary.ErrorEstimate); {
	case summary.Missed():
		s.rowf("error estimate", "%s, which misses the tolerance of %g", estimate, summary.Tolerance)
	case summary.Tolerance > 0:
		s.rowf("error estimate", "%s, within the tolerance of %g", estimate, summary.Tolerance)
	default:
		s.row("error estimate", estimate)
	}
	if summary.RelL2 != nil {
		s.rowf("rel_l2", "%s against problem.exact", small(*summary.RelL2))
	}
	for _, name := range slices.Sorted(maps.Keys(summary.Fitted)) {
		if f := summary.Fitted[name]; float64(f.Stderr) < math.Inf(1) {
			s.rowf("fitted "+name, "%.6g ± %.2g (standard error)", f.Value, f.Stderr)
		} else {
			s.rowf("fitted "+name, "%.6g, which the measurements do not determine", f.Value)
		}
	}
	if summary.Misfit != nil {
		s.rowf("misfit", "%.3g RMS over %d measurements", *summary.Misfit, len(p.Fit.Values))
	}
	s.rowf("loss", "%s after %d iterations in %.3g s, with %d parameters", small(summary.Loss), summary.Iterations, summary.Seconds, summary.Parameters)
	if err := s.settings(summary.Settings); err != nil {
		return err
	}
	s.row("checkpoint", summary.Checkpoint)
	return s.print()
}

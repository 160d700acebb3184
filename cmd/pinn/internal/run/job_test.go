package run

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pinn/solution"
	"pinn/train"
)

const rod = `
[problem]
equation = "u_t = 0.1*u_xx"
initial = "sin(pi*x)"
[domain]
x = [0, 1]
t = [0, 1]
[boundary]
all = "u = 0"
[train]
optimizer = "adam"
iterations = 20
`

func rodJob(t *testing.T) *Job {
	t.Helper()
	dir := t.TempDir()
	put(t, dir, "rod.toml", rod)
	job, err := Prepare(filepath.Join(dir, "rod.toml"), nil)
	must(t, err)
	return job
}

// A folder of that name refuses the checkpoint's replacement on every system, as an open reader does on Windows.
func TestHeldCheckpointLosesNoTraining(t *testing.T) {
	dir := t.TempDir()
	f, err := Open(dir)
	must(t, err)
	hold := func(train.Progress) { put(t, dir, solution.FileName+"/reader", "") }
	result, err := train.Solve(t.Context(), rodJob(t).Problem, rodJob(t).Given, train.Options{Save: f.save, Progress: hold})
	must(t, err)
	must(t, os.RemoveAll(f.Path(solution.FileName)))
	f.Close()

	f, err = Open(dir)
	must(t, err)
	defer f.Close()
	summary, err := f.Train(t.Context(), rodJob(t), train.Options{Progress: func(train.Progress) { t.Error("training began again") }})
	must(t, err)
	if summary.Loss != result.Summary.Loss {
		t.Errorf("the loss is %g, want %g", summary.Loss, result.Summary.Loss)
	}
}

func TestCheckpointHeldToTheEnd(t *testing.T) {
	dir := t.TempDir()
	f, err := Open(dir)
	must(t, err)
	defer f.Close()
	_, err = f.Train(t.Context(), rodJob(t), train.Options{Progress: func(train.Progress) { put(t, dir, solution.FileName+"/reader", "") }})
	if !errors.Is(err, ErrNotWritten) || !strings.Contains(err.Error(), "--resume") || exists(f.Path(SummaryFile)) {
		t.Errorf("got %v, want advice and no summary", err)
	}
}

func TestRunKeepsModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and links need a privilege")
	}
	dir, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "rod.pinn")
	history := filepath.Join(dir, HistoryFile)
	must(t, errors.Join(os.WriteFile(history, nil, 0o600), os.Symlink(elsewhere, filepath.Join(dir, solution.FileName))))
	f, err := Open(dir)
	must(t, err)
	defer f.Close()
	_, err = f.Train(t.Context(), rodJob(t), train.Options{})
	must(t, err)
	if info, err := os.Stat(history); err != nil || info.Mode() != 0o600 || info.Size() == 0 {
		t.Errorf("the history is %v (%v)", info, err)
	}
	_, err = solution.Load(elsewhere)
	must(t, err)
}

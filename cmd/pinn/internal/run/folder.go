package run

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"pinn/internal/input"
	"pinn/internal/replace"
	"pinn/solution"
)

// The files of a run, beside [solution.FileName].
const (
	SummaryFile = "summary.json"
	HistoryFile = "history.csv"
	// CaseFile says which case of a sweep the run is.
	CaseFile = "sweep-case.json"
)

// draftFolder holds files until they are whole, so what a kill leaves is never taken for a user's file.
const draftFolder = ".pinn-drafts"

// ErrNotWritten is a fault of the disk or the folder, and not of the run.
var ErrNotWritten = errors.New("was not written")

var runFiles = []string{CaseFile, SummaryFile, HistoryFile, solution.FileName}

// Files returns the paths that a run in dir writes.
func Files(dir string) []string {
	var paths []string
	for _, name := range runFiles {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// Folder is a folder that this process alone writes runs or results to.
type Folder struct {
	dir  string
	lock locker
	// held is when the checkpoint last could not be replaced.
	held time.Time
}

// Open makes and locks a folder, and tidies what a kill left there. Close it after use.
func Open(dir string) (*Folder, error) { return open(dir, lockOf(dir)) }

func open(dir string, lock locker) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); errors.Is(err, syscall.ENOTDIR) {
		return nil, input.Errorf("%s: a file is in the way of this folder; give another --out", dir)
	} else if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, lock: lock}
	if err := f.guard(); err != nil {
		return nil, err
	}
	if err := errors.Join(os.RemoveAll(f.Path(draftFolder)), f.finishArchive(), f.settle()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close lets another run have the folder.
func (f *Folder) Close() {
	// The next Open removes the drafts, and the end of the process frees the lock, if these fail.
	_ = os.RemoveAll(f.Path(draftFolder))
	_ = f.lock.Unlock()
}

// Path returns the path of a file in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, name) }

// Replace has write make a file at a path of its own, and then gives it the name in one step.
func (f *Folder) Replace(name string, write func(path string) error) error {
	return f.publish(name, name, write)
}

// publish is Replace, but leaves the new file under the name as.
func (f *Folder) publish(name, as string, write func(path string) error) error {
	draft := filepath.Join(f.Path(draftFolder), name)
	defer func() { _ = os.Remove(draft) }()
	err := os.MkdirAll(filepath.Dir(draft), 0o777)
	if err == nil {
		// This empty file hands the old one's mode to write.
		err = replace.Create(draft, f.Path(name), func(io.Writer) error { return nil })
	}
	if err == nil {
		err = write(draft)
	}
	if err == nil {
		err = replace.Move(draft, f.Path(as))
	}
	if err != nil {
		return fmt.Errorf("%s %w: %w", f.Path(name), ErrNotWritten, err)
	}
	return nil
}

func (f *Folder) write(name string, write func(io.Writer) error) error {
	return f.Replace(name, func(path string) error { return replace.File(path, write) })
}

// WriteJSON replaces a file with a value.
func (f *Folder) WriteJSON(name string, value any) error {
	return f.write(name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// WriteCSV replaces a file with rows of cells.
func (f *Folder) WriteCSV(name string, rows [][]string) error {
	return f.write(name, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

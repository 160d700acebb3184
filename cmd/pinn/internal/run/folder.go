package run

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"pinn/internal/input"
	"pinn/solution"
)

// The files of a run, beside [solution.FileName].
const (
	SummaryFile = "summary.json"
	HistoryFile = "history.csv"
	// CaseFile says which case of a sweep the run is.
	CaseFile = "sweep-case.json"
)

const (
	// lockFile is never removed: two processes could then each lock a file of that name.
	lockFile = ".pinn-lock"
	// draftFolder holds files until they are whole, so what a kill leaves is never taken for a user's file.
	draftFolder = ".pinn-drafts"
)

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
	lock *flock.Flock
}

// Open makes and locks a folder, and tidies what a kill left there. Close it after use.
func Open(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); errors.Is(err, syscall.ENOTDIR) {
		return nil, input.Errorf("%s: a file is in the way of this folder; give another --out", dir)
	} else if err != nil {
		return nil, err
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	f := &Folder{dir, flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another run of pinn; wait for that to end, or give another --out", dir)
	}
	if err := errors.Join(os.RemoveAll(f.Path(draftFolder)), f.finishArchive()); err != nil {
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
	draft := filepath.Join(f.Path(draftFolder), name)
	err := os.MkdirAll(filepath.Dir(draft), 0o777)
	if err == nil {
		// An atomic write keeps the mode of the file that it replaces, and else lets only the owner read.
		err = os.WriteFile(draft, nil, 0o666)
	}
	if err == nil {
		err = write(draft)
	}
	if err == nil {
		err = atomic.ReplaceFile(draft, f.Path(name))
	}
	if err != nil {
		return fmt.Errorf("%s %w: %w", f.Path(name), ErrNotWritten, err)
	}
	return nil
}

func (f *Folder) write(name string, data []byte) error {
	return f.Replace(name, func(path string) error { return atomic.WriteFile(path, bytes.NewReader(data)) })
}

// WriteJSON replaces a file with a value.
func (f *Folder) WriteJSON(name string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return f.write(name, append(text, '\n'))
}

// WriteCSV replaces a file with rows of cells.
func (f *Folder) WriteCSV(name string, rows [][]string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return f.write(name, text.Bytes())
}

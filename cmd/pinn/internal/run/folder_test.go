package run

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sirupsen/logrus/hooks/test"

	"pinn/problem"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

func holds(t *testing.T, dir, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestOpenFinishesAMoveCutShort(t *testing.T) {
	for moved := range len(runFiles) + 1 {
		dir := t.TempDir()
		put(t, dir, "previous/3/"+SummaryFile, "older")
		put(t, dir, draftFolder+"/checkpoint.pinn123", "half")
		must(t, os.MkdirAll(filepath.Join(dir, movingFolder), 0o777))
		for i, name := range runFiles {
			if i < moved {
				put(t, dir, filepath.Join(movingFolder, name), name)
			} else {
				put(t, dir, name, name)
			}
		}
		f, err := Open(dir)
		must(t, err)
		for _, name := range runFiles {
			holds(t, dir, "previous/4/"+name, name)
		}
		if exists(f.Path(draftFolder)) {
			t.Error("the drafts are still there")
		}
		f.Close()
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, SummaryFile, "old")
	f, err := Open(dir)
	must(t, err)
	defer f.Close()
	err = f.Replace(SummaryFile, func(path string) error {
		return errors.Join(os.WriteFile(path, []byte("ha"), 0o666), errors.New("no space left"))
	})
	if !errors.Is(err, ErrNotWritten) {
		t.Errorf("got %v", err)
	}
	holds(t, dir, SummaryFile, "old")
}

func TestProtectKnowsDataFromAnotherFolder(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "log.csv", "0,1")
	put(t, dir, "u.csv", "0,2")
	source := problem.Source{Name: "elsewhere/p.toml", Files: map[string][]byte{"log.csv": []byte("0,1")}}
	must(t, Protect([]string{filepath.Join(dir, "u.csv")}, source))
	if Protect([]string{filepath.Join(dir, "log.csv")}, source) == nil {
		t.Error("the data file may be overwritten")
	}
}

// refusal is a lock that fails as it is told to.
type refusal struct{ cause error }

func (r refusal) TryLock() (bool, error) { return false, r.cause }
func (refusal) Unlock() error            { return nil }

func TestFileSystemWithoutLocks(t *testing.T) {
	unguarded = sync.Once{}
	log := test.NewGlobal()
	for _, cause := range []error{syscall.ENOSYS, syscall.ENOLCK, syscall.EOPNOTSUPP} {
		dir := t.TempDir()
		f, err := open(dir, refusal{cause})
		must(t, err)
		must(t, f.WriteCSV(HistoryFile, [][]string{{"loss"}}))
		holds(t, dir, HistoryFile, "loss\n")
		f.Close()
	}
	if len(log.Entries) != 1 || !strings.Contains(log.LastEntry().Message, "unguarded") {
		t.Errorf("got %v, want one warning", log.Entries)
	}
	if _, err := open(t.TempDir(), refusal{&fs.PathError{Op: "open", Err: fs.ErrPermission}}); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a folder that cannot be written gives %v", err)
	}
}

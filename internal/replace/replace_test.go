//go:build unix

package replace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinn/internal/input"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestModeIsKeptFromTheFirstByte(t *testing.T) {
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o440} {
		dir := t.TempDir()
		allHaveMode := func() {
			entries, err := os.ReadDir(dir)
			must(t, err)
			for _, entry := range entries {
				if info, err := entry.Info(); err != nil || info.Mode() != mode {
					t.Errorf("got %v (%v), want the mode %v", info, err, mode)
				}
			}
		}
		path := filepath.Join(dir, "u.csv")
		must(t, errors.Join(os.WriteFile(path, []byte("old"), mode), os.Chmod(path, mode)))
		must(t, File(path, func(w io.Writer) error {
			allHaveMode()
			return writeNew(w)
		}))
		allHaveMode()
		holds(t, path, "new")
	}
}

func TestLinksStayAndTheirTargetIsReplaced(t *testing.T) {
	for _, dangling := range []bool{false, true} {
		t.Chdir(t.TempDir())
		must(t, errors.Join(os.MkdirAll("store/runs", 0o777), os.Symlink("store/runs", "runs")))
		// ".." is taken from where the link really lies, which is not the parent of "runs".
		must(t, errors.Join(os.Symlink("../u.csv", "runs/u.csv"), os.Symlink("runs/u.csv", "latest.csv")))
		if !dangling {
			must(t, os.WriteFile("store/u.csv", []byte("old"), 0o666))
		}
		must(t, File("latest.csv", writeNew))
		holds(t, "store/u.csv", "new")
		for _, link := range []string{"latest.csv", "runs/u.csv"} {
			if _, err := os.Readlink(link); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestLinksThatLeadNowhere(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.Symlink("loop", "loop"), os.Symlink("unmounted/u.csv", "lost")))
	if err := File("loop", writeNew); !input.Is(err) || !strings.Contains(err.Error(), "loop: ") {
		t.Errorf("a loop gives %v", err)
	}
	if err := File("lost", writeNew); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a link into a missing folder gives %v", err)
	}
}

// Package replace writes files so that a kill or a full disk leaves the old one or the new one.
// A file keeps its mode, and a symbolic link stays a link to the new contents.
package replace

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"pinn/internal/input"
)

// maxLinks is as many links in a row as Linux follows.
const maxLinks = 40

// File makes path, and any folders above it, from what write writes. The file appears whole or not at all.
func File(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return input.Errorf("%s: is a folder or a device; name a file to write", path)
	}
	err := throughDraft(path, write)
	if err != nil && !input.Is(err) {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return err
}

func throughDraft(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	target, err := targetOf(path)
	if err != nil {
		return err
	}
	draft := DraftIn(filepath.Dir(target))
	defer func() { _ = os.Remove(draft) }()
	if err := Create(draft, target, write); err != nil {
		return err
	}
	return robustio.Rename(draft, target)
}

// targetOf follows links to a file, which unlike that of [filepath.EvalSymlinks] need not exist yet.
func targetOf(path string) (string, error) {
	next := path
	for range maxLinks {
		folder, name := filepath.Split(next)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		here := filepath.Join(folder, name)
		if !isLink(here) {
			return here, nil
		}
		if next, err = os.Readlink(here); err != nil {
			return "", err
		}
		if !filepath.IsAbs(next) {
			next = folder + string(filepath.Separator) + next // Join would cancel ".." against a link
		}
	}
	return "", input.Errorf("%s: its symbolic links form a loop; remove the link, or name another file", path)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// DraftIn returns an unused name in folder, for output that is not yet whole.
func DraftIn(folder string) string { return filepath.Join(folder, ".draft-"+rand.Text()) }

// Create writes a new file through to the disk, as a draft of path: it has path's mode, if there is such a file.
func Create(draft, path string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	replaces := err == nil && old.Mode().IsRegular()
	if replaces {
		mode = old.Mode().Perm()
	}
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if replaces {
		_ = f.Chmod(mode) // undoes the umask; a file system without modes may refuse, and loses nothing
	}
	w := bufio.NewWriter(f)
	if err = write(w); err == nil {
		err = errors.Join(w.Flush(), f.Sync())
	}
	return errors.Join(err, f.Close())
}

// Move gives a whole draft the name path in one step. Windows refuses that while path is open, so
// there it waits two seconds for a reader to finish.
func Move(draft, path string) error {
	if !isLink(path) {
		return robustio.Rename(draft, path)
	}
	// The link may lead to another file system, which a rename cannot reach.
	err := File(path, func(w io.Writer) error {
		f, err := os.Open(draft)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, f)
		return errors.Join(err, f.Close())
	})
	if err != nil {
		return err
	}
	return os.Remove(draft)
}

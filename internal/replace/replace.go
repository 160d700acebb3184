// Package replace writes files so that a kill or a full disk leaves the old one or the new one.
package replace

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"pinn/internal/input"
)

// File makes path, and any folders above it, from what write writes. The file appears whole or not at all.
func File(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return input.Errorf("%s: is a folder or a device; name a file to write", path)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		// atomic.WriteFile would make a file that only its owner can read, and flatten write's error.
		draft := DraftIn(filepath.Dir(path))
		defer func() { _ = os.Remove(draft) }()
		if err = Create(draft, write); err == nil {
			err = atomic.ReplaceFile(draft, path)
		}
	}
	if err != nil && !input.Is(err) {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return err
}

// DraftIn returns an unused name in folder, for output that is not yet whole.
func DraftIn(folder string) string { return filepath.Join(folder, ".draft-"+rand.Text()) }

// Create writes a new file through to the disk.
func Create(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if err = write(w); err == nil {
		err = errors.Join(w.Flush(), f.Sync())
	}
	return errors.Join(err, f.Close())
}

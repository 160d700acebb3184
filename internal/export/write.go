package export

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"pinn/internal/input"
)

// Write writes d in the format that path's extension names: .csv, .npz or .pvd.
// If it fails, what was at path is left as it was.
func Write(path string, d Data) error {
	if _, err := d.size(); err != nil {
		return err
	}
	switch extension(path) {
	case ".csv":
		return File(path, func(w io.Writer) error { return CSV(w, d) })
	case ".npz":
		return File(path, func(w io.Writer) error { return writeNPZ(w, d, filepath.Dir(path)) })
	case ".pvd":
		return writeSeries(path, d)
	}
	return input.Errorf("%s: unknown format; end the name with .csv, .npz (NumPy) or .pvd (ParaView)", path)
}

// Outputs returns the files and folders that [Write] would replace or write into.
func Outputs(path string) []string {
	if extension(path) == ".pvd" {
		return []string{path, frameFolder(path)}
	}
	return []string{path}
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// File makes path, and any folders above it, from what write writes. The file appears whole or not at all.
func File(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return input.Errorf("%s: is a folder or a device; name a file to write", path)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		// atomic.WriteFile would make a file that only its owner can read, and flatten write's error.
		draft := draftIn(filepath.Dir(path))
		defer func() { _ = os.Remove(draft) }()
		if err = create(draft, write); err == nil {
			err = atomic.ReplaceFile(draft, path)
		}
	}
	if err != nil && !input.Is(err) {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return err
}

// draftIn returns an unused name in folder, for output that is not yet whole.
func draftIn(folder string) string { return filepath.Join(folder, ".draft-"+rand.Text()) }

// create writes a new file through to the disk.
func create(path string, write func(io.Writer) error) error {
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

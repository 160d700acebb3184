package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pinn/internal/replace"
)

const (
	previousFolder = "previous"
	// movingFolder collects a run's files and then takes its number. While it exists, the files still
	// outside it are of the same run, so a move that a kill cut short can be finished.
	movingFolder = previousFolder + "/moving"
)

// Archive moves the run in the folder, if there is one, to previous/N.
func (f *Folder) Archive() error {
	if err := f.archive(); err != nil {
		return fmt.Errorf("%s, for the earlier run, %w: %w", f.Path(previousFolder), ErrNotWritten, err)
	}
	return nil
}

func (f *Folder) archive() error {
	if !slices.ContainsFunc(Files(f.dir), exists) {
		return nil
	}
	if err := os.MkdirAll(f.Path(movingFolder), 0o777); err != nil {
		return err
	}
	return f.finishArchive()
}

func (f *Folder) finishArchive() error {
	moving, previous := f.Path(movingFolder), f.Path(previousFolder)
	if !exists(moving) {
		return nil
	}
	for _, name := range runFiles {
		if !exists(f.Path(name)) {
			continue
		}
		if err := replace.Move(f.Path(name), filepath.Join(moving, name)); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(previous)
	if err != nil {
		return err
	}
	last := 0
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			last = max(last, n)
		}
	}
	return os.Rename(moving, filepath.Join(previous, strconv.Itoa(last+1)))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

package run

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"pinn/internal/input"
	"pinn/problem"
)

// Protect refuses outputs of which one is the problem's file, one of its data files, or among others.
func Protect(outputs []string, source problem.Source, others ...string) error {
	inputs := append(slices.Clone(others), source.Name)
	for path := range source.Files {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(source.Name), path)
		}
		inputs = append(inputs, path)
	}
	for _, output := range outputs {
		target, err := os.Stat(output)
		if err != nil {
			continue
		}
		isTarget := func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && os.SameFile(info, target)
		}
		if slices.ContainsFunc(inputs, isTarget) || holdsData(output, target.Size(), source) {
			return input.Errorf("%s: is an input, and would be overwritten; give another --out", output)
		}
	}
	return nil
}

// holdsData knows a data file by its contents, since a checkpoint's paths hold only where it was trained.
func holdsData(path string, size int64, source problem.Source) bool {
	for _, data := range source.Files {
		if int64(len(data)) == size {
			if found, err := os.ReadFile(path); err == nil && bytes.Equal(found, data) {
				return true
			}
		}
	}
	return false
}

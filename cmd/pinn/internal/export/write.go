package export

import (
	"io"
	"path/filepath"
	"strings"

	"pinn/internal/input"
	"pinn/internal/replace"
)

// Write writes d in the format that path's extension names: .csv, .npz or .pvd.
// If it fails, what was at path is left as it was.
func Write(path string, d Data) error {
	if _, err := d.size(); err != nil {
		return err
	}
	switch extension(path) {
	case ".csv":
		return replace.File(path, func(w io.Writer) error { return CSV(w, d) })
	case ".npz":
		return replace.File(path, func(w io.Writer) error { return writeNPZ(w, d, filepath.Dir(path)) })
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

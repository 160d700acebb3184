// Package configs holds the example problems, which are built into the pinn command.
package configs

import (
	"bytes"
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.toml *.csv
var files embed.FS

// Example is a problem file and the data files that it names.
type Example struct {
	Name string
	// Description is the file's first line of comment.
	Description string
	// Files has the problem file first.
	Files []File
}

// File is a name and its contents.
type File struct {
	Name string
	Data []byte
}

// Examples returns every example, by name.
func Examples() []Example {
	var examples []Example
	tables := matching("*.csv")
	for _, config := range matching("*.toml") {
		example := Example{Name: strings.TrimSuffix(config.Name, ".toml"), Files: []File{config}}
		for line := range strings.Lines(string(config.Data)) {
			if comment, ok := strings.CutPrefix(line, "#"); ok {
				example.Description = strings.TrimSpace(comment)
				break
			}
		}
		for _, table := range tables {
			if bytes.Contains(config.Data, []byte(`"`+table.Name)) || bytes.Contains(config.Data, []byte(`'`+table.Name)) {
				example.Files = append(example.Files, table)
			}
		}
		examples = append(examples, example)
	}
	return examples
}

// matching reads files that are compiled in, which cannot fail.
func matching(pattern string) (found []File) {
	names, _ := fs.Glob(files, pattern)
	for _, name := range names {
		data, _ := files.ReadFile(name)
		found = append(found, File{name, data})
	}
	return found
}

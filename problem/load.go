package problem

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"pinn/internal/config"
	"pinn/internal/input"
)

// maxDataBytes limits a file of measurements or a table(), which every checkpoint holds.
const maxDataBytes = 64 << 20

// Load reads and checks a problem file. Each of sets is KEY=VALUE and overrides the file.
func Load(path string, sets ...string) (*Problem, error) {
	doc, err := config.Load(path, sets)
	if err != nil {
		return nil, err
	}
	return open(doc, Source{Name: path, Sets: sets}, beside(filepath.Dir(path)), true)
}

// Parse is [Load] for the text of a file. Paths in it are relative to the working directory.
func Parse(text string, sets ...string) (*Problem, error) {
	const name = "problem.toml"
	doc, err := config.Parse(name, []byte(text), sets)
	if err != nil {
		return nil, err
	}
	return open(doc, Source{Name: name, Sets: sets}, beside("."), true)
}

// Restore rebuilds a problem that was once accepted, without reading any file and without checking it again.
func Restore(s Source) (*Problem, error) {
	doc, err := config.Parse(s.Name, []byte(s.Text), s.Sets)
	if err != nil {
		return nil, err
	}
	return open(doc, s, func(path string) ([]byte, error) {
		data, ok := s.Files[path]
		if !ok {
			return nil, input.Errorf("%s was not stored with the problem; train again from the problem file", path)
		}
		return data, nil
	}, false)
}

// With returns the same problem with other values for some or all of the fitted constants.
func (p *Problem) With(values map[string]float64) (*Problem, error) {
	source := p.Source
	source.Values = map[string]float64{}
	maps.Copy(source.Values, p.Source.Values)
	maps.Copy(source.Values, values)
	return build(p.statement, source, p.Domain, true)
}

// Member returns the problem at one value of each parameter, without its outputs.
func (p *Problem) Member(values []float64) (*Problem, error) {
	source := p.Source
	source.Sets = slices.Clone(source.Sets)
	for i, a := range p.Parameters {
		source.Sets = append(source.Sets, fmt.Sprintf("parameters.%s=%.17e", a.Name, values[i]))
	}
	member, err := Restore(source)
	if err == nil {
		member.Outputs = nil
	}
	return member, err
}

// WithSpreads returns the same problem with the covariances of its fitted functions: see [Source.Spreads].
func (p *Problem) WithSpreads(spreads map[string][]float64) *Problem {
	c := *p
	c.Source.Spreads = spreads
	return &c
}

// fileReader returns the contents of a path written in the problem file.
type fileReader func(path string) ([]byte, error)

func beside(dir string) fileReader {
	return func(path string) ([]byte, error) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return config.ReadFile(path, maxDataBytes)
	}
}

func open(doc *config.Document, source Source, read fileReader, check bool) (*Problem, error) {
	files := map[string][]byte{}
	s, err := readStatement(doc, func(path string) (data []byte, err error) {
		if files[path] == nil {
			files[path], err = read(path)
		}
		return files[path], err
	})
	if err != nil {
		return nil, err
	}
	source.Text, source.Sets, source.Files = doc.Text(), slices.Clone(source.Sets), files
	return build(s, source, nil, check)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// WithOutputs returns the same problem with the outputs of a file: one that has only those, or one that states the same
// problem again.
func (p *Problem) WithOutputs(path string) (*Problem, error) {
	doc, err := config.Load(path, nil)
	if err != nil {
		return nil, err
	}
	if _, whole := doc.Get("problem"); !whole {
		c := *p
		c.Outputs, err = p.ReadOutputs(doc)
		return &c, cmp.Or(doc.Only("", "outputs"), doc.Table("outputs"), err)
	}
	other, err := Load(path, p.Source.Sets...)
	if err != nil {
		return nil, err
	} else if other.Fingerprint() != p.Fingerprint() {
		return nil, input.Errorf("%s: this is not the problem that the run solved; give a file that has only [outputs], or train again", path)
	}
	other.Source.Spreads = p.Source.Spreads
	return other.With(p.Source.Values)
}

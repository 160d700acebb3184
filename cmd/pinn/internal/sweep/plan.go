// Package sweep trains every combination of some keys' values, each in a folder of its own, and
// compares the results. Processes that share the folder may each take some of the runs.
package sweep

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinn/cmd/pinn/internal/run"
	"pinn/internal/input"
)

// MaxRuns is the size of the largest sweep.
const MaxRuns = 100_000

const (
	seedKey  = "train.seed"
	slabsKey = "method.slabs"
	// longestName keeps a run's folder well within what file systems allow.
	longestName = 100
)

// Spec states a sweep.
type Spec struct {
	Config string
	// Sets are KEY=VALUE for every run, and each of Vary is KEY=A,B,C.
	Sets, Vary []string
	// Seeds repeats each combination with that many seeds, counted up from the file's. Zero means one.
	Seeds int
	Dir   string
}

// Plan is a checked sweep. Its runs are numbered with the first key changing slowest and the seed fastest.
type Plan struct {
	spec      Spec
	varied    []varied
	firstSeed int
	count     int
}

// New refuses a sweep with a value that training accepts in no combination. It writes nothing.
func New(spec Spec) (*Plan, error) {
	all, err := parseVaried(spec.Vary)
	if err != nil {
		return nil, err
	}
	spec.Seeds = max(1, spec.Seeds)
	p := &Plan{spec: spec, varied: all, count: spec.Seeds}
	if p.column(seedKey) >= 0 && spec.Seeds > 1 {
		return nil, input.Errorf("--seeds and --vary %s both choose the seeds; keep one", seedKey)
	}
	for _, v := range all {
		if p.count *= len(v.values); p.count > MaxRuns {
			return nil, input.Errorf("the sweep has more than the limit of %d runs; vary fewer values, or split it", MaxRuns)
		}
	}
	job, err := p.validate()
	if err != nil {
		return nil, err
	}
	p.firstSeed = job.Chosen.Train.Seed
	var outputs []string
	for _, name := range []string{ResultsFile, MediansFile, PlotFile, PaperFile} {
		outputs = append(outputs, filepath.Join(spec.Dir, name))
	}
	return p, run.Protect(outputs, job.Problem.Source)
}

// validate looks for one accepted combination with each value, and returns the job of any.
func (p *Plan) validate() (accepted *run.Job, refusal error) {
	proven, refused := map[string]bool{}, map[string]error{}
	for i := 0; i < p.count; i += p.spec.Seeds {
		sets := p.sets(p.values(i))
		if accepted != nil && !slices.ContainsFunc(sets, func(set string) bool { return !proven[set] }) {
			continue
		}
		job, err := run.Prepare(p.spec.Config, slices.Concat(p.spec.Sets, sets))
		for _, set := range sets {
			proven[set] = proven[set] || err == nil
			if refused[set] == nil {
				refused[set] = err
			}
		}
		if err == nil {
			accepted = job
		} else if refusal == nil {
			refusal = err
		}
	}
	if accepted == nil {
		return nil, refusal
	}
	for _, v := range p.varied {
		for _, value := range v.values {
			if set := v.key + "=" + value; !proven[set] {
				return nil, fmt.Errorf("--vary %s: %w", set, refused[set])
			}
		}
	}
	return accepted, nil
}

// Count returns the number of runs.
func (p *Plan) Count() int { return p.count }

// Keys returns the varied keys.
func (p *Plan) Keys() []string {
	keys := make([]string, len(p.varied))
	for k, v := range p.varied {
		keys[k] = v.key
	}
	return keys
}

// column returns the place of a key among the varied ones, or -1.
func (p *Plan) column(key string) int {
	return slices.IndexFunc(p.varied, func(v varied) bool { return strings.EqualFold(v.key, key) })
}

// values returns each varied key's value in a run.
func (p *Plan) values(index int) []string {
	values := make([]string, len(p.varied))
	index /= p.spec.Seeds
	for k, v := range slices.Backward(p.varied) {
		values[k], index = v.values[index%len(v.values)], index/len(v.values)
	}
	return values
}

func (p *Plan) sets(values []string) []string {
	sets := make([]string, len(values))
	for k, value := range values {
		sets[k] = p.varied[k].key + "=" + value
	}
	return sets
}

// Case is one run of a sweep.
type Case struct {
	Index int
	// Values has an entry for each varied key.
	Values []string
	Seed   string
	// Dir is named by the values and not by Index, so a sweep that grows keeps its runs.
	Dir  string
	sets []string
}

func (p *Plan) at(index int) Case {
	c := Case{Index: index, Values: p.values(index), Seed: strconv.Itoa(p.firstSeed + index%p.spec.Seeds)}
	own := p.sets(c.Values)
	if k := p.column(seedKey); k >= 0 {
		c.Seed = c.Values[k]
	} else {
		own = append(own, seedKey+"="+c.Seed)
	}
	c.Dir, c.sets = filepath.Join(p.spec.Dir, folderName(own)), slices.Concat(p.spec.Sets, own)
	return c
}

func shortKey(key string) string { return key[strings.LastIndex(key, ".")+1:] }

var unsafeInName = regexp.MustCompile(`[^a-z0-9_.,=+-]+`)

// folderName spells sets in what every file system takes, with a hash if that loses anything.
func folderName(sets []string) string {
	var parts []string
	for _, set := range sets {
		key, value, _ := strings.Cut(set, "=")
		parts = append(parts, shortKey(key)+"="+value)
	}
	full := strings.Join(parts, ",")
	name := unsafeInName.ReplaceAllString(strings.ToLower(full), "")
	if name == full && len(name) <= longestName {
		return name
	}
	return fmt.Sprintf("%.*s-%.6x", longestName, name, sha256.Sum256([]byte(full)))
}

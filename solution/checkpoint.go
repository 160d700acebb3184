package solution

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"pinn/internal/input"
	"pinn/internal/replace"
	"pinn/model"
	"pinn/problem"
)

// FileName is the checkpoint's name in a run's folder.
const FileName = "checkpoint.pinn"

// A checkpoint is a line with its format's version, the SHA-256 of the rest, and a gob of [contents].
const (
	header  = "pinn checkpoint %d\n"
	version = 2
)

// Checkpoint is a solution and the state of the training that made it. It needs no other file.
type Checkpoint struct {
	*Solution
	// Training belongs to package train.
	Training []byte
	// Format is the version that it was read from.
	Format int
}

// The field names of contents are part of the format. Format 1 has only Source, Pieces and Training.
type contents struct {
	Source problem.Source
	Pieces []*model.Trial
	// Companions, Factors and Floors complete each of the pieces, or are all empty.
	Companions      []*model.Trial
	Factors, Floors [][]float64
	Verdict         Verdict
	Training        []byte
}

// Save writes the solution alone, atomically.
func (s *Solution) Save(path string) error { return (&Checkpoint{Solution: s}).Save(path) }

// Save writes the checkpoint atomically: the file holds the old one or the new one, whatever happens.
func (c *Checkpoint) Save(path string) error {
	var body bytes.Buffer
	stored := contents{Source: c.Problem.Source, Verdict: c.Verdict, Training: c.Training}
	stored.Pieces, stored.Companions, stored.Factors, stored.Floors = Pack(c.Pieces)
	if err := gob.NewEncoder(&body).Encode(stored); err != nil {
		return err
	}
	sum := sha256.Sum256(body.Bytes())
	head := append(fmt.Appendf(nil, header, version), sum[:]...)
	return replace.File(path, func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(bytes.NewReader(head), &body))
		return err
	})
}

// Load reads a checkpoint from a file, or from a run's folder.
func Load(path string) (*Checkpoint, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, input.Errorf("%s: no checkpoint there (%w); give the folder that pinn train wrote", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, input.Errorf("%w", err)
	}
	defer func() { _ = file.Close() }()
	reader, found := bufio.NewReader(file), 0
	line, _ := reader.ReadSlice('\n')
	if _, err := fmt.Sscanf(string(line), header, &found); err != nil || found < 1 {
		return nil, input.Errorf("%s: damaged, or not a pinn checkpoint; give the folder that pinn train wrote", path)
	}
	if found > version {
		return nil, input.Errorf("%s: checkpoint format %d is newer than this pinn reads (%d); upgrade pinn", path, found, version)
	}
	rest, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	if len(rest) < sha256.Size || sha256.Sum256(rest[sha256.Size:]) != [sha256.Size]byte(rest) {
		return nil, input.Errorf("%s: damaged checkpoint: it is truncated or was altered; copy it again, or train again", path)
	}
	var stored contents
	if err := gob.NewDecoder(bytes.NewReader(rest[sha256.Size:])).Decode(&stored); err != nil || len(stored.Pieces) == 0 {
		return nil, input.Errorf("%s: damaged checkpoint: it holds no readable solution; train again", path)
	}
	p, err := problem.Restore(stored.Source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s := &Solution{Problem: p, Verdict: stored.Verdict}
	if s.Pieces, err = Unpack(p, stored.Pieces, stored.Companions, stored.Factors, stored.Floors); err != nil {
		return nil, input.Errorf("%s: damaged checkpoint: %w; train again", path, err)
	}
	if found == 1 {
		s.Verdict = firstFormatVerdict(stored.Training, p)
	}
	return &Checkpoint{s, stored.Training, found}, nil
}

// Pack takes pieces apart for gob. Each trial function is joined to the one before, so that they store a layout once.
func Pack(pieces []Piece) (trials, companions []*model.Trial, factors, floors [][]float64) {
	chain := func(list []*model.Trial, next *model.Trial) []*model.Trial {
		linked := *next
		if linked.Previous = nil; len(list) > 0 {
			linked.Previous = list[len(list)-1]
		}
		return append(list, &linked)
	}
	judged := !slices.ContainsFunc(pieces, func(p Piece) bool { return p.Companion == nil })
	for _, p := range pieces {
		if trials = chain(trials, p.Trial); judged {
			companions, factors, floors = chain(companions, p.Companion), append(factors, p.Factors), append(floors, p.Floors)
		}
	}
	return trials, companions, factors, floors
}

// Unpack reverses Pack, and checks that the parts fit together.
func Unpack(p *problem.Problem, trials, companions []*model.Trial, factors, floors [][]float64) (pieces []Piece, err error) {
	if err := cmp.Or(model.Link(p, trials...), model.Link(p, companions...)); err != nil {
		return nil, err
	}
	if len(companions) != len(factors) || len(companions) != len(floors) || companions != nil && len(companions) != len(trials) {
		return nil, errMisfit
	}
	for i, t := range trials {
		piece := Piece{Trial: t}
		if companions != nil {
			piece.Companion, piece.Factors, piece.Floors = companions[i], factors[i], floors[i]
		}
		if slack := timeSlack * p.Span(); !piece.fits() || i == 0 && math.Abs(t.Begin-p.Time.Low) > slack || t.End > p.Time.High+slack {
			return nil, errMisfit
		}
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

// fits reports whether a piece's companion, if it has one, is on the same patches, with figures for each.
func (p Piece) fits() bool {
	count := func(t *model.Trial) int {
		if t.Patches == nil {
			return 0
		}
		return len(t.Patches.Layout.Patches)
	}
	patches := max(1, count(p.Trial))
	return p.Companion == nil || count(p.Companion) == count(p.Trial) && len(p.Factors) == patches && len(p.Floors) == patches*len(p.Lift)
}

var errMisfit = errors.New("its pieces do not fit together")

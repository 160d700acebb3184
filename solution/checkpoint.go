package solution

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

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
	version = 1
)

// Checkpoint is a solution and the state of the training that made it. It needs no other file.
type Checkpoint struct {
	*Solution
	// Training belongs to package train.
	Training []byte
}

// The field names of contents are part of the format.
type contents struct {
	Source   problem.Source
	Pieces   []*model.Trial
	Training []byte
}

// Save writes the solution alone, atomically.
func (s *Solution) Save(path string) error { return (&Checkpoint{Solution: s}).Save(path) }

// Save writes the checkpoint atomically: the file holds the old one or the new one, whatever happens.
func (c *Checkpoint) Save(path string) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(contents{c.Problem.Source, c.Pieces, c.Training}); err != nil {
		return err
	}
	sum := sha256.Sum256(body.Bytes())
	file := append(append(fmt.Appendf(nil, header, version), sum[:]...), body.Bytes()...)
	return replace.File(path, func(w io.Writer) error {
		_, err := w.Write(file)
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
	model.Link(p, stored.Pieces...)
	return &Checkpoint{&Solution{p, stored.Pieces}, stored.Training}, nil
}

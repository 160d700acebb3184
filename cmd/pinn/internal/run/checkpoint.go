package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/sirupsen/logrus"

	"pinn/internal/replace"
	"pinn/solution"
)

const (
	// nextFile is a whole checkpoint that has yet to take the place of the last. Windows does not let it
	// while another program has the last one open.
	nextFile = ".pinn-next"
	// heldPause spaces the tries at such a file, each of which stalls training for two seconds.
	heldPause = time.Minute
)

// save puts a checkpoint on the disk. That it cannot yet have its name is no reason to stop training.
func (f *Folder) save(c *solution.Checkpoint) error {
	if err := f.publish(solution.FileName, nextFile, c.Save); err != nil || time.Since(f.held) < heldPause {
		return err
	}
	if err := f.promote(); err != nil {
		if f.held.IsZero() {
			logrus.Warnf("%s cannot be replaced (%v); training goes on, and saves to %s until it can", f.Path(solution.FileName), err, nextFile)
		}
		f.held = time.Now()
	}
	return nil
}

// promote makes the next checkpoint the folder's own, if there is one. A finished run that is given
// more time loses its old summary with it.
func (f *Folder) promote() error {
	if !exists(f.Path(nextFile)) {
		return nil
	}
	if err := os.Remove(f.Path(SummaryFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return replace.Move(f.Path(nextFile), f.Path(solution.FileName))
}

// settle is [Folder.promote] where there is no later chance.
func (f *Folder) settle() error {
	if err := f.promote(); err != nil {
		return fmt.Errorf("%s %w (%w), and the newest state waits in %s; close any program that has it open, and train again with --resume",
			f.Path(solution.FileName), ErrNotWritten, err, nextFile)
	}
	return nil
}

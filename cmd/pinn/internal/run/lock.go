package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/sirupsen/logrus"
)

// lockFile is never removed: two processes could then each lock a file of that name.
const lockFile = ".pinn-lock"

// locker is what a folder needs of a [flock.Flock].
type locker interface {
	TryLock() (bool, error)
	Unlock() error
}

func lockOf(dir string) locker {
	// NFS grants an exclusive lock only on a file that is open for writing.
	return flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

// unguarded warns once, though a sweep opens a folder for each run.
var unguarded sync.Once

// guard takes the folder's lock, or warns if its file system has none.
func (f *Folder) guard() error {
	locked, err := f.lock.TryLock()
	switch _, unopened := errors.AsType[*fs.PathError](err); {
	case unopened:
		return fmt.Errorf("locking %s: %w", f.dir, err)
	case err != nil:
		// File systems refuse in many ways: ENOSYS, ENOLCK, EOPNOTSUPP, or a number of their own.
		unguarded.Do(func() {
			logrus.Warnf("%s is unguarded, since its file system cannot lock files (%v); start no other run of pinn in the same folder", f.dir, err)
		})
	case !locked:
		return fmt.Errorf("%s is in use by another run of pinn; wait for that to end, or give another --out", f.dir)
	}
	return nil
}

//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pinn/solution"
)

func TestSignalSavesAndFolderIsLocked(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		dir := t.TempDir()
		if err := writeRod(dir); err != nil {
			t.Fatal(err)
		}
		out := filepath.Join(dir, "run")
		endless := func() *exec.Cmd {
			return exec.CommandContext(t.Context(), "pinn", "train", "--config", filepath.Join(dir, "rod.toml"), "--out", out,
				"--threads", "1", "--set", "train.optimizer=adam", "--set", "train.iterations=10000000")
		}
		// A run takes the lock before it moves an earlier run's files away.
		earlier := filepath.Join(out, "summary.json")
		if err := os.Mkdir(out, 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(earlier, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		first := endless()
		if err := first.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if _, err := os.Stat(earlier); err != nil {
				break
			}
		}
		if message, err := endless().CombinedOutput(); statusOf(err) != exitFailure || !strings.Contains(string(message), "in use") {
			t.Errorf("second run: %v, %s", err, message)
		}
		if err := first.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if got := statusOf(first.Wait()); got != exitInterrupted {
			t.Errorf("%v: exit status %d", signal, got)
		}
		if _, err := solution.Load(out); err != nil {
			t.Errorf("%v: %v", signal, err)
		}
	}
}

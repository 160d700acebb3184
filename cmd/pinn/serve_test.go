//go:build unix

package main

import (
	"bufio"
	"os/exec"
	"syscall"
	"testing"
)

func TestSignalEndsAWaitingServer(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(t.TempDir())
	must(writeRod("."))
	must(exec.Command("pinn", "train", "--config", "rod.toml", "--set", "train.tolerance=1e-2").Run())
	server := exec.CommandContext(t.Context(), "pinn", "serve", "--checkpoint", "runs/rod")
	_, err := server.StdinPipe()
	must(err)
	replies, err := server.StdoutPipe()
	must(err)
	must(server.Start())
	_, err = bufio.NewReader(replies).ReadString('\n')
	must(err)
	must(server.Process.Signal(syscall.SIGTERM))
	if got := statusOf(server.Wait()); got != exitInterrupted {
		t.Errorf("exit status %d", got)
	}
}

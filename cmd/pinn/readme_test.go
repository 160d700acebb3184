package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The test binary is on the path as pinn, and stands in for `go run`.
func TestReadmeCommands(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir+"/configs", os.DirFS("../../configs")); err != nil {
		t.Fatal(err)
	}
	file := regexp.MustCompile("(?s)```toml\n(.*?)```").FindSubmatch(readme)[1]
	if err := os.WriteFile(dir+"/readme.toml", file, 0o644); err != nil {
		t.Fatal(err)
	}
	lines := []string{"train --config readme.toml"}
	for _, match := range regexp.MustCompile(`(?m)^go run ./cmd/pinn (.*)$`).FindAllSubmatch(readme, -1) {
		lines = append(lines, string(match[1]))
	}
	if len(lines) < 4 {
		t.Fatalf("found only %q", lines)
	}
	for _, line := range lines {
		command := exec.Command("pinn", strings.Fields(line)...)
		command.Dir = dir
		if out, err := command.CombinedOutput(); err != nil {
			t.Errorf("pinn %s: %v\n%s", line, err, out)
		}
	}
}

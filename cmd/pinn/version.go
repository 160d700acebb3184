package main

import (
	"runtime"
	"runtime/debug"
)

// version is set for a release, with -ldflags "-X main.version=...".
var version string

func buildVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return name + " (" + runtime.Version() + ", " + runtime.GOOS + "/" + runtime.GOARCH + ")"
}

// Command pinn solves differential equations in space and time with physics-informed neural networks.
// docs/commands.md is its reference.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"pinn/internal/input"
)

const (
	exitFailure     = 1
	exitBadInput    = 2
	exitMissed      = 3
	exitInterrupted = 130
)

// signalGrace is how long further signals are ignored after the first, since timeout and GNU parallel
// send several at once. After it, another one ends the process on the spot.
const signalGrace = 2 * time.Second

// missedError is the advice of a run that missed its tolerance.
type missedError string

func (e missedError) Error() string { return string(e) }

// reportPanic is deferred, since Go's runtime would exit with the status of bad input.
func reportPanic(to io.Writer, exit func(int)) {
	if cause := recover(); cause != nil {
		_, _ = fmt.Fprintf(to, "this is a bug in pinn, not a fault of your input; please report it with the problem file and the lines below\npanic: %v\n\n%s", cause, debug.Stack())
		exit(exitFailure)
	}
}

func main() {
	defer reportPanic(os.Stderr, os.Exit)
	paceCollector(struct{}{})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(signalGrace, stop) })
	app := newApp()
	if err := app.RunContext(ctx, flagsFirst(app, os.Args)); err != nil {
		if errors.Is(err, context.Canceled) {
			fmt.Fprintln(os.Stderr, "interrupted")
		} else {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(exitStatus(err))
	}
}

func exitStatus(err error) int {
	_, missed := errors.AsType[missedError](err)
	_, noHelpTopic := errors.AsType[cli.ExitCoder](err)
	switch {
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case missed:
		return exitMissed
	case input.Is(err) || noHelpTopic:
		return exitBadInput
	}
	return exitFailure
}

func newApp() *cli.App {
	app := &cli.App{
		Name:    "pinn",
		Usage:   "solve differential equations with physics-informed neural networks",
		Version: buildVersion(),
		Commands: []*cli.Command{
			initCommand(), checkCommand(), trainCommand(), evalCommand(), plotCommand(),
			sweepCommand(), tableauCommand(), serveCommand(), completionCommand(),
		},
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // main exits
		DisableSliceFlagSeparator: true,
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.Before, command.HideHelpCommand = usageError, refuseExtraArguments, true
	}
	return app
}

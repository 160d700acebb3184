// Command pinn solves time-dependent diffusion equations with physics-informed neural networks.
// docs/commands.md is its reference.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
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

func main() {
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
		Usage:   "solve diffusion equations with physics-informed neural networks",
		Version: buildVersion(),
		Commands: []*cli.Command{
			trainCommand(), evalCommand(), tableauCommand(),
		},
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // main exits
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.Before, command.HideHelpCommand = usageError, refuseExtraArguments, true
	}
	return app
}

func unknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	var known []string
	for _, command := range c.App.Commands {
		known = append(known, command.Name)
	}
	name := c.Args().First()
	return input.Errorf("pinn: unknown command %q; the commands are %s%s", name, strings.Join(known, ", "), input.Suggest(name, known))
}

func usageError(c *cli.Context, err error, _ bool) error {
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		var known []string
		for _, flag := range c.Command.Flags {
			known = append(known, "--"+flag.Names()[0])
		}
		return misuse(c, "unknown flag --%s%s", name, input.Suggest("--"+name, known))
	}
	return misuse(c, "%v", err)
}

// misuse reports a command line that makes no sense.
func misuse(c *cli.Context, format string, args ...any) error {
	return input.Errorf("%s: %s (see %[1]s --help)", c.Command.HelpName, fmt.Sprintf(format, args...))
}

// refuseExtraArguments allows one argument to a command that documents one, and none to the others.
func refuseExtraArguments(c *cli.Context) error {
	allowed := 0
	if c.Command.ArgsUsage != "" {
		allowed = 1
	}
	if c.NArg() > allowed {
		return misuse(c, "unexpected argument %q; put a flag before each value, and quote a value that has spaces", c.Args().Get(allowed))
	}
	return nil
}

// flagsFirst moves a command's argument behind its flags, because parsing stops at the first argument.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 4 || strings.HasPrefix(args[2], "-") || slices.Contains(args, completionFlag) {
		return args
	}
	if command := app.Command(args[1]); command == nil || command.ArgsUsage == "" {
		return args
	}
	return slices.Concat(args[:2], args[3:], args[2:3])
}

const completionFlag = "--generate-bash-completion"

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinn/internal/input"
)

func commandNames(app *cli.App) (names []string) {
	for _, command := range app.Commands {
		names = append(names, command.Name)
	}
	return names
}

func flagNames(command *cli.Command) (names []string) {
	for _, flag := range command.Flags {
		names = append(names, "--"+flag.Names()[0])
	}
	return names
}

func unknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	name, known := c.Args().First(), commandNames(c.App)
	return input.Errorf("pinn: unknown command %q; the commands are %s%s", name, strings.Join(known, ", "), input.Suggest(name, known))
}

func usageError(c *cli.Context, err error, _ bool) error {
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		return misuse(c, "unknown flag --%s%s", name, input.Suggest("--"+name, flagNames(c.Command)))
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
// Beside --help the argument is dropped, since it would be taken for a topic.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 4 {
		return args
	}
	switch command := app.Command(args[1]); {
	case command == nil || command.ArgsUsage == "":
		return args
	case slices.ContainsFunc(args[2:], isHelp):
		return []string{args[0], args[1], "--help"}
	case strings.HasPrefix(args[2], "-"):
		return args
	}
	return slices.Concat(args[:2], args[3:], args[2:3])
}

func isHelp(arg string) bool {
	return strings.HasPrefix(arg, "-") && slices.Contains(cli.HelpFlag.Names(), strings.TrimLeft(arg, "-"))
}

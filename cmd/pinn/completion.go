package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"pinn/configs"
)

// bashCompletion takes the commands, and a case for each one's words. The library's own
// completion runs the half-typed command line, which after "--" would start training.
const bashCompletion = `_pinn() {
  local word=${COMP_WORDS[COMP_CWORD]} flags="" words=""
  if [ "$COMP_CWORD" -eq 1 ]; then
    flags="--help --version" words=%q
  else
    case ${COMP_WORDS[1]} in
%s    esac
  fi
  case $word in -*) words=$flags ;; esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _pinn pinn
`

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in a shell",
		ArgsUsage: "bash|zsh|fish",
		Action:    runCompletion,
	}
}

func runCompletion(c *cli.Context) (err error) {
	arguments := map[string][]string{"init": exampleNames(configs.Examples()), "completion": {"bash", "zsh", "fish"}}
	var script string
	switch c.Args().First() {
	case "bash":
		script = bashScript(c.App, arguments)
	case "zsh":
		script = "autoload -Uz compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n" + bashScript(c.App, arguments)
	case "fish":
		if script, err = c.App.ToFishCompletion(); err != nil {
			return err
		}
	default:
		return misuse(c, "name a shell: bash, zsh or fish")
	}
	_, err = fmt.Print(script)
	return err
}

func bashScript(app *cli.App, arguments map[string][]string) string {
	var cases strings.Builder
	for _, command := range app.Commands {
		fmt.Fprintf(&cases, "      %s) flags=%q words=%q ;;\n",
			command.Name, strings.Join(flagNames(command), " "), strings.Join(arguments[command.Name], " "))
	}
	return fmt.Sprintf(bashCompletion, strings.Join(commandNames(app), " "), cases.String())
}

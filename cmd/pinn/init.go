package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/urfave/cli/v2"

	"pinn/configs"
	"pinn/internal/input"
	"pinn/internal/replace"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "list the built-in examples, or write one to the working directory",
		ArgsUsage: "[EXAMPLE]",
		Action:    runInit,
	}
}

func runInit(c *cli.Context) error {
	examples := configs.Examples()
	if !c.Args().Present() {
		var s sheet
		for _, example := range examples {
			s.row(example.Name, example.Description)
		}
		return s.print()
	}
	name, known := strings.TrimSuffix(c.Args().First(), ".toml"), exampleNames(examples)
	i := slices.Index(known, name)
	if i < 0 {
		return input.Errorf("there is no example %q; pinn init lists them%s", name, input.Suggest(name, known))
	}
	var missing []configs.File
	for k, file := range examples[i].Files {
		if _, err := os.Lstat(file.Name); err != nil {
			missing = append(missing, file)
		} else if found, _ := os.ReadFile(file.Name); k == 0 || !bytes.Equal(found, file.Data) { // examples may share data
			return input.Errorf("%s: exists already, and is never overwritten; move it, or use another folder", file.Name)
		}
	}
	for _, file := range missing {
		err := replace.File(file.Name, func(w io.Writer) error {
			_, err := w.Write(file.Data)
			return err
		})
		if err != nil {
			return err
		}
		fmt.Println(file.Name)
	}
	logrus.Infof("next: pinn train --config %s.toml", name)
	return nil
}

func exampleNames(examples []configs.Example) (names []string) {
	for _, example := range examples {
		names = append(names, example.Name)
	}
	return names
}

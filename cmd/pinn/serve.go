package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"pinn/cmd/pinn/internal/serve"
	"pinn/solution"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "evaluate a solution for another program, such as Python, over standard input and output",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "checkpoint", Usage: "a run's folder, or its checkpoint, at `PATH`", TakesFile: true},
			threadsFlag(),
		},
		Action: runServe,
	}
}

func runServe(c *cli.Context) error {
	if err := require(c, "checkpoint"); err != nil {
		return err
	}
	checkpoint, err := solution.Load(c.String("checkpoint"))
	if err != nil {
		return err
	}
	// A read of standard input cannot be cancelled, so a signal leaves it behind.
	done := make(chan error, 1)
	go func() { done <- serve.Serve(checkpoint.Solution, c.Int("threads"), os.Stdin, os.Stdout) }()
	select {
	case err := <-done:
		return err
	case <-c.Done():
		return c.Err()
	}
}

package main

import (
	"github.com/urfave/cli/v2"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:   "check",
		Usage:  "print a problem as it is understood, and what train would choose",
		Flags:  []cli.Flag{configFlag(), setFlag()},
		Action: runCheck,
	}
}

func runCheck(c *cli.Context) error {
	job, err := prepare(c)
	if err != nil {
		return err
	}
	var s sheet
	job.Problem.Describe(&s.text)
	s.row()
	s.row("Training starts with these settings, and may change those that the file leaves open:")
	if err := s.settings(job.Chosen); err != nil {
		return err
	}
	return s.print()
}

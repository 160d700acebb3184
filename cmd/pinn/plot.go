package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"pinn/cmd/pinn/internal/figure"
	"pinn/cmd/pinn/internal/run"
	"pinn/cmd/pinn/internal/view"
)

// maxPlotTimes is as many snapshots or curves as one picture can show.
const maxPlotTimes = 36

func plotCommand() *cli.Command {
	return &cli.Command{
		Name:  "plot",
		Usage: "draw a solution, its error or residual, or the training history",
		Flags: viewFlags(
			&cli.StringFlag{Name: "field", Usage: "draw the field `NAME`, such as error, residual or u_x", DefaultText: "the unknown"},
			&cli.BoolFlag{Name: "history", Usage: "draw the loss and its shares by iteration", DisableDefaultText: true},
			&cli.StringFlag{Name: "out", Usage: "write the picture to `FILE`: .png or .svg", DefaultText: "a .png in the run's folder", TakesFile: true},
		),
		Action: runPlot,
	}
}

func runPlot(c *cli.Context) error {
	if err := cmp.Or(exclusive(c, "history", "field"), exclusive(c, "history", "at"), exclusive(c, "history", "times")); err != nil {
		return err
	}
	if n := len(items(c, "times")); n > maxPlotTimes {
		return misuse(c, "--times: %d times are more than the limit of %d for one picture; give fewer", n, maxPlotTimes)
	}
	v, p, err := openView(c)
	if err != nil {
		return err
	}
	var picture figure.Figure
	name := cmp.Or(c.String("field"), "solution")
	if c.Bool("history") {
		name = "history"
		picture, err = historyFigure(runFolder(c))
	} else {
		picture, err = v.Plot(c.Context, cmp.Or(c.String("field"), p.Unknown))
	}
	if err != nil {
		return err
	}
	out := cmp.Or(c.String("out"), filepath.Join(runFolder(c), name+".png"))
	if err := protect(c, p, out); err != nil {
		return err
	}
	if err := picture.Save(out); err != nil {
		return err
	}
	_, err = fmt.Println(out)
	return err
}

func historyFigure(dir string) (figure.Figure, error) {
	iterations, losses, err := run.ReadHistory(dir)
	return view.History(iterations, run.LossNames, losses), err
}

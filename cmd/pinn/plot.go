package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"github.com/urfave/cli/v2"

	"pinn/cmd/pinn/internal/figure"
	"pinn/cmd/pinn/internal/run"
	"pinn/cmd/pinn/internal/view"
)

// As many snapshots or curves, and contours, as one picture can show.
const (
	maxPlotTimes = 36
	maxLevels    = 100
)

func plotCommand() *cli.Command {
	return &cli.Command{
		Name:  "plot",
		Usage: "draw a solution, its error or residual, or the training history",
		Flags: viewFlags(
			&cli.StringFlag{Name: "field", Usage: "draw the field `NAME`, such as error, residual or u_x", DefaultText: "the unknown"},
			&cli.BoolFlag{Name: "history", Usage: "draw the loss and its shares by iteration", DisableDefaultText: true},
			&cli.BoolFlag{Name: "contours", Usage: "draw contours at round values", DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "levels", Usage: "draw contours at the values `V,V...`"},
			&cli.StringFlag{Name: "out", Usage: "write the picture to `FILE`: .png, .svg or .pdf", DefaultText: "a .png in the run's folder", TakesFile: true},
		),
		Action: runPlot,
	}
}

func runPlot(c *cli.Context) error {
	for _, name := range []string{"field", "at", "times", "contours", "levels"} {
		if err := exclusive(c, "history", name); err != nil {
			return err
		}
	}
	levels, err := readLevels(c)
	if err != nil {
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
	if picture.Contours, picture.Levels = c.Bool("contours") || levels != nil, levels; picture.Contours && picture.Maps == nil {
		return misuse(c, "contours need a map, and --at fixes every coordinate; leave one free")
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

func readLevels(c *cli.Context) ([]float64, error) {
	if n := len(items(c, "levels")); n > maxLevels {
		return nil, misuse(c, "--levels: %d values are more than the limit of %d; give fewer", n, maxLevels)
	}
	return list(c, "levels", "20,50,100", func(text string) (float64, error) {
		level, err := parseFloat(text)
		if math.IsNaN(level) || math.IsInf(level, 0) {
			return 0, strconv.ErrRange
		}
		return level, err
	})
}

func historyFigure(dir string) (figure.Figure, error) {
	iterations, losses, err := run.ReadHistory(dir)
	return view.History(iterations, run.LossNames, losses), err
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/sirupsen/logrus"
	"github.com/urfave/cli/v2"

	"pinn/cmd/pinn/internal/export"
	"pinn/cmd/pinn/internal/view"
	"pinn/problem"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name:  "eval",
		Usage: "print a solution's range and error by time, or its values at points or on a grid",
		Flags: viewFlags(
			&cli.StringFlag{Name: "points", Usage: "evaluate at the points of the table in `FILE`", TakesFile: true},
			&cli.StringSliceFlag{Name: "grid", Usage: "evaluate on a grid with `N[,N...]` values along the coordinates"},
			&cli.StringFlag{Name: "compare", Usage: "report the difference from another solver's result in `FILE`", TakesFile: true},
			&cli.StringSliceFlag{Name: "fields", Usage: "write the fields `NAME,NAME...`, such as u,u_x,u_t,residual,exact,error"},
			&cli.StringFlag{Name: "out", Usage: "write the values to `FILE`: .csv, .npz or .pvd", TakesFile: true},
			jsonFlag(),
		),
		Action: runEval,
	}
}

func runEval(c *cli.Context) error {
	if err := exclusive(c, "points", "grid", "compare"); err != nil {
		return err
	}
	placed := c.IsSet("points") || c.IsSet("grid")
	writes := placed && (c.IsSet("out") || !c.Bool("json"))
	switch {
	case !placed && (c.IsSet("out") || c.IsSet("fields")):
		return misuse(c, "--out and --fields are for values at points; give --points FILE, or a grid such as --grid 101")
	case !writes && c.IsSet("fields"):
		return misuse(c, "--json reports on the unknown alone; give --out FILE for the fields, or leave out --json")
	}
	v, p, err := openView(c)
	if err != nil {
		return err
	}
	places, err := choosePlaces(c, v)
	if err != nil {
		return err
	}
	for _, note := range places.Notes {
		logrus.Info(note)
	}
	if writes {
		if err := writeFields(c, v, p, places); err != nil || !c.Bool("json") {
			return err
		}
	}
	report, err := v.Report(c.Context, places)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	return printReport(report, p.Unknown, cmp.Or(c.String("compare"), "problem.exact"))
}

func choosePlaces(c *cli.Context, v *view.View) (view.Places, error) {
	switch {
	case c.IsSet("points"):
		return v.Points(c.String("points"))
	case c.IsSet("compare"):
		return v.Compare(c.Context, c.String("compare"))
	case c.IsSet("grid"):
		sides, err := list(c, "grid", "101,51", strconv.Atoi)
		if err != nil {
			return view.Places{}, err
		}
		return v.Grid(sides)
	}
	return v.Survey()
}

func writeFields(c *cli.Context, v *view.View, p *problem.Problem, places view.Places) error {
	var fields []string
	for _, name := range items(c, "fields") {
		if !slices.Contains(fields, name) {
			fields = append(fields, name)
		}
	}
	if fields == nil {
		fields = []string{p.Unknown}
	}
	out := c.String("out")
	if out == "" {
		return v.Compute(c.Context, places.Data, fields, func(d export.Data) error { return export.CSV(os.Stdout, d) })
	}
	if err := protect(c, p, export.Outputs(out)...); err != nil {
		return err
	}
	return v.Compute(c.Context, places.Data, fields, func(d export.Data) error { return export.Write(out, d) })
}

func printReport(report view.Report, unknown, reference string) error {
	var s sheet
	header := []string{"t", "min " + unknown, "max " + unknown}
	if report.MaxError != nil {
		header = append(header, "max error", "error/height", "rel_l2")
	}
	s.row(header...)
	for _, r := range report.ByTime {
		cells := []string{number("%.8g", r.Time), number("%.7g", r.Min), number("%.7g", r.Max)}
		if r.MaxError != nil {
			cells = append(cells, small(*r.MaxError), small(*r.OverHeight), small(*r.RelL2))
		}
		s.row(cells...)
	}
	if report.MaxError != nil {
		s.row()
		s.row(fmt.Sprintf("rel_l2 %s, max error %s, at %d points against %s", small(*report.RelL2), small(*report.MaxError), report.Points, reference))
	}
	return s.print()
}

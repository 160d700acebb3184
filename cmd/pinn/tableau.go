package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/urfave/cli/v2"

	"pinn/loss"
	"pinn/tableau"
	"pinn/train"
)

func tableauCommand() *cli.Command {
	return &cli.Command{
		Name:      "tableau",
		Usage:     "print a Butcher tableau such as radau3, or measure the orders of nine",
		ArgsUsage: "[NAME]",
		Flags:     []cli.Flag{jsonFlag()},
		Action:    runTableau,
	}
}

func runTableau(c *cli.Context) error {
	if !c.Args().Present() {
		return printOrders(c.Bool("json"))
	}
	t, err := tableau.Parse(c.Args().First())
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(t)
	}
	var s sheet
	s.row(fmt.Sprintf("%s: order %d, stage order %d", t.Name, t.Order, t.StageOrder))
	s.row()
	line := func(label string, coefficients []float64) {
		cells := []string{label, "|"}
		for _, v := range coefficients {
			cells = append(cells, fmt.Sprintf("% .16g", v))
		}
		s.row(cells...)
	}
	for i, row := range t.A {
		line(fmt.Sprintf("%.16g", t.C[i]), row)
	}
	line("", t.B)
	return s.print()
}

// measured is a tableau with the rates at which its residuals fall with the slab length.
type measured struct {
	*tableau.Tableau
	Stage  train.Figure `json:"measured_stage_order"`
	Update train.Figure `json:"measured_update_order"`
}

func printOrders(asJSON bool) error {
	var orders []measured
	for _, stages := range []int{2, 3, 4} {
		for _, family := range []func(int) *tableau.Tableau{tableau.Lobatto, tableau.Radau, tableau.Gauss} {
			t := family(stages)
			stage, update, err := loss.Order(t)
			if err != nil {
				return err
			}
			orders = append(orders, measured{t, train.Figure(stage), train.Figure(update)})
		}
	}
	if asJSON {
		return printJSON(orders)
	}
	rate := func(order train.Figure) string {
		if math.IsNaN(float64(order)) {
			return "below rounding"
		}
		return number("%.2f", order)
	}
	var s sheet
	s.row("tableau", "stage order", "measured", "update order", "measured")
	for _, m := range orders {
		s.row(m.Name, strconv.Itoa(m.StageOrder), rate(m.Stage), strconv.Itoa(m.Order), rate(m.Update))
	}
	return s.print()
}

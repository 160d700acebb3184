package model

import (
	"bytes"
	"encoding/gob"
	"errors"
	"slices"

	"pinn/internal/formula"
	"pinn/internal/kernel"
	"pinn/problem"
)

// record is a trial function as checkpoints hold it. It keeps the formulas themselves, so a stored
// solution does not depend on how they were chosen. Its field names are part of the checkpoint format.
type record struct {
	Begin, End float64
	Formulas   []byte // Lift, Factor, then Inputs
	Nodes      []float64
	FromStart  bool
	Sizes      []int
	Activation string
	Theta      []float64
	Scale      []float64
	Centre     [][]float64
}

// GobEncode stores everything but Problem and Previous, which [Link] restores.
func (t *Trial) GobEncode() ([]byte, error) {
	n := t.Network
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(record{t.Begin, t.End, formula.Encode(append([]Expr{t.Lift, t.Factor}, t.Inputs...)),
		t.Nodes, t.FromStart, n.Sizes, n.Activation.String(), n.Theta, n.Scale, n.Centre})
	return buffer.Bytes(), err
}

// GobDecode reverses GobEncode.
func (t *Trial) GobDecode(data []byte) error {
	var r record
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&r); err != nil {
		return err
	}
	formulas, err := formula.Decode(r.Formulas)
	if err != nil {
		return err
	}
	activation, known := kernel.ParseActivation(r.Activation)
	if !known || len(r.Sizes) < 2 || slices.Min(r.Sizes) < 1 || len(formulas) != 2+r.Sizes[0] ||
		len(r.Theta) != Parameters(r.Sizes) || r.Sizes[len(r.Sizes)-1] != max(1, len(r.Nodes)) {
		return errors.New("the network's parts do not fit together")
	}
	*t = Trial{Begin: r.Begin, End: r.End, Lift: formulas[0], Factor: formulas[1], Inputs: formulas[2:], Nodes: r.Nodes,
		FromStart: r.FromStart, Network: &Network{r.Sizes, activation, r.Theta, r.Scale, r.Centre}}
	return nil
}

// Link joins consecutive trial functions to their problem and to each other.
func Link(p *problem.Problem, trials ...*Trial) {
	var previous *Trial
	for _, t := range trials {
		t.Problem, t.Previous, previous = p, previous, t
	}
}

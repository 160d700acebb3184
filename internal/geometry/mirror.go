package geometry

import (
	"slices"

	"pinn/internal/formula"
)

// Mirror returns a layout joined to its image in its low face along an axis, and which of its patches each new one shows.
// The image comes first, and ends at low. v is the axis's variable.
func (l *Layout) Mirror(axis int, v Expr, low float64) (whole *Layout, sources []int) {
	middle := l.Box.Low[axis]
	image := func(x float64) float64 {
		if x == l.Box.High[axis] {
			return low
		}
		return middle - (x - middle)
	}
	whole = &Layout{Box: l.Box, Log: l.Log, Nodes: []Node{{Axis: axis, At: middle, To: 2 * len(l.Patches)}}}
	whole.Box.Low[axis] = low
	var levels []Expr
	if l.Levels != nil {
		levels, _ = formula.Decode(l.Levels) // a tree has just encoded them
		both := slices.Clone(levels)
		for _, level := range levels {
			both = append(both, level.Substitute(map[Expr]Expr{v: formula.Sub(formula.Num(2*middle), v)}))
		}
		whole.Levels = formula.Encode(both)
	}
	var add func(node int, mirrored bool)
	add = func(node int, mirrored bool) {
		n, at := l.Nodes[node], len(whole.Nodes)
		first, second, own := node+1, n.Above, Node{Axis: n.Axis, At: n.At, From: len(sources), To: len(sources) + n.To - n.From}
		if mirrored && n.Axis == axis {
			first, second, own.At = second, first, image(n.At)
		}
		if whole.Nodes = append(whole.Nodes, own); n.Above > 0 {
			add(first, mirrored)
			whole.Nodes[at].Above = len(whole.Nodes)
			add(second, mirrored)
		}
		for i := n.From; n.Above == 0 && i < n.To; i++ {
			p := l.Patches[i]
			if mirrored {
				p.Box.Low[axis], p.Box.High[axis], p.Signs = image(p.Box.High[axis]), image(p.Box.Low[axis]), slices.Clone(p.Signs)
				for k, sign := range p.Signs {
					p.Signs[k] += len(levels) * sign / max(sign, -sign)
				}
			}
			whole.Patches, sources = append(whole.Patches, p), append(sources, i)
		}
	}
	add(0, true)
	whole.Nodes[0].Above = len(whole.Nodes)
	add(0, false)
	return whole, sources
}

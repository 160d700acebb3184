package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowAt is row i from a pointer whose rows are stride bytes apart.
func rowAt(pointer, stride reg.Register, i int) operand.Mem {
	if i == 0 {
		return at(pointer)
	}
	return at(pointer).Idx(stride, uint8(i))
}

// tall addresses the rows of a tile with pointers that are reach rows apart.
type tall struct {
	pointers []reg.Register
	stride   reg.Register
	reach    int
}

func (g *generator) tall(first operand.Op, stride reg.Register, rows int) tall {
	t := tall{[]reg.Register{g.word(first)}, stride, g.reach}
	for i := 1; i*g.reach < rows; i++ {
		// An address can scale its index by 2, but not by 3.
		next := g.register()
		g.address(rowAt(t.pointers[i-1], stride, 2), next)
		for range g.reach - 2 {
			g.addWord(stride, next)
		}
		t.pointers = append(t.pointers, next)
	}
	return t
}

func (t tall) row(i int) operand.Mem { return rowAt(t.pointers[i/t.reach], t.stride, i%t.reach) }

func (g *generator) move(t tall, bytes operand.Op) {
	for _, p := range t.pointers {
		g.addWord(bytes, p)
	}
}

package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// freeWords leaves out R18, which belongs to the platform, and R27 to R30, which belong to Go.
var freeWords = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25, 26}

// assignment gives each word the number of its register.
type assignment map[reg.ID]int

// assignRegisters is a linear scan. It relies on each word being set where it first appears.
func assignRegisters(lines []line) assignment {
	assigned, last := assignment{}, lastUses(lines)
	busyUntil := map[int]int{} // the first line at which a register is free again
	for i, l := range lines {
		for _, word := range l.words() {
			if _, ok := assigned[word]; ok {
				continue
			}
			free := slices.IndexFunc(freeWords, func(r int) bool { return busyUntil[r] <= i })
			if free < 0 {
				log.Panicf("out of general registers")
			}
			assigned[word], busyUntil[freeWords[free]] = freeWords[free], last[word]+1
		}
	}
	return assigned
}

// lastUses finds the last line that needs each word. One that enters a loop is needed until the loop ends.
func lastUses(lines []line) map[reg.ID]int {
	first, last, labels := map[reg.ID]int{}, map[reg.ID]int{}, map[operand.Op]int{}
	for i, l := range lines {
		labels[l.label] = i
		for _, word := range l.words() {
			if _, seen := first[word]; !seen {
				first[word] = i
			}
			last[word] = i
		}
		for _, op := range l.operands {
			if top, backward := labels[op]; backward {
				for word := range last {
					if first[word] < top && top < last[word] {
						last[word] = i
					}
				}
			}
		}
	}
	return last
}

func (l line) words() (words []reg.ID) {
	for _, op := range l.operands {
		switch o := op.(type) {
		case shifted:
			op = o.word
		case indexed:
			op = o.Mem
		case literal, operand.LabelRef, operand.Constant:
			continue
		}
		for _, r := range operand.Registers(op) {
			if r.ID().IsVirtual() {
				words = append(words, r.ID())
			}
		}
	}
	return words
}

func (a assignment) print(l line) string {
	if l.label != "" {
		return "\n" + string(l.label) + ":"
	}
	var operands []string
	for _, op := range l.operands {
		operands = append(operands, a.spell(op))
	}
	return "\t" + strings.TrimSpace(l.opcode+" "+strings.Join(operands, ", "))
}

func (a assignment) spell(op operand.Op) string {
	switch o := op.(type) {
	case reg.Register:
		return fmt.Sprint("R", a[o.ID()])
	case shifted:
		return fmt.Sprint(a.spell(o.word), "<<", o.bits)
	case indexed:
		return o.on(o.vector, a[o.Base.ID()], a[o.Index.ID()]).Asm()
	case operand.U32:
		return fmt.Sprint("$", uint32(o))
	case operand.Mem:
		if o.Index != nil {
			return fmt.Sprintf("(%s)(%s)", a.spell(o.Base), a.spell(o.Index))
		}
		if o.Base.ID().IsVirtual() {
			return fmt.Sprintf("%d(%s)", o.Disp, a.spell(o.Base))
		}
	}
	return op.Asm()
}

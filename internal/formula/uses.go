package formula

import (
	"hash/crc32"
	"unique"
)

// filterWords gives 2048 slots, so that a search among a thousand coordinates seldom strays.
const filterWords = 32

// filter is a Bloom filter of variables. A clear slot proves a variable absent, which lets
// Diff skip all but one path of a long sum or product.
type filter [filterWords]uint64

var noVars = unique.Make(filter{})

func filterOf(name string) (slot uint64, vars unique.Handle[filter]) {
	slot = uint64(crc32.ChecksumIEEE([]byte(name))) % (64 * filterWords)
	var f filter
	f[slot/64] = 1 << (slot % 64)
	return slot, unique.Make(f)
}

func union(a, b unique.Handle[filter]) unique.Handle[filter] {
	switch {
	case a == b || b == noVars:
		return a
	case a == noVars:
		return b
	}
	both := a.Value()
	for i, word := range b.Value() {
		both[i] |= word
	}
	switch both {
	case a.Value():
		return a
	case b.Value():
		return b
	}
	return unique.Make(both)
}

// mayUse is false only if e is free of v. For a v that is not a variable it cannot tell.
func (e Expr) mayUse(v Expr) bool {
	if v.op() != opVar {
		return v.Valid()
	}
	slot := v.h.Value().bits
	return e.h.Value().vars.Value()[slot/64]>>(slot%64)&1 != 0
}

// Uses reports whether any of vars occurs in e.
func (e Expr) Uses(vars ...Expr) bool {
	if !e.Valid() {
		return false
	}
	for _, v := range vars {
		if e.mayUse(v) && e.reaches(v, map[Expr]bool{}) {
			return true
		}
	}
	return false
}

func (e Expr) reaches(v Expr, searched map[Expr]bool) bool {
	if e == v {
		return true
	}
	if !e.mayUse(v) || searched[e] {
		return false
	}
	for i := range e.arity() {
		if e.arg(i).reaches(v, searched) {
			return true
		}
	}
	searched[e] = true
	return false
}

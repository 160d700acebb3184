//go:build linux || darwin

package kernel

import (
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// fenced returns a maker of matrices, of up to 4 kB, that end where an unreadable page begins.
func fenced(t *testing.T) func(rows, cols int) Matrix {
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	if err := syscall.Mprotect(memory[page:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	data := unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), page/elementBytes)
	return func(rows, cols int) Matrix { return Matrix{rows, cols, cols, data[len(data)-rows*cols:]} }
}

// A lane that is read past the end and then dropped changes no result, so only a fault shows it.
func TestNothingIsReadPastTheEnd(t *testing.T) {
	a, b, c := fenced(t), fenced(t), fenced(t)
	eachSet(t, func(*testing.T, *rand.Rand) {
		for n := 1; n <= 40; n++ {
			for rows := 1; rows <= 8; rows++ {
				Mul(c(rows, n), a(rows, 3), b(3, n), true)
				MulTA(c(rows, n), a(1, rows), b(1, n), false)
				MulTB(c(rows, n), a(rows, Lanes), b(n, Lanes), true)
				transpose(c(n, rows), a(rows, n))
			}
			x, y, z := a(1, n).Data, b(1, n).Data, c(1, n).Data
			AddProduct(z, x, y)
			Tanh(z, x)
			Sin(z, x)
		}
	})
}

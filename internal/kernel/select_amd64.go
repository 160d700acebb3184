//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// supported lists the kernel sets that this processor runs, fastest first.
func supported() []*kernels {
	var sets []*kernels
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		// DQ has the bitwise instructions on doubles.
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
			sets = append(sets, &avx512)
		}
		sets = append(sets, &avx2)
	}
	return append(sets, &portable)
}

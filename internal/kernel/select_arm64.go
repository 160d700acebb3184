//go:build !purego

package kernel

// supported needs no test of the processor: Go requires NEON of every arm64.
func supported() []*kernels { return []*kernels{&neon, &portable} }

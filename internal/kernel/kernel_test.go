package kernel

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// eachSet runs a test with every kernel set that this processor supports.
func eachSet(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	defer func(k *kernels) { active = k }(active)
	for _, active = range supported() {
		t.Run(active.name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func randomVector(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = 2*rng.Float64() - 1
	}
	return v
}

// randomMatrix has a random stride and alignment, and NaN around its rows.
func randomMatrix(rng *rand.Rand, rows, cols int) Matrix {
	stride := cols + rng.IntN(Lanes)
	m := Matrix{rows, cols, stride, make([]float64, (rows+1)*stride+2*Lanes)[rng.IntN(Lanes):]}
	fillGo(m.Data, math.NaN())
	for i := range rows {
		copy(m.Row(i), randomVector(rng, cols))
	}
	return m
}

func clone(m Matrix) Matrix {
	c := NewMatrix(m.Rows, m.Cols)
	for i := range m.Rows {
		copy(c.Row(i), m.Row(i))
	}
	return c
}

// checkMatrix compares a matrix from randomMatrix with want, and checks that
// nothing was written around it.
func checkMatrix(t *testing.T, what string, got Matrix, tolerance float64, want func(i, j int) float64) {
	t.Helper()
	for at, x := range got.Data {
		i, j := at/max(got.Stride, 1), at%max(got.Stride, 1)
		if i >= got.Rows || j >= got.Cols {
			if !math.IsNaN(x) {
				t.Fatalf("%s, %d×%d: wrote outside, at (%d, %d)", what, got.Rows, got.Cols, i, j)
			}
		} else if w := want(i, j); !(math.Abs(x-w) <= tolerance) {
			t.Fatalf("%s, %d×%d: (%d, %d) is %v, want %v", what, got.Rows, got.Cols, i, j, x, w)
		}
	}
}

func TestWrongShapesPanic(t *testing.T) {
	square, wide := NewMatrix(8, 8), NewMatrix(8, 16)
	short := Matrix{8, 8, 8, make([]float64, 63)}
	for name, call := range map[string]func(){
		"Mul":     func() { Mul(square, wide, square, false) },
		"MulTA":   func() { MulTA(short, square, square, false) },
		"MulTB":   func() { MulTB(square, square, wide, false) },
		"Outer":   func() { Outer(square, square, square) },
		"Gram":    func() { Gram(nil, wide, square, false) },
		"Add":     func() { Add(make([]float64, 3), make([]float64, 3), make([]float64, 2)) },
		"Forward": func() { NewActivator(0, &Jet{Values: 16}).Forward(square, wide, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestHotCallsDoNotAllocate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	jet := laplacian(rng, 16, 8, 2)
	w, z, h := randomMatrix(rng, 8, 8), randomMatrix(rng, 8, jet.Cols()), NewMatrix(8, jet.Cols())
	dz, jacobian, l := clone(h), NewMatrix(64, 8), NewMatrix(8, 8)
	tanh, sin := NewActivator(0, jet), NewActivator(1, jet)
	if n := testing.AllocsPerRun(100, func() {
		Mul(h, w, z, false)
		MulTB(l, h, z, false)
		Outer(jacobian, h, z)
		tanh.Forward(h, z, nil)
		sin.Backward(dz, h, z, h)
	}); n > 0 {
		t.Errorf("%v allocations a run", n)
	}
	// Under the race detector a pool drops a quarter of its items.
	if n := testing.AllocsPerRun(400, func() { Gram(nil, l, z, false) }); n > 1 {
		t.Errorf("Gram: %v allocations a run", n)
	}
}

func TestAssemblyIsCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the generator")
	}
	if out, err := exec.Command("go", "-C", "gen", "list", "-deps", ".").CombinedOutput(); err != nil {
		t.Skipf("the generator's module is not available: %v\n%s", err, out)
	}
	dir := t.TempDir()
	if out, err := exec.Command("go", "-C", "gen", "run", ".", "-dir", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	files, err := os.ReadDir(dir)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing was generated: %v", err)
	}
	for _, file := range files {
		if !bytes.Equal(readText(t, file.Name()), readText(t, filepath.Join(dir, file.Name()))) {
			t.Errorf("%s is stale; run go generate ./internal/kernel", file.Name())
		}
	}
}

func readText(t *testing.T, path string) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

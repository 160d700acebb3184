package tableau

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/input"
)

func TestClosedForms(t *testing.T) {
	r3, r6 := math.Sqrt(3), math.Sqrt(6)
	for name, rows := range map[string][][]float64{
		"gauss1":   {{0.5}},
		"radau1":   {{1}},
		"Gauss2":   {{0.25, 0.25 - r3/6}, {0.25 + r3/6, 0.25}},
		"RADAU2":   {{5.0 / 12, -1.0 / 12}, {0.75, 0.25}},
		"lobatto3": {{0, 0, 0}, {5.0 / 24, 1.0 / 3, -1.0 / 24}, {1.0 / 6, 2.0 / 3, 1.0 / 6}},
		"radau3": {
			{(88 - 7*r6) / 360, (296 - 169*r6) / 1800, (-2 + 3*r6) / 225},
			{(296 + 169*r6) / 1800, (88 + 7*r6) / 360, (-2 - 3*r6) / 225},
			{(16 - r6) / 36, (16 + r6) / 36, 1.0 / 9},
		},
	} {
		got, err := Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range rows {
			if !floats.EqualApprox(got.A[i], row, 1e-15) {
				t.Errorf("%s row %d = %v, want %v", name, i, got.A[i], row)
			}
		}
	}
}

func TestOrderConditions(t *testing.T) {
	for _, q := range []int{2, 3, 4, 5, 8, 17, 64, MaxStages} {
		gauss, radau, lobatto := Gauss(q), Radau(q), Lobatto(q)
		if radau.C[q-1] != 1 || lobatto.C[0] != 0 || lobatto.C[q-1] != 1 {
			t.Errorf("q = %d: end nodes are not exact", q)
		}
		for _, m := range []*Tableau{gauss, radau, lobatto} {
			power := make([]float64, q)
			for k := 1.0; k <= float64(m.Order); k++ {
				for i, c := range m.C {
					power[i] = math.Pow(c, k-1)
				}
				miss := math.Abs(floats.Dot(m.B, power) - 1/k)
				for i := 0; i < q && int(k) <= q; i++ {
					miss = max(miss, math.Abs(floats.Dot(m.A[i], power)-power[i]*m.C[i]/k))
				}
				if miss > 1e-14 {
					t.Fatalf("%s misses degree %g by %g", m.Name, k-1, miss)
				}
			}
			own, err := New(m.A, m.B, m.C)
			if err != nil || own.Order != m.Order || own.StageOrder != q {
				t.Errorf("%s as a custom tableau: %v, orders %d and %d", m.Name, err, own.Order, own.StageOrder)
			}
		}
	}
}

func TestCustomOrders(t *testing.T) {
	for name, want := range map[string]Tableau{
		"euler": {A: [][]float64{{0}}, B: []float64{1}, C: []float64{0}, Order: 1, StageOrder: 1},
		"classical": {
			A: [][]float64{{0, 0, 0, 0}, {0.5, 0, 0, 0}, {0, 0.5, 0, 0}, {0, 0, 1, 0}},
			B: []float64{0.166667, 0.333333, 0.333333, 0.166667}, C: []float64{0, 0.5, 0.5, 1}, Order: 4, StageOrder: 1,
		},
		"Simpson weights on Euler stages": {
			A: [][]float64{{0, 0, 0}, {0.5, 0, 0}, {1, 0, 0}},
			B: []float64{1.0 / 6, 2.0 / 3, 1.0 / 6}, C: []float64{0, 0.5, 1}, Order: 2, StageOrder: 1,
		},
		"gauss2 to six digits": {
			A: [][]float64{{0.25, -0.038675}, {0.538675, 0.25}},
			B: []float64{0.5, 0.5}, C: []float64{0.211325, 0.788675}, Order: 4, StageOrder: 2,
		},
		"Butcher's fifth order": {
			A: [][]float64{
				{0, 0, 0, 0, 0, 0}, {0.25, 0, 0, 0, 0, 0}, {0.125, 0.125, 0, 0, 0, 0}, {0, -0.5, 1, 0, 0, 0},
				{3.0 / 16, 0, 0, 9.0 / 16, 0, 0}, {-3.0 / 7, 2.0 / 7, 12.0 / 7, -12.0 / 7, 8.0 / 7, 0},
			},
			B: []float64{7.0 / 90, 0, 32.0 / 90, 12.0 / 90, 32.0 / 90, 7.0 / 90},
			C: []float64{0, 0.25, 0.25, 0.5, 0.75, 1}, Order: 5, StageOrder: 1,
		},
	} {
		got, err := New(want.A, want.B, want.C)
		if err != nil || got.Order != want.Order || got.StageOrder != want.StageOrder {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBadInput(t *testing.T) {
	for name, want := range map[string]string{
		"radua3": `did you mean "radau3"`, "gauss": "stage count", "lobatto1": "from 2", "gauss129": "to 128",
		"gauss99999999999999999999": "to 128", "": "unknown", "radau-3": `did you mean "radau3"`,
	} {
		if _, err := Parse(name); !input.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want %q", name, err, want)
		}
	}
	one := []float64{1}
	for want, bad := range map[string]Tableau{
		"0 entries":   {},
		"per stage":   {B: one, C: one},
		"give all 1":  {A: [][]float64{{1, 0}}, B: one, C: one},
		"b sums":      {A: [][]float64{one}, B: []float64{0.9}, C: one},
		"from 0 to 1": {A: [][]float64{{2}}, B: one, C: []float64{2}},
		"sums to NaN": {A: [][]float64{{math.NaN()}}, B: one, C: one},
	} {
		if _, err := New(bad.A, bad.B, bad.C); !input.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBasisReproducesPolynomials(t *testing.T) {
	for _, q := range []int{1, 2, 5, 12} {
		nodes := Radau(q).C
		basis, value, slope := NewBasis(nodes), make([]float64, q), make([]float64, q)
		f, degree := make([]float64, q), float64(q-1)
		at := []float64{-0.01, 0.37, 1.01}
		for j, x := range nodes {
			f[j] = math.Pow((1+x)/2, degree)
			at = append(at, x, x+1e-13, x-1e-15)
			if basis.At(x, value, nil); value[j] != 1 || floats.Norm(value, 1) != 1 {
				t.Errorf("q = %d: values at node %d are %v", q, j, value)
			}
		}
		for _, s := range at {
			basis.At(s, value, slope)
			want := math.Pow((1+s)/2, degree)
			if !(math.Abs(floats.Dot(value, f)-want) < 1e-14 && math.Abs(floats.Dot(slope, f)-degree*want/(1+s)) < 1e-12) {
				t.Errorf("q = %d, s = %g: value %g, slope %g", q, s, floats.Dot(value, f), floats.Dot(slope, f))
			}
		}
		if testing.AllocsPerRun(10, func() { basis.At(0.3, value, slope) }) != 0 {
			t.Error("At allocates")
		}
	}
}

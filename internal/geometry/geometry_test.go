package geometry_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pinn/internal/formula"
	"pinn/internal/geometry"
	"pinn/problem"
)

// region returns the square or cube [-1, 1] with the given overrides of a problem file.
func region(t *testing.T, sets ...string) (*problem.Problem, *geometry.Region) {
	t.Helper()
	p, err := problem.Parse("[problem]\nequation = \"lap(u) = 0\"\n[domain]\nx = [-1, 1]\ny = [-1, 1]\n[boundary]\nall = \"u = 0\"", sets...)
	if err != nil {
		t.Fatal(err)
	}
	return p, geometry.New(p.Geometry())
}

// shuffled splits a tree at random places.
func shuffled(t *geometry.Tree, axes int, random *rand.Rand, rounds int) *geometry.Tree {
	for range rounds {
		t = t.Edit(func(leaf *geometry.Tree) *geometry.Tree {
			axis := random.IntN(axes)
			return leaf.Split(axis, leaf.Low[axis]+(0.2+0.6*random.Float64())*leaf.Width(axis))
		})
	}
	return t
}

var shapes = []struct {
	name         string
	sets         []string
	volume, area float64
	within       float64
}{
	{"L", []string{"domain.where.a=x < 0 or y < 0"}, 3, 8, 1e-13},
	{"square hole", []string{"domain.where.a=max(abs(x), abs(y)) > 0.5"}, 3, 12, 1e-13},
	{"disc", []string{"domain.where.a=x^2 + y^2 < 1"}, math.Pi, 2 * math.Pi, 1e-6},
	{"tiny hole", []string{"domain.where.a=sqrt((x - 0.3)^2 + (y - 0.1)^2) > 1e-3"}, 4 - math.Pi*1e-6, 8 + 2*math.Pi*1e-3, 1e-6},
	{"triangle", []string{"domain.where.a=y < 0.7 - 2*x and y < 0.7 + 2*x and y > -0.3"}, 0.5, 1 + math.Sqrt(5), 1e-9},
	{"lens", []string{"domain.where.a=(x - 0.25)^2 + y^2 < 0.25 and (x + 0.25)^2 + y^2 < 0.25"}, math.Pi/6 - math.Sqrt(3)/8, 2 * math.Pi / 3, 1e-5},
	{"25 holes", []string{"domain.where.a=(mod(x + 1, 0.4) - 0.2)^2 + (mod(y + 1, 0.4) - 0.2)^2 > 0.01"}, 4 - math.Pi/4, 8 + 5*math.Pi, 1e-4},
	{"inclusion", []string{"problem.equation=div(where(x^2 + y^2 < 0.3, 5, 1)*grad(u)) = (sqrt(x^2 + y^2) < sqrt(0.3))"}, 4, 8, 1e-5},
	{"ball", []string{"domain.z=[-1,1]", "domain.where.a=x^2 + y^2 + z^2 < 1"}, 4 * math.Pi / 3, 4 * math.Pi, 1e-4},
	{"tube", []string{"domain.z=[-1,1]", "domain.where.a=0.25 < x^2 + y^2 < 1"}, 1.5 * math.Pi, 7.5 * math.Pi, 1e-5},
}

// The rules give the volume and the area, each patch's faces close around it, and each point is found in its patch.
func TestRulesIntegrateAndClose(t *testing.T) {
	for _, c := range shapes {
		t.Run(c.name, func(t *testing.T) {
			p, r := region(t, c.sets...)
			root, err := r.Root(6, 1000)
			if err != nil {
				t.Fatal(err)
			}
			for rounds := range 4 {
				tree := shuffled(root, len(r.Vars), rand.New(rand.NewPCG(1, uint64(rounds))), rounds)
				m := (&geometry.Mesher{Order: func(degree int) int { return degree + 2 }}).Mesh(tree)
				area := 0.0
				balance := make([]float64, len(m.Leaves)) // ∮ x·nₓ − volume, by the divergence theorem
				for _, s := range append([]geometry.Sample{m.Interior, m.Faces}, m.Boundaries...) {
					for _, site := range s.Sites {
						for i := site.From; i < site.To; i++ {
							if s.Normal == nil {
								balance[site.Patch] -= s.Weight[i]
								continue
							}
							flux := s.Weight[i] * s.X[0][i] * s.Normal[0][i]
							if balance[site.Patch] += flux; site.Other >= 0 {
								balance[site.Other] -= flux
							} else {
								area += s.Weight[i]
							}
						}
					}
				}
				volume := floats.Sum(m.Interior.Weight)
				if math.Abs(volume/c.volume-1) > c.within || math.Abs(area/c.area-1) > 10*c.within || floats.Norm(balance, math.Inf(1)) > 10*c.within {
					t.Errorf("after %d rounds: volume %v, area %v, balance %v", rounds, volume, area, floats.Norm(balance, math.Inf(1)))
				}
				locator, err := m.Layout.Locator(p.Domain.Vars)
				if err != nil || m.Layout.Check(p.Domain.Vars) != nil || r.Rebuild(m.Layout).Patches() != len(m.Leaves) {
					t.Fatal("the layout does not restore", err)
				}
				found := locator.Find(m.Interior.X)
				for _, site := range m.Interior.Sites {
					for i := site.From; i < site.To; i++ {
						if found[i] != site.Patch {
							t.Fatalf("point %d is found in patch %d, not %d", i, found[i], site.Patch)
						}
					}
				}
			}
		})
	}
}

func TestNoFormulaSwitchesWithinAPatch(t *testing.T) {
	for source, patches := range map[string]int{
		"mod(floor(15*x), 2)": 30, "(abs(x - 0.3) < 1e-6)": 3, "(x < 0.2)*(y > 0.5)": 3, "sign(x - y)": 2, "floor(3*sqrt(x^2 + y^2))": 0,
	} {
		p, r := region(t, "problem.equation=lap(u) = "+source)
		root, err := r.Root(4, 1000)
		if err != nil || patches > 0 && root.Patches() != patches {
			t.Fatalf("%s: %d patches, want %d (%v)", source, root.Patches(), patches, err)
		}
		s := (&geometry.Mesher{Order: func(int) int { return 6 }}).Mesh(root).Interior
		value := func(i int) float64 {
			return p.Equations[0].Rate.At(map[formula.Expr]float64{r.Vars[0]: s.X[0][i], r.Vars[1]: s.X[1][i],
				p.Partial(0, r.Vars[0], r.Vars[0]): 0, p.Partial(0, r.Vars[1], r.Vars[1]): 0})
		}
		for _, site := range s.Sites {
			for i := site.From; i < site.To; i++ {
				if value(i) != value(site.From) {
					t.Fatalf("%s switches within patch %d", source, site.Patch)
				}
			}
		}
	}
}

func TestAnInnerCornerIsOneOfEveryPatchThatTouchesIt(t *testing.T) {
	_, r := region(t, "domain.z=[-1, 1]", "domain.where.a=x < 0.2 or y < 0.4 or z < -0.1")
	root, err := r.Root(0, 100)
	if err != nil {
		t.Fatal(err)
	}
	touching := 0
	root.Conforming().Leaves(func(leaf *geometry.Tree) {
		inside, ends := 0, 0
		for axis, x := range []float64{0.2, 0.4, -0.1} {
			if min(math.Abs(leaf.Low[axis]-x), math.Abs(leaf.High[axis]-x)) < 1e-12 {
				ends++
			} else if leaf.Low[axis] < x && x < leaf.High[axis] {
				inside++
			}
		}
		if ends == 3 && !leaf.Empty() {
			touching++
		} else if ends+inside == 3 && !leaf.Empty() {
			t.Errorf("the corner lies within a face of %v", leaf.Box)
		}
	})
	if touching != 7 {
		t.Errorf("%d patches meet at the corner, not 7", touching)
	}
}

package problem

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTables(t *testing.T) {
	path := folder(t, "p.toml", rod, "log.csv", "t,T\n0,0\n0.25,1\n0.5,2\n0.75,0\n1,0\n")
	p, err := Load(path, `boundary.x_min=u = table("log.csv", t)`, initial+`table("log.csv", x)`)
	if err != nil {
		t.Fatal(err)
	}
	// The solver finds the rows that matter, so they are no breaks, and one stands for all the kinks.
	if len(p.Breaks) > 0 || len(p.Jumps) > 0 || len(p.Kinks) != 1 {
		t.Errorf("breaks %v, jumps %v, kinks %v", p.Breaks, p.Jumps, p.Kinks)
	}
	near(t, "restored", at(restore(t, p).Unknowns[0].Start, "x", 0.375), 1.5)

	_, err = Load(path, `boundary.x_min=u = table("log.csv", t)`, "domain.t=[0,1.0001]")
	refused(t, err, "table() covers 0 to 1")
	if _, err = Load(path, `boundary.x_min=u = table("log.csv", x)`, "domain.x=[0,2]", equation+`u_t = div((1 + table("log.csv", 5*u))*grad(u))`); err != nil {
		t.Error(err)
	}
}

// restore takes a problem through JSON, as a checkpoint does.
func restore(t *testing.T, p *Problem) *Problem {
	t.Helper()
	var source Source
	data, err := json.Marshal(p.Source)
	if err == nil {
		err = json.Unmarshal(data, &source)
	}
	if err != nil {
		t.Fatal(err)
	}
	source.Name = filepath.Join("gone", "p.toml")
	restored, err := Restore(source)
	if err != nil || restored.Fingerprint() != p.Fingerprint() {
		t.Fatalf("the restored problem differs: %v", err)
	}
	return restored
}

func TestFit(t *testing.T) {
	text := strings.Replace(rod, "= lap(u)", "= D*u_xx", 1) + "[fit]\ndata = \"m.csv\"\n[fit.constants]\nD = { guess = 2, min = 0.1 }\n"
	path := folder(t, "p.toml", text, "m.csv", "t,u,x\n0.1,5,0.2\n0.2,,0.2\n1,6,0.4\n", "other.csv", "t,u,x\n0.1,5,0.2\n1,7,0.4\n")
	p, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if f := p.Fit; f.Skipped != 1 || !slices.Equal(f.Points[0], []float64{0.2, 0.4}) || !slices.Equal(f.Values, []float64{5, 6}) ||
		f.Constants[0] != (Fitted{"D", 2, 2, 0.1, math.Inf(1)}) {
		t.Errorf("%+v", f)
	}
	q, err := p.With(map[string]float64{"D": 3})
	if err != nil || q.Fingerprint() != p.Fingerprint() {
		t.Fatal(err)
	}
	near(t, "new value", restore(t, q).Diffusivity[0], 3)
	near(t, "old value", p.Fit.Constants[0].Value, 2)
	if other, err := Load(path, "fit.data=other.csv"); err != nil || other.Fingerprint() == p.Fingerprint() {
		t.Errorf("other data gave the same fingerprint, or %v", err)
	}

	_, err = p.With(map[string]float64{"E": 1})
	refused(t, err, `"E"`)
	for set, want := range map[string]string{
		"domain.t=[0,0.5]":          "m.csv:4: the measurement is outside the domain",
		"domain.where.a=x > 0.3":    "m.csv:2: the measurement is outside the domain, beyond domain.where.a",
		`domain.x=[0,"D"]`:          "cannot use D",
		"parameters.a=[1,2]":        "cannot be combined",
		"constants.D=1":             "already used",
		"fit.constants.E={guess=1}": "no data can determine",
		"fit.constants.D.guess=0":   "not in the range",
		"fit.data=none.csv":         "none.csv",
	} {
		_, err := Load(path, set)
		refused(t, err, want)
	}
}

func TestFingerprint(t *testing.T) {
	want := parse(t, rod).Fingerprint()
	if parse(t, "# A rod.\n"+rod, "train.seed=3", "problem.exact=x", "constants.k=1", equation+"u_t=k*u_xx").Fingerprint() != want {
		t.Error("the same mathematics gave another fingerprint")
	}
	for _, set := range []string{equation + "u_t = 2*u_xx", initial + "x", "domain.t=[0,2]", "boundary.x_max=u_n = 0", "boundary.x=periodic", "domain.where.a=x < 0.9"} {
		if parse(t, rod, set).Fingerprint() == want {
			t.Errorf("%s left the fingerprint as it was", set)
		}
	}
}

func TestAMemberOfAFamily(t *testing.T) {
	family := parse(t, rod, equation+"u_t = a*u_xx", "parameters.a=[1, 3]", "outputs.o={ value = 'u', at = { x = 0.5, a = 2 } }")
	member, err := family.Member([]float64{2.5})
	if err != nil || len(member.Parameters)+len(member.Outputs) > 0 || member.Diffusivity[0] != 2.5 {
		t.Fatalf("got %+v, %v", member, err)
	}
	if typed := parse(t, rod, equation+"u_t = a*u_xx", "parameters.a=2.5"); typed.Fingerprint() != member.Fingerprint() {
		t.Error("a parameter with one value is another problem")
	}
}

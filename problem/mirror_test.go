package problem

import (
	"fmt"
	"strings"
	"testing"
)

func TestMirrors(t *testing.T) {
	const plate = "[problem]\nequation = 'u_t = lap(u)'\ninitial = '0'\n[domain]\nx = [0, 1]\ny = [-2, 2]\nt = [0, 1]\n[boundary]\nall = 'u_n = 1 - u'"
	const flow = "problem.unknown=['u', 'v'];problem.initial={u = '0', v = '0'};problem.equation=['u_t = lap(u) - v*u_y + 1', 'v_t = lap(v) - u_y'];boundary.all=['u = 0', 'v = 0']"
	for sets, want := range map[string]string{
		"problem.initial=x*(1 - x)*cos(y)":                                                           "[{0 [1]} {1 [1]}]",
		"problem.initial=x":                                                                          "[{1 [1]}]",
		"problem.initial=sin(y);boundary.all=u = 0":                                                  "[{0 [1]} {1 [-1]}]",
		"problem.equation=u_t = lap(u) - u_x":                                                        "[{1 [1]}]",
		"problem.equation=u_t = lap(u) + u_xy":                                                       "[]",
		"problem.equation=u_t = div(where(0.3 < x < 0.7, 5, 1)*grad(u)) + y":                         "[{0 [1]}]",
		"problem.equation=u_t = lap(u) + exp(-((x - 0.4)/1e-7)^2)":                                   "[{1 [1]}]",
		"boundary.y_max=u = 0":                                                                       "[{0 [1]}]",
		"boundary.x=periodic":                                                                        "[{1 [1]}]",
		"domain.where.a=(x - 0.5)^2 + (y - 1)^2 > 0.1":                                               "[{0 [1]}]",
		"domain.where.a=x^2 + (y - 1)^2 > 0.1;domain.where.b=x^2 + (y + 1)^2 > 0.1":                  "[{1 [1]}]",
		"domain.where.a=x^2 + (y - 1)^2 > 0.1;domain.where.b=x^2 + (y + 1)^2 > 0.1;boundary.b=u = 0": "[]",
		"parameters.a=[0.2, 0.8];problem.initial=(x - a)^2":                                          "[{1 [1]}]",
		flow: "[{0 [1 1]} {1 [1 -1]}]",
	} {
		p, err := Parse(plate, strings.Split(sets, ";")...)
		if err != nil {
			t.Fatal(sets, err)
		}
		if got := fmt.Sprint(p.Fold().Mirrors); got != want {
			t.Errorf("%s has the mirrors %s, not %s", sets, got, want)
		}
	}
}

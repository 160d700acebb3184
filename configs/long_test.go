//go:build long

package configs

import "testing"

func TestSlowExamples(t *testing.T) {
	for _, name := range slow {
		t.Run(name, func(t *testing.T) { judge(t, name) })
	}
}

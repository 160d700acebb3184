package train_test

import (
	"context"
	"fmt"
	"log"

	"pinn/problem"
	"pinn/train"
)

func Example() {
	p, err := problem.Parse(`
		[problem]
		equation = "u_t = 0.1*u_xx"
		initial = "sin(pi*x)"
		[domain]
		x = [0, 1]
		t = [0, 1]
		[boundary]
		all = "u = 0"`)
	if err != nil {
		log.Fatal(err)
	}
	settings := train.Settings{Train: train.Training{Tolerance: 1e-7}}
	result, err := train.Solve(context.Background(), p, settings, train.Options{})
	if err != nil {
		log.Fatal(err)
	}
	u, err := result.Solution.At(0.5, 1)
	fmt.Printf("%.6f %v %v\n", u, result.Summary.Converged, err)
	// Output: 0.372708 true <nil>
}

package train

import (
	"context"

	"pinn/internal/team"
	"pinn/problem"
)

func fit(ctx context.Context, p *problem.Problem, s Settings, o Options, t *team.Team) (*Result, error) {
	return nil, p.Document.Errorf("fit", "fits are not supported")
}

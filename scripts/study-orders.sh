#!/bin/sh
# Does the trained error follow the tableau's order? Nine tableaux by four slab counts, with a tolerance that
# none can meet, so that each trains down to its own truncation error. Extra arguments go to pinn sweep.
set -eu
cd "$(dirname "$0")/.."
${PINN:-go run ./cmd/pinn} sweep --config configs/heat1d.toml --out runs/study-orders --set train.tolerance=1e-13 \
	--vary method.tableau=lobatto2,radau2,gauss2,lobatto3,radau3,gauss3,lobatto4,radau4,gauss4 \
	--vary method.slabs=1,2,4,8 "$@"

#!/bin/sh
# rk, interpolant or continuous, at equal time? Each gets the same network with time as an input, the same
# seconds, and a tolerance that none can meet. Runs go one at a time, so leave the machine idle.
set -eu
cd "$(dirname "$0")/.."
sweep() {
	out=$1
	shift
	${PINN:-go run ./cmd/pinn} sweep --config configs/heat2d.toml --out "runs/study-residuals/$out" --jobs 1 --seeds 3 \
		--set train.tolerance=1e-13 --set train.time_limit=1.5 --set network.time=input --set network.width=16 \
		--set network.depth=2 --set method.tableau=radau4 --set method.slabs=2 --vary train.optimizer=adam,lm "$@"
}
sweep plain --vary method.residual=rk,continuous
sweep interpolant --set method.residual=interpolant --vary method.q_aux=same,extend

#!/bin/sh
# What do the H¹ start and ic_weight cost? The error after a fixed budget, under Adam and under lm, beside the
# built-in start, which ic_weight does not touch.
set -eu
cd "$(dirname "$0")/.."
sweep() {
	optimizer=$1
	shift
	${PINN:-go run ./cmd/pinn} sweep --config configs/rk-adam-h1.toml --out "runs/study-start/$optimizer" --seeds 3 \
		--set train.optimizer="$optimizer" --vary method.initial=built-in,l2,h1 --vary method.ic_weight=0.01,1,100 "$@"
}
sweep adam --set train.iterations=3000
sweep lm --set train.iterations=30 --set method.tableau=radau4 --set network.width=16 --set method.points=128

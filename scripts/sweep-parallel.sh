#!/bin/sh
# Does a sweep under GNU parallel with a process for each run, and then gathers the results.
#
#   scripts/sweep-parallel.sh --config FILE --vary KEY=A,B,C [other flags of pinn sweep]
#
#   PINN       the program (default: pinn)
#   CPUS       threads for each run (default: 1)
#   PARALLEL   GNU parallel's own options, such as "--jobs 8", or "--sshloginfile hosts --workdir ."
#              for machines that share the working directory
set -eu

pinn=${PINN:-pinn}
count=$("$pinn" sweep "$@" --count)

# By default parallel kills a run 350 ms after its first signal, but pinn saves at the end of an iteration.
# One signal is sent, since a later one would end pinn at once. A --termseq of the user's comes after, and wins.
export PARALLEL="--termseq TERM,60000,KILL,25 ${PARALLEL:-}"

# Braces in a value, as in a tableau of one's own, must not be taken for parallel's {}.
status=0
seq 0 $((count - 1)) |
	parallel --quote -I '<case>' "$pinn" sweep "$@" --threads "${CPUS:-1}" --case '<case>' || status=1

"$pinn" sweep "$@" --gather
exit $status

#!/bin/sh
# Submits a sweep as a Slurm array with a task for each run, and a job that then gathers the results.
#
#   scripts/sweep-slurm.sh --config FILE --vary KEY=A,B,C [other flags of pinn sweep]
#
# The working directory and pinn must be at the same paths on every node. sbatch reads its own
# settings from the environment, such as SBATCH_PARTITION, SBATCH_ACCOUNT and SBATCH_TIMELIMIT.
#   PINN   the program (default: pinn)
#   CPUS   cores for each run (default: 1)
#   LOGS   the folder for the jobs' output (default: slurm-logs)
# It prints the id of the array, and then that of the gathering job.
set -eu

pinn=${PINN:-pinn}
logs=${LOGS:-slurm-logs}
count=$("$pinn" sweep "$@" --count)
mkdir -p "$logs"

# A script on standard input takes its arguments as they are, where --wrap would split them again.
# exec lets Slurm's SIGTERM reach pinn, which saves the run for the next submission.
array=$(sbatch --parsable --job-name=pinn-sweep --array="0-$((count - 1))" --cpus-per-task="${CPUS:-1}" \
	--output="$logs/%A_%a.log" /dev/stdin "$pinn" sweep "$@" <<-'JOB'
	#!/bin/sh
	exec "$@" --case "$SLURM_ARRAY_TASK_ID" --threads "$SLURM_CPUS_PER_TASK"
JOB
)
array=${array%%;*}
echo "$array"

gather=$(sbatch --parsable --job-name=pinn-gather --dependency="afterany:$array" \
	--output="$logs/${array}_gather.log" /dev/stdin "$pinn" sweep "$@" <<-'JOB'
	#!/bin/sh
	exec "$@" --gather
JOB
)
echo "${gather%%;*}"

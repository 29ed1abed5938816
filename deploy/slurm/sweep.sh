#!/usr/bin/env bash
# Usage: sweep.sh [--deadline TIME] PARTITION FOLDER [OPTION...]
#
# Tests every GPU node of a Slurm partition with a job of its own, and merges the reports. A node
# that has not reported by the deadline [30m] is missing_host. FOLDER must be new or empty, and
# shared with the nodes. Each OPTION goes to `gpuvet test`. sbatch reads its own variables, such as
# SBATCH_ACCOUNT and SBATCH_RESERVATION. The exit code is that of `gpuvet report`.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
PATH=${here%/share/gpuvet/*}/bin:$PATH
# shellcheck source=deploy/lib/sweep.sh
source "$here/../lib/sweep.sh"

declare -A flags=([deadline]=30m)
declare -a operands
read_flags "$@"
((${#operands[@]} >= 2)) || refuse "name a partition and a folder"
deadline=$(seconds_in "${flags[deadline]}")
declare -r deadline partition=${operands[0]} folder=${operands[1]}
declare -ra options=("${operands[@]:2}")
declare -A unfinished=()

# The sum over a list such as gpu:a100:4(S:0-1),shard:a100:32.
gpus_in() {
  local rest=,$1
  local -i count=0
  local -r entry=',gpu:([^,(]*:)?([0-9]+)(.*)'
  while [[ $rest =~ $entry ]]; do
    count+=${BASH_REMATCH[2]} rest=${BASH_REMATCH[3]}
  done
  echo "$count"
}

# One job for each node: in a job across nodes, one bad node ends or stalls the rest.
submit() {
  local -r node=$1
  local -ri gpus=$2
  local -a command=(gpuvet test --quiet --output %h.json --host "$node") gres=()
  local id
  ((gpus == 0)) || gres=(--gres "gpu:$gpus")
  [[ ${options[*]} == *--device* ]] || command+=(--expect-gpus "$gpus")
  command+=("${options[@]}")
  # sbatch would read a % in the folder's name as a pattern, so the job opens its own log.
  local -r script="cd ${workplace@Q} && exec ${command[*]@Q} >${node@Q}.log 2>&1"
  id=$(SBATCH_TIMELIMIT=${SBATCH_TIMELIMIT:-$(((deadline + 59) / 60))} \
    sbatch --parsable --job-name gpuvet-sweep --partition "$partition" --nodelist "$node" \
    --exclusive --no-requeue "${gres[@]}" --output /dev/null <<<$'#!/bin/bash\n'"$script") ||
    return 0
  unfinished[${id%%;*}]=$node
}

all_finished() {
  local queued id
  queued=$(squeue --noheader --me --name gpuvet-sweep --format %i) || return 1
  for id in "${!unfinished[@]}"; do
    [[ $'\n'$queued$'\n' == *$'\n'$id$'\n'* ]] || unset "unfinished[$id]"
  done
  ((${#unfinished[@]} == 0))
}

cancel_the_rest() {
  ((${#unfinished[@]} == 0)) || scancel "${!unfinished[@]}" || true
  unfinished=()
}

none_ending() { [[ -z $(squeue --noheader --me --name gpuvet-sweep --states completing) ]]; }

check_test_options "${options[@]}"
nodes=$(sinfo --noheader --Node --partition "$partition" --format '%N %T %G' | sort -u) ||
  refuse "cannot list the nodes of '$partition'"
[[ ${options[*]} == *--device* ]] || nodes=$(grep '[ ,]gpu:' <<<"$nodes" || true)
[[ $nodes ]] || refuse "the partition '$partition' has no GPU nodes"
make_fresh_folder "$folder"
workplace=$(realpath -- "$folder")

trap cancel_the_rest EXIT
while read -r node state gres; do
  echo "$node" >>"$folder/hosts"
  if [[ $state =~ ^(down|drain|fail|inval) ]]; then
    echo "$node is $state, and gets no job" >&2
  else
    submit "$node" "$(gpus_in "$gres")"
  fi
done <<<"$nodes"
echo "waiting for ${#unfinished[@]} of $(wc -l <"$folder/hosts") nodes" >&2
wait_until "$deadline" all_finished
cancel_the_rest
# A job that is stopped still reports the errors that it has found.
wait_until 15 none_ending
give_verdict "$folder"

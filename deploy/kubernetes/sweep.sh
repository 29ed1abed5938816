#!/usr/bin/env bash
# Usage: sweep.sh --image IMAGE [--selector LABELS] [--namespace NAME] [--deadline TIME]
#                 FOLDER [OPTION...]
#
# Tests each node that has the labels [nvidia.com/gpu.present=true] with a Job of its own, saves the
# logs in FOLDER, which must be new or empty, and merges them. A node that has not reported by the
# deadline [30m] is missing_host. Each OPTION goes to `gpuvet test`. The exit code is that of
# `gpuvet report`.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
PATH=${here%/share/gpuvet/*}/bin:$PATH
# shellcheck source=deploy/lib/sweep.sh
source "$here/../lib/sweep.sh"

declare -A flags=([image]='' [selector]=nvidia.com/gpu.present=true [namespace]='' [deadline]=30m)
declare -a operands
read_flags "$@"
[[ ${flags[image]} ]] || refuse "--image is required"
((${#operands[@]} >= 1)) || refuse "name a folder"
deadline=$(seconds_in "${flags[deadline]}")
sweep=$(date +%s)-$RANDOM
declare -r deadline sweep folder=${operands[0]}
declare -ra options=("${operands[@]:1}")

kube() { kubectl ${flags[namespace]:+--namespace "${flags[namespace]}"} "$@"; }

# each KIND SELECTOR FIELDS: a line for each object.
each() { kube get "$1" --selector "$2" --output "jsonpath={range .items[*]}$3{'\n'}{end}"; }

# As a YAML string that Kubernetes takes literally: it would expand $(NAME) in an argument.
quoted() {
  local text=${1//\\/\\\\}
  text=${text//\"/\\\"} text=${text//$'\n'/\\n} text=${text//\$/\$\$}
  printf '"%s"' "$text"
}

# fill TEXT [NAME VALUE]...
fill() {
  local rest=$1 name
  local -A values=()
  while shift && (($#)); do values[$1]=$2 && shift; done
  while [[ $rest =~ @([A-Z]+)@ ]]; do
    name=${BASH_REMATCH[1]}
    printf '%s' "${rest%%"@$name@"*}" "${values[$name]-@$name@}"
    rest=${rest#*"@$name@"}
  done
  printf '%s\n---\n' "$rest"
}

# A Job takes the GPUs that its node offers, and expects all that it has, so a lost GPU is no pass.
jobs_for() {
  local -r nodes=$1 template=$(<"$here/sweep-job.yaml") image=$(quoted "${flags[image]}")
  local node offered installed option arguments=''
  for option in "${options[@]}"; do arguments+=", $(quoted "$option")"; done
  while IFS=, read -r node offered installed; do
    # Kubernetes deletes the log at the deadline, so gpuvet gives up a little sooner.
    fill "$template" NODE "$node" GPUS "${offered:-0}" EXPECTED "${installed:-1}" SWEEP "$sweep" \
      DEADLINE "$deadline" TIMEOUT "$((deadline - deadline / 10))s" KEEP "$((deadline + 3600))" \
      IMAGE "$image" OPTIONS "$arguments"
  done <<<"$nodes"
}

all_finished() {
  local ended
  ended=$(each jobs "gpuvet-sweep=$sweep" 'ended:{.status.succeeded}{.status.failed}') || return 1
  ! grep -qx ended: <<<"$ended"
}

save_logs() {
  local pod phase node
  each pods "gpuvet-sweep=$sweep" '{.metadata.name} {.status.phase} {.spec.nodeName}' |
    while read -r pod phase node; do
      [[ $phase == Succeeded || $phase == Failed ]] || continue
      kube logs "$pod" >"$folder/$node.json" || rm "$folder/$node.json"
    done
}

check_test_options "${options[@]}"
nodes=$(each nodes "${flags[selector]}" \
  '{.metadata.name},{.status.allocatable.nvidia\.com/gpu},{.status.capacity.nvidia\.com/gpu}') ||
  refuse "cannot list the nodes"
[[ $nodes ]] || refuse "no node has the labels ${flags[selector]}"
make_fresh_folder "$folder"
cut -d, -f1 <<<"$nodes" >"$folder/hosts"

trap 'kube delete jobs --selector "gpuvet-sweep=$sweep" --wait=false >/dev/null || true' EXIT
# A node whose Job is refused will be missing_host.
jobs_for "$nodes" | kube create --filename - >/dev/null || true
echo "waiting for $(wc -l <"$folder/hosts") nodes" >&2
wait_until "$deadline" all_finished
save_logs || true
give_verdict "$folder"

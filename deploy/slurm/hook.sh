# shellcheck shell=bash
# What the prolog and the epilog share: settings, the log, running gpuvet, and draining.

here=$(dirname "${BASH_SOURCE[0]}")
declare -r here
PATH=${here%/share/gpuvet/*}/bin:$PATH
# shellcheck source=deploy/lib/reasons.sh
source "$here/../lib/reasons.sh"
# shellcheck source=deploy/slurm/devices.sh
source "$here/devices.sh"

# hooks.conf describes these.
: "${GPUVET_MODE:=drain}" "${GPUVET_LOGS:=/var/log/gpuvet}" "${GPUVET_DEVICES:=}"
: "${GPUVET_TEST_OPTIONS:=}" "${GPUVET_SCRUB_OPTIONS:=}"

# The hook's name, and what scontrol says of the job: nothing, if the controller did not answer.
declare hook='' job=''
# Set by `vet`: why the GPUs cannot be trusted, and why gpuvet did not finish its work.
declare fault='' gap=''

log() {
  printf '%(%FT%T%z)T %s job %s %s: %s\n' -1 "$SLURMD_NODENAME" "$SLURM_JOB_ID" "$hook" "$1" >&2
}

read_settings() {
  local -r file=${GPUVET_HOOKS_CONF:-/etc/gpuvet/hooks.conf}
  local text='' trouble='' name
  if [[ -e $file ]]; then
    text=$(tr -d '\r' <"$file")
    text=${text#$'\xef\xbb\xbf'}
    set +u
    trouble=$(eval "$text" 2>&1 >/dev/null)
    eval "$text"
    set -u
  fi
  mkdir -p "$GPUVET_LOGS" && exec 2>>"$GPUVET_LOGS/hooks.log"

  GPUVET_MODE=${GPUVET_MODE,,}
  [[ $GPUVET_MODE =~ ^(drain|log)$ ]] || trouble="GPUVET_MODE is '$GPUVET_MODE', not drain or log"
  # What is exported is meant for gpuvet itself.
  for name in "${!GPUVET_@}"; do
    [[ $name =~ ^GPUVET_(MODE|LOGS|DEVICES|TEST_OPTIONS|SCRUB_OPTIONS)$ || ${!name@a} == *x* ]] ||
      trouble="there is no setting $name"
  done
  [[ $trouble ]] || return 0
  # The line that was misread may be the one that asks for log mode.
  log "nothing will be drained until $file is mended: ${trouble#*: line *: }"
  GPUVET_MODE=log
}

# A job's name and comment can hold lines of any form, but cannot take Slurm's own line away.
shares_its_gpus() {
  local line shared=false
  while read -r line; do
    [[ $line == JOB_GRES=* ]] || continue
    [[ $line =~ [=,](shard|mps): && ! $line =~ [=,]gpu: ]] || return 1
    shared=true
  done <<<"$job"
  $shared
}

# Ends the hook unless the job has GPUs of its own.
start_hook() {
  hook=$1
  [[ ${SLURM_JOB_GPUS:-} ]] || exit 0
  read_settings
  job=$(scontrol --details show job "$SLURM_JOB_ID") || job=''
  shares_its_gpus || return 0
  log "skipped: the job shares its GPU"
  exit 0
}

# vet COMMAND OPTIONS: runs gpuvet on the job's GPUs, and succeeds if they pass.
vet() {
  local -r command=$1
  local -a options
  local -i status=0
  local devices report
  read -rd '' -a options <<<"$2"
  if ! devices=$(job_devices); then
    fault="no_device: $devices"
    log "$fault"
    return 1
  fi
  if [[ ,$devices, == *",$instance,"* ]]; then
    gap="Slurm gave no UUID for a MIG instance of the job"
    log "skipped: $gap"
    devices=$(tr , '\n' <<<"$devices" | { grep -vx "$instance" || true; } | paste -sd ,)
    [[ $devices ]] || return 1
  fi

  # Slurm's list would hide GPUs from CUDA, by numbers that CUDA counts in another order.
  report=$(env -u CUDA_VISIBLE_DEVICES gpuvet "$command" --device "$devices" --json --quiet \
    "${options[@]}") || status=$?
  if ((status == 0)); then
    log "pass: $devices"
    [[ -z $gap ]]
    return
  fi

  fault=$(fault_in "$report")
  gap=$(first_reason "$report" '^inconclusive |^ (timeout|interrupted|unsupported)$' || echo "$gap")
  [[ $(reasons_in "$report") ]] || gap="gpuvet $command ended with status $status and no report"
  [[ $fault && $report == *'"injected": true'* ]] && fault+=' (drill)'
  log "${fault:-${gap:-$(first_reason "$report" .)}}"
  if [[ $report ]]; then
    printf '%s\n' "$report" >"$GPUVET_LOGS/$SLURMD_NODENAME-$SLURM_JOB_ID-$command.json"
  fi
  return 1
}

drain() {
  local -r existing=$'\n *Reason=([^\n]*)' drained=$'\n *State=[^ ]*DRAIN'
  local reason="gpuvet: $1" node
  if [[ $GPUVET_MODE != drain ]]; then
    log "would drain the node: $reason"
    return 0
  fi
  node=$(scontrol show node "$SLURMD_NODENAME") || return 1
  if [[ $node =~ $existing ]]; then
    reason=${BASH_REMATCH[1]% \[*@*\]}
    log "the node keeps its reason: $reason"
    # A node that waits for a reboot has a reason too, and still takes jobs.
    [[ ! $node =~ $drained ]] || return 0
  fi
  scontrol update NodeName="$SLURMD_NODENAME" State=DRAIN Reason="$reason" || return 1
  log "drained the node: $reason"
}

#!/usr/bin/env bash
# Usage: gate.sh [OPTION...]
#
# An init container's command: runs `gpuvet test` with the options, prints the report, and leaves the
# verdict as the termination message. Kubernetes restarts a failed init container until it passes,
# which an intermittent fault soon does, so a fault is kept in a volume and repeated from there.
set -uo pipefail
here=$(dirname "$(readlink -f "$0")")
PATH=${here%/share/gpuvet/*}/bin:$PATH
# shellcheck source=deploy/lib/reasons.sh
source "$here/../lib/reasons.sh"

declare -r state=${GPUVET_GATE_STATE:-/var/lib/gpuvet}
declare -r message=${GPUVET_GATE_MESSAGE:-/dev/termination-log}
declare -i status=0

saved_report() { cat "$state/report.json" 2>/dev/null; }

# The last try was stopped between saving its report and noting the fault.
if [[ ! -e $state/failed ]] && fault=$(fault_in "$(saved_report)"); then
  printf '1 %s\n' "$fault" >"$state/failed"
fi

if [[ -e $state/failed ]]; then
  read -rd '' status verdict <"$state/failed"
  # A file that was cut short must not read as a pass.
  ((status != 0)) || status=1
else
  rm -f "$state/report.json"
  verdict=$(gpuvet test --quiet --output "$state/report.json" "$@" 2>&1) || status=$?
  fault=$(fault_in "$(saved_report)")
  [[ $status == 3 && $fault ]] && verdict="INCONCLUSIVE $fault"
  [[ $status == 1 || $fault ]] && printf '%s\n' "$status $verdict" >"$state/failed"
fi

printf '%s\n' "$verdict" >"$message"
saved_report || printf '%s\n' "$verdict" >&2
exit "$status"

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

if [[ -e $state/failed ]]; then
  read -r status verdict <"$state/failed"
  # A file that was cut short must not read as a pass.
  ((status != 0)) || status=1
else
  rm -f "$state/report.json"
  verdict=$(gpuvet test --quiet --output "$state/report.json" "$@" 2>&1) || status=$?
  fault=$(fault_in "$(cat "$state/report.json" 2>/dev/null)")
  [[ $status == 3 && $fault ]] && verdict="INCONCLUSIVE $fault"
  [[ $status == 1 || $fault ]] && printf '%s\n' "$status $verdict" >"$state/failed"
fi

printf '%s\n' "$verdict" >"$message"
cat "$state/report.json" 2>/dev/null || printf '%s\n' "$verdict" >&2
exit "$status"

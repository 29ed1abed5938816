#!/usr/bin/env bash
# isolated.sh COMMAND...: runs a command as on a machine of its own, whose only network is loopback.
# The services that it starts can reach no real cluster, and their ports and mounts are private.
set -euo pipefail
if ((EUID != 0)); then
  echo "these tests make namespaces and device files, so they need root" >&2
  exit 1
fi
export GPUVET_ISOLATED=1 PYTHONDONTWRITEBYTECODE=1 PATH=$PATH:/usr/sbin
# With 127.0.0.1 alone, getaddrinfo takes the machine to have no IPv4.
exec unshare --net --uts --mount bash -ec \
  'ip link set lo up; ip address add 127.0.0.2/8 dev lo; hostname localhost; exec "$@"' - "$@"

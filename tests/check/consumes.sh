#!/usr/bin/env bash
# consumes.sh WAY CMAKE BUILD [OPTION...]: builds and runs a project that uses gpuvet::check.
set -euo pipefail
declare -r way=$1 cmake=$2 build=$3
shift 3
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $way == find_package ]]; then
  # Moved, since a package must not remember where it was installed.
  "$cmake" --install "$build" --prefix "$work/staged" --component check
  mv "$work/staged" "$work/prefix"
fi
"$cmake" -S "$here/consumer" -B "$work/build" "$@" -DWAY="$way" \
  -DGPUVET_SOURCE="${here%/tests/check}" -DCMAKE_PREFIX_PATH="$work/prefix"
"$cmake" --build "$work/build"
"$work/build/consumer"

# The user's own installation gains nothing.
"$cmake" --install "$work/build" --prefix "$work/theirs"
[[ ! -e $work/theirs ]]

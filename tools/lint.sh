#!/usr/bin/env bash
# Checks format and lint: of every file, or of the files given. Needs a configured build/release.
set -euo pipefail
cd "$(dirname "$0")/.."
declare -r build=build/release

declare -a files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files --cached --others --exclude-standard)

# Runs a command on each file whose name matches, several at a time.
each() {
  local -r pattern=$1
  shift
  printf '%s\n' "${files[@]}" | { grep -E "$pattern" || true; } | xargs -r -P "$(nproc)" -I {} "$@"
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

each '\.(cpp|hpp|cu|cuh)$' clang-format-22 --dry-run --Werror {}
each '\.sh$|^\.ci/run$' shellcheck --external-sources {}
each '\.cpp$' clang-tidy-22 --quiet -p "$build" {}

# clang does not know nvcc's flags, so CUDA sources get their own.
toolkit=$(dirname "$(cached CUDAToolkit_BIN_DIR)")
each '\.cu$' clang-tidy-22 --quiet {} -- -x cuda -std=c++20 --cuda-path="$toolkit" \
  --cuda-host-only --cuda-gpu-arch=sm_80 -nocudalib -Wno-unknown-cuda-version \
  -isystem "$toolkit/include/cccl" -Iinclude -Isrc -Itests -Ibench

#!/usr/bin/env bash
# compiles.sh COMPILER CUDA_INCLUDE...: what must compile as strict C++17, and what must not.
set -euo pipefail
declare -r compiler=$1
shift
if [[ ! -x $compiler ]]; then
  echo "skipped: $compiler"
  exit 77
fi
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $compiler == *nvcc ]]; then
  # The examples and the GPU tests cover nvcc with exceptions.
  "$compiler" -std=c++17 -I../../include -Werror=all-warnings -arch=compute_75 -x cu \
    -Xcompiler=-fno-exceptions --default-stream per-thread -include gpuvet/assert.cuh \
    -include gpuvet/constant.cuh -include gpuvet/scrub.cuh -c no_exceptions.cpp -o "$work/object.o"
  exit
fi

declare -a flags=(-std=c++17 -I../../include -fsyntax-only -Werror -Wall -Wextra -Wpedantic
  -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast -Wcast-qual)
for folder in "$@"; do flags+=(-isystem "$folder"); done

"$compiler" "${flags[@]}" -fexceptions no_exceptions.cpp
"$compiler" "${flags[@]}" -fno-exceptions -fno-rtti -include cuda.h no_exceptions.cpp

for header in check.hpp launch.hpp compat/jetson.hpp compat/memscrub.hpp; do
  "$compiler" "${flags[@]}" -x c++ - <<<"#include <gpuvet/$header>"$'\nint link, pause;'
done

# refused HEADER CODE MESSAGE
refused() {
  if "$compiler" "${flags[@]}" -include "gpuvet/$1" -x c++ - <<<"$2" 2>"$work/errors"; then
    echo "this compiled: $2"
    return 1
  fi
  grep -E "$3" "$work/errors"
}
refused check.hpp 'void f() { GPUVET_CHECK(0); }' 'not an int or a bool'
refused check.hpp 'void f() { GPUVET_CHECK_LOG(cudaFree(nullptr) == cudaSuccess); }' 'not an int or a bool'
refused check.hpp 'void f() { GPUVET_TRY(cudaFree(nullptr)); }' 'nodiscard'
refused check.hpp 'bool f() { GPUVET_CHECK_RETURN(cudaFree(nullptr)); return true; }' 'would return true'
refused check.hpp 'struct S { static bool f() { GPUVET_CHECK_RETURN(cudaFree(nullptr)); return true; } };' 'would return true'
refused launch.hpp 'void k(); void f() { GPUVET_LAUNCH(k, 1, 1); }' 'nodiscard'

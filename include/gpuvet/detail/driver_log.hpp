// The driver's own account of a failure, which CUDA 13 keeps for the whole process.
#pragma once

#include <gpuvet/detail/atomic.hpp>
#include <gpuvet/detail/text.hpp>

#include <cstddef>
#include <string_view>

namespace gpuvet::check_detail {

inline Atomic<unsigned> driver_log_read{0};

/// Copies the entries after `*position`, as cudaLogsDumpToMemory does, and says whether it could.
using DumpLog = bool (*)(unsigned* position, char* buffer, std::size_t* size);

/// The last few entries that no error has shown yet.
GPUVET_DETAIL_COLD Text take_driver_log(DumpLog dump) {
  constexpr std::size_t capacity = 25600;
  constexpr int most_lines = 4;
  char log[capacity];
  std::size_t size = capacity;
  unsigned position = driver_log_read.load();
  if (!dump(&position, log, &size)) return {};
  driver_log_read.store(position);

  while (size > 0 && (log[size - 1] == '\n' || log[size - 1] == '\0')) --size;
  std::size_t start = size;
  for (int lines = 0; start > 0; --start) {
    if (log[start - 1] == '\n' && ++lines == most_lines) break;
  }
  return std::string_view(log + start, size - start);
}

}  // namespace gpuvet::check_detail

#pragma once

#include <string>

namespace gpuvet {

struct FaultCount {
  unsigned detected = 0;
  unsigned total = 0;

  bool operator==(const FaultCount&) const = default;
};

/// How many kinds of fault some tests are certain to find: see docs/coverage.md.
struct Proven {
  /// Of one cell or of two.
  FaultCount static_faults;
  FaultCount single_cell_faults;
  FaultCount address_faults;
  /// The memory does not empty its caches between steps, so the proof holds only where they miss.
  bool assumes_cache_misses = false;

  bool operator==(const Proven&) const = default;
};

/// "12 of 12 one-cell faults, 20 of 84 static faults, 6 of 8 address faults"
std::string proven_text(const Proven& proven);

}  // namespace gpuvet

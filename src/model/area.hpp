// The memories that a GPU has beside the one that can be claimed.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "model/units.hpp"

namespace gpuvet {

enum class Area { kShared, kRegisters, kConstant, kL2, kLocal };

/// In the order of `Area`. What tests, scrubs or drills an area goes by the same name.
inline constexpr std::array<std::string_view, 5> kAreaNames{
    "shared-memory", "registers", "constant-memory", "l2-cache", "local-memory"};

constexpr std::string_view name_of(Area area) {
  return kAreaNames.at(static_cast<std::size_t>(area));
}

inline bool is_area(std::string_view name) { return std::ranges::count(kAreaNames, name) > 0; }

/// Whether a run of these tests leaves the claimed memory alone.
inline bool are_all_areas(std::span<const std::string> tests) {
  return std::ranges::all_of(tests, is_area);
}

/// How much of an area a test has reached.
struct Reach {
  Bytes covered_bytes = 0;
  Bytes total_bytes = 0;
  unsigned sms_visited = 0;
  unsigned sms_total = 0;
};

}  // namespace gpuvet

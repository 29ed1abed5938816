#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/area.hpp"
#include "plan/step.hpp"

namespace gpuvet {

/// Everything that a plan may depend on.
struct PlanInput {
  Bytes size = 0;
  std::uint64_t seed = 0;
  /// Replaces the random word, in the tests that draw one.
  std::optional<std::uint64_t> pattern;
  std::uint64_t iterations = 1;
  Seconds pause{};
};

/// Each suite holds those before it.
enum class Suite { kQuick, kStandard, kFull };

struct SuiteInfo {
  Suite suite;
  std::string_view name;
  std::string_view summary;
  std::uint64_t iterations;
  Seconds pause;
};

struct TestInfo {
  std::string_view name;
  /// Its number in cuda_memtest.
  std::optional<unsigned> classic;
  /// The smallest suite that holds it.
  Suite suite;
  std::string_view summary;
  /// Null for a test on the chip.
  Steps (*plan)(const PlanInput&);
  /// False if a wrong word may have been copied from the place that is at fault.
  bool locates_errors = true;
  /// What it tests in place of the claimed memory. Only a GPU has these.
  std::optional<Area> area;
};

/// A plan grows with its iterations; this many take 200 MiB.
inline constexpr std::uint64_t kMaxIterations = 1'000'000;

std::span<const SuiteInfo> all_suites();

/// In the order in which they run.
std::span<const TestInfo> all_tests();
std::vector<const TestInfo*> tests_of(Suite suite);

/// Throws std::out_of_range if there is none by that exact name.
const TestInfo& test_named(std::string_view name);

}  // namespace gpuvet

#pragma once

#include <ctime>

#include "report/report.hpp"

namespace gpuvet {

/// What merging needs of a `TestResult`, in a fortieth of the space.
struct TestOutline {
  std::string name;
  Verdict verdict = Verdict::kInconclusive;
  std::uint64_t errors = 0;
  Bytes bytes_moved = 0;
  double bytes_per_second = 0;
};

/// A report that was read back, kept so that tens of thousands fit in memory.
struct SavedReport {
  /// Its devices have no tests and no error map.
  Report outline;
  /// For each of those devices.
  std::vector<std::vector<TestOutline>> tests;
  std::time_t started = 0;
  /// All of it, on one line.
  std::string json;

  /// Throws std::invalid_argument unless `report.started` is a time.
  static SavedReport of(Report report);
  Report whole() const;
};

/// A fault is planted in the first device only, so a failure of another is real.
inline bool is_drill(const Report& report, const DeviceReport& device) {
  return report.injected && (&device == report.devices.data() || device.verdict != Verdict::kFail);
}

/// One device's part of a saved report.
struct Run {
  const SavedReport* saved = nullptr;
  std::size_t place = 0;

  const Report& report() const { return saved->outline; }
  const DeviceReport& result() const { return report().devices[place]; }
  const std::vector<TestOutline>& tests() const { return saved->tests[place]; }

  bool is_drill() const { return gpuvet::is_drill(report(), result()); }
  bool is_real_test() const { return report().command == "test" && !is_drill(); }
};

}  // namespace gpuvet

#include "report/saved_report.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "model/text.hpp"
#include "report/json_members.hpp"

namespace gpuvet {

bool is_trouble(const Reason& reason) {
  using enum Code;
  const Code code = reason.code;
  return code == kHung || code == kCrashed || code == kNoDevice || code == kCudaError ||
         code == kSelfCheck;
}

bool is_drill(const Report& report, const DeviceReport& device) {
  if (!report.injected) return false;
  if (&device != report.devices.data()) {
    return device.verdict != Verdict::kFail && std::ranges::none_of(device.reasons, is_trouble);
  }
  return std::ranges::none_of(device.reasons, [](const Reason& reason) {
    return reason.code >= Code::kEccUncorrected && reason.code <= Code::kXid;
  });
}

SavedReport SavedReport::of(Report report) {
  const auto moment = parse_moment(report.started);
  if (!moment) throw std::invalid_argument("started: it is not a time like 2026-12-25T09:30:00Z");

  report.started = fmt::format("{:%FT%TZ}", fmt::gmtime(*moment));
  SavedReport saved{.started = *moment, .json = dump(report, -1)};
  for (DeviceReport& device : report.devices) {
    std::vector<TestOutline>& outlines = saved.tests.emplace_back();
    outlines.reserve(device.tests.size());
    for (const TestResult& test : std::exchange(device.tests, {})) {
      outlines.push_back({test.name, test.verdict, test.tally.errors, test.done.bytes_moved,
                          test.bytes_per_second()});
    }
    device.error_map.reset();
  }
  saved.outline = std::move(report);
  return saved;
}

Report SavedReport::whole() const {
  std::istringstream text(json);
  return parse_next(text).get<Report>();
}

}  // namespace gpuvet

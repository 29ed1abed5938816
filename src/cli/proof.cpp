#include "cli/proof.hpp"

#include <algorithm>

#include "coverage/plan_proof.hpp"

namespace gpuvet {

std::optional<Proven> proven_by(const DeviceReport& report, const TestRequest& request) {
  if (report.tested_bytes.value_or(0) == 0) return std::nullopt;
  const PlanInput input{.size = *report.tested_bytes,
                        .pattern = request.pattern,
                        .iterations = request.iterations,
                        .pause = request.pause};

  std::optional<coverage::CaseSet> detected;
  for (const std::string& name : request.tests) {
    const auto test = std::ranges::find(report.tests, name, &TestResult::name);
    if (test == report.tests.end() || !test->is_complete()) continue;
    if (!detected) detected.emplace();
    if (!detected->all()) *detected |= coverage::prove(test_named(name), input);
  }
  if (!detected) return std::nullopt;

  Proven proven = coverage::summarise(*detected);
  // Nothing empties the CPU's caches, which stand before system RAM.
  proven.assumes_cache_misses = report.device.kind == DeviceKind::kHost || request.claim.mapped;
  return proven;
}

}  // namespace gpuvet

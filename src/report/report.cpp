#include "report/report.hpp"

#include "model/names.hpp"

namespace gpuvet {
namespace {

constexpr auto kDiagnosisNames =
    std::to_array<std::string_view>({"cell", "lane", "address", "transient", "region", "unknown"});

}  // namespace

Verdict verdict_of(const Report& report) {
  Verdict worst = report.devices.empty() ? Verdict::kInconclusive : Verdict::kPass;
  for (const DeviceReport& device : report.devices) worst = std::max(worst, device.verdict);
  return std::max(worst, verdict_of(report.reasons));
}

std::string_view name_of(Diagnosis::Kind kind) {
  return kDiagnosisNames.at(static_cast<std::size_t>(kind));
}

std::optional<Diagnosis::Kind> diagnosis_named(std::string_view name) {
  return enumerator_named<Diagnosis::Kind>(kDiagnosisNames, name);
}

}  // namespace gpuvet

#include "report/json.hpp"

#include <fmt/format.h>

#include "model/json.hpp"

namespace gpuvet {

GPUVET_DEFINE_JSON(ErrorMap, region_bytes, regions, bits)
GPUVET_DEFINE_JSON(Health, before, after, hottest_gpu_celsius, hottest_memory_celsius,
                   throttle_reasons, xids)

void to_json(Json& json, const Diagnosis& diagnosis) {
  json = {{"kind", name_of(diagnosis.kind)}, {"message", diagnosis.message}};
}

void to_json(Json& json, const TestResult& test) {
  json = {{"name", test.name},
          {"verdict", test.verdict},
          {"seconds", test.time},
          {"paused_seconds", test.done.paused},
          {"passes", test.passes},
          {"bytes_moved", test.done.bytes_moved},
          {"bytes_compared", test.done.bytes_compared},
          {"errors", test.tally.errors},
          {"samples", test.tally.samples}};
}

void to_json(Json& json, const DeviceReport& report) {
  json = report.device;
  json.erase("obstacle");  // It stands among the reasons.
  json.update({{"tested_bytes", report.tested_bytes},
               {"bytes_per_second", report.bytes_per_second},
               {"peak_bytes_per_second", report.peak_bytes_per_second},
               {"verdict", report.verdict},
               {"reasons", report.reasons},
               {"warnings", report.warnings},
               {"notes", report.notes},
               {"action", report.action},
               {"reproduce", report.reproduce},
               {"tests", report.tests},
               {"proven", report.proven},
               {"diagnosis", report.diagnosis},
               {"error_map", report.error_map},
               {"health", report.health}});
}

void to_json(Json& json, const Report& report) {
  json = {{"format", kReportFormat},
          {"command", report.command},
          {"version", report.version},
          {"host", report.host},
          {"started", report.started},
          {"seconds", report.time},
          {"seed", report.seed ? Json(fmt::format("{:#x}", *report.seed)) : Json()},
          {"injected", report.injected},
          {"verdict", verdict_of(report)},
          {"reasons", report.reasons},
          {"notes", report.notes},
          {"devices", report.devices}};
}

std::string to_json_text(const Report& report) { return dump(report, 2) + '\n'; }

std::string to_json_text(const std::vector<Device>& devices,
                         const std::optional<Reason>& obstacle) {
  const Json json = {
      {"format", kReportFormat}, {"command", "list"}, {"devices", devices}, {"obstacle", obstacle}};
  return dump(json, 2) + '\n';
}

}  // namespace gpuvet

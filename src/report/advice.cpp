#include "report/advice.hpp"

#include <algorithm>

#include "report/onchip_diagnosis.hpp"

namespace gpuvet {
namespace {

constexpr const char* kBeforeCommand = " To repeat this run: ";

bool has(const std::vector<Reason>& reasons, Code code) {
  return std::ranges::find(reasons, code, &Reason::code) != reasons.end();
}

std::string_view advice_for_miscompare(const DeviceReport& report) {
  if (has(report.warnings, Code::kHot)) {
    return "Cool the card or lower its memory clock, and retest; replace it if it still fails.";
  }
  switch (report.diagnosis->kind) {
    case Diagnosis::Kind::kTransient:
      return "Retest with --duration 10m; if errors return, lower the memory clock or replace the "
             "hardware.";
    case Diagnosis::Kind::kLane:
      return "Undo any overclock, check the cooling, and retest; replace the hardware if it still "
             "fails.";
    case Diagnosis::Kind::kUnknown: return advice_for(Code::kMiscompare);
    default: return "Take it out of service and replace the hardware; attach this report.";
  }
}

std::string advice_on(Code code, const DeviceReport& report) {
  if (code == Code::kLowCoverage && std::ranges::any_of(report.tests, &TestResult::missed_an_sm)) {
    return "Run it again when no other process has kernels on the GPU.";
  }
  if (code == Code::kUnsupported && !report.health && report.device.kind == DeviceKind::kHost) {
    return "Name a GPU: only those have health readings.";
  }
  if (code != Code::kMiscompare) return std::string(advice_for(code));
  const auto on_chip = failed_on_chip(report);
  if (on_chip.empty() || report.error_map) return std::string(advice_for_miscompare(report));
  return "Suspect " + place_on_chip(*on_chip.front()) +
         ": undo any core overclock or undervolt, check the cooling, reset the GPU and retest; "
         "replace the card if it fails again.";
}

}  // namespace

std::string_view advice_for(Code code) {
  switch (code) {
    case Code::kMiscompare:
      return "Take it out of service and retest with --suite standard; replace it if it fails "
             "again.";
    case Code::kEccUncorrected:
    case Code::kXid:
      return "Save the output of nvidia-bug-report.sh, reset the GPU, and retest; replace it if it "
             "fails again.";
    case Code::kRemapFailed:
    case Code::kSramThreshold:
      return "Save the output of nvidia-bug-report.sh and replace the card: it qualifies for a "
             "return.";
    case Code::kRemapPending:
    case Code::kResetRequired:
      return "Save the output of nvidia-bug-report.sh, reset the GPU or reboot, and retest.";
    case Code::kResidue:
      return "Run gpuvet scrub between users, and report it to the driver's vendor.";
    case Code::kNoDevice:
      return "Check the driver and the GPU with nvidia-smi and gpuvet list; --device host tests "
             "system RAM.";
    case Code::kUnsupported:
      return "Update the NVIDIA driver, or build gpuvet with a CUDA toolkit that supports this "
             "card and driver.";
    case Code::kBusy:
      return "Retest when the GPU is idle, raise --wait, or test beside the others with --memory.";
    case Code::kLowCoverage:
      return "Free more memory, or ask for less with --memory or --min-coverage.";
    case Code::kTimeout: return "Raise --timeout, or run fewer tests.";
    case Code::kHung:
    case Code::kCrashed:
    case Code::kCudaError:
    case Code::kSelfCheck:
      return "Retest; if it happens again, save the output of nvidia-bug-report.sh and reset the "
             "GPU.";
    case Code::kInterrupted: return "Run it again, to its end.";
    case Code::kOutputFailed:
      return "Make room for the output, or send it elsewhere, and run again.";
    case Code::kMissingHost: return "Find out why the host gave no report, and test it.";
    case Code::kUnreadable: return "Test that host again, or remove the file.";
    case Code::kEccCorrected:
      return "Keep it in service, and retest with --suite standard; replace it if the count keeps "
             "rising.";
    case Code::kSlowMemory: return "Check the cooling and the clocks, and retest on an idle GPU.";
    case Code::kHot: return "Improve the cooling, or lower the clocks or the power limit.";
    case Code::kNoHealth: return "Run gpuvet where it can use NVML, as nvidia-smi does.";
  }
  return {};
}

std::optional<std::string> advise(const DeviceReport& report, bool drill) {
  const std::vector<Reason>& concerns = report.reasons.empty() ? report.warnings : report.reasons;
  if (concerns.empty()) return std::nullopt;
  std::string action = advice_on(concerns.front().code, report);
  if (drill) action = "This was a drill. For a real fault: " + action;
  if (report.reproduce) action += kBeforeCommand + *report.reproduce;
  return action;
}

std::string without_command(const std::string& action) {
  return action.substr(0, action.find(kBeforeCommand));
}

std::optional<Concern> first_concern(const Report& report) {
  const Verdict verdict = verdict_of(report);
  for (const DeviceReport& device : report.devices) {
    if (device.verdict != verdict || device.reasons.empty()) continue;
    const Reason& reason = device.reasons.front();
    return Concern{{reason.code, label(device.device) + ": " + reason.message},
                   without_command(device.action.value_or(""))};
  }
  if (report.reasons.empty()) return std::nullopt;
  const Reason& reason = report.reasons.front();
  return Concern{reason, std::string(advice_for(reason.code))};
}

}  // namespace gpuvet

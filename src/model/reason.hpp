#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpuvet {

/// Each outranks those before it.
enum class Verdict { kPass, kInconclusive, kFail };

enum class Code {
  kMiscompare,
  kEccUncorrected,
  kRemapFailed,
  kRemapPending,
  kSramThreshold,
  kResetRequired,
  kXid,
  kResidue,

  kNoDevice,
  kUnsupported,
  kBusy,
  kLowCoverage,
  kTimeout,
  kHung,
  kCrashed,
  kInterrupted,
  kCudaError,
  kSelfCheck,
  kOutputFailed,
  kMissingHost,
  kUnreadable,

  kEccCorrected,
  kSlowMemory,
  kHot,
  kNoHealth,
};

/// Why something did not pass, or a warning.
struct Reason {
  Code code = Code::kCrashed;
  std::string message;

  bool operator==(const Reason&) const = default;
};

/// Ends a worker's job, for a reason that goes into the report.
class Abandon : public std::runtime_error {
 public:
  Abandon(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Reason reason() const { return {code_, what()}; }

 private:
  Code code_;
};

std::string_view name_of(Verdict verdict);
std::string_view name_of(Code code);
std::optional<Verdict> verdict_named(std::string_view name);
std::optional<Code> code_named(std::string_view name);

/// A warning's code stands among reasons only under `--strict`, where it fails.
Verdict verdict_of(Code code);
Verdict verdict_of(std::span<const Reason> reasons);

int exit_code(Verdict verdict);

}  // namespace gpuvet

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
  /// The cudaError_t behind it, if there is one.
  std::optional<int> cuda_status;

  bool operator==(const Reason&) const = default;
};

/// Ends a worker's job, for a reason that goes into the report.
class Abandon : public std::runtime_error {
 public:
  Abandon(Code code, const std::string& message, std::optional<int> cuda_status = {})
      : std::runtime_error(message), code_(code), cuda_status_(cuda_status) {}
  Reason reason() const { return {code_, what(), cuda_status_}; }

 private:
  Code code_;
  std::optional<int> cuda_status_;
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

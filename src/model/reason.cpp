#include "model/reason.hpp"

#include <array>

#include "model/names.hpp"

namespace gpuvet {
namespace {

constexpr auto kVerdictNames = std::to_array<std::string_view>({"pass", "inconclusive", "fail"});

constexpr auto kCodeNames = std::to_array<std::string_view>({"miscompare",
                                                             "ecc_uncorrected",
                                                             "remap_failed",
                                                             "remap_pending",
                                                             "sram_threshold",
                                                             "reset_required",
                                                             "xid",
                                                             "residue",
                                                             "no_device",
                                                             "unsupported",
                                                             "busy",
                                                             "low_coverage",
                                                             "timeout",
                                                             "hung",
                                                             "crashed",
                                                             "interrupted",
                                                             "cuda_error",
                                                             "self_check",
                                                             "output_failed",
                                                             "missing_host",
                                                             "unreadable",
                                                             "ecc_corrected",
                                                             "slow_memory",
                                                             "hot",
                                                             "no_health"});
static_assert(kCodeNames.size() == static_cast<std::size_t>(Code::kNoHealth) + 1);

}  // namespace

std::string_view name_of(Verdict verdict) {
  return kVerdictNames.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Code code) { return kCodeNames.at(static_cast<std::size_t>(code)); }

std::optional<Verdict> verdict_named(std::string_view name) {
  return enumerator_named<Verdict>(kVerdictNames, name);
}

std::optional<Code> code_named(std::string_view name) {
  return enumerator_named<Code>(kCodeNames, name);
}

Verdict verdict_of(Code code) {
  const bool could_not_tell = code >= Code::kNoDevice && code <= Code::kUnreadable;
  return could_not_tell ? Verdict::kInconclusive : Verdict::kFail;
}

Verdict verdict_of(std::span<const Reason> reasons) {
  Verdict worst = Verdict::kPass;
  for (const Reason& reason : reasons) worst = std::max(worst, verdict_of(reason.code));
  return worst;
}

int exit_code(Verdict verdict) {
  if (verdict == Verdict::kPass) return 0;
  return verdict == Verdict::kFail ? 1 : 3;
}

}  // namespace gpuvet

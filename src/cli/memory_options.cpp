#include "cli/memory_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "cli/values.hpp"
#include "model/hygiene.hpp"

namespace gpuvet {
namespace {

/// Exact, unlike `size_text`.
std::string amount_text(const Amount& amount) {
  if (const auto* share = std::get_if<Share>(&amount))
    return fmt::format("{:.12g}%", 100 * share->fraction);
  const Bytes size = std::get<Bytes>(amount);
  return size % kMiB == 0 && size > 0 ? fmt::format("{}MiB", size / kMiB)
                                      : fmt::format("{}B", size);
}

std::string fault_text(const Fault& fault) {
  const std::string_view kind = kFaultNames.at(static_cast<std::size_t>(fault.kind));
  switch (fault.kind) {
    case Fault::Kind::kHang:
    case Fault::Kind::kCrash: return std::string(kind);
    case Fault::Kind::kLane: return fmt::format("{}@{}", kind, fault.bit);
    case Fault::Kind::kAlias: return fmt::format("{}@{}", kind, amount_text(fault.position));
    default: return fmt::format("{}@{}:{}", kind, amount_text(fault.position), fault.bit);
  }
}

}  // namespace

Flags claim_flags(ClaimRequest& request) {
  return {
      value_flag("--memory", "SIZE",
                 "a size, or a percentage of what is free [GPU: all; host: 1GiB]", request.memory,
                 parse_memory),
      value_flag("--min-coverage", "N%", "without --memory, the least of a GPU that counts [90%]",
                 request.min_coverage, parse_share),
      value_flag("--wait", "TIME", "how long a busy GPU may take to empty [5s]", request.wait,
                 parse_time),
  };
}

Flag inject_flag(std::optional<Fault>& fault, const std::string& more_help) {
  return value_flag("--inject", "FAULT",
                    "a drill on the first device: stuck0@POS[:BIT], stuck1@POS[:BIT], "
                    "flip@POS[:BIT], alias@POS, lane@N, hang or crash" +
                        more_help,
                    fault, [&fault](std::string_view text) {
                      if (fault) throw UsageError("a run takes one fault");
                      return parse_fault(text);
                    });
}

void check_drill(const std::optional<Fault>& fault, const ClaimRequest& request) {
  if (!fault || fault->area || !request.memory) return;
  const auto* offset = std::get_if<Bytes>(&fault->position);
  const auto* size = std::get_if<Bytes>(&*request.memory);
  if (offset != nullptr && size != nullptr && *offset >= round_down(*size, kSectorBytes)) {
    throw UsageError(fmt::format("--inject: {} is outside the {} of --memory", amount_text(*offset),
                                 amount_text(*size)));
  }
}

void check_drill(const std::optional<Fault>& fault, const Device& device,
                 const std::vector<std::string>& tests) {
  if (!fault) return;
  const std::string_view place = fault->area ? name_of(*fault->area) : kDeviceMemory;
  if (fault->area ? std::ranges::count(tests, place) > 0 : !are_all_areas(tests)) return;
  throw UsageError(fmt::format("--inject: this run does not visit {} on {}", place, label(device)));
}

std::string arguments_for(const ClaimRequest& request, const std::optional<Fault>& fault) {
  std::string text;
  if (request.memory) text += " --memory " + amount_text(*request.memory);
  if (request.min_coverage) text += " --min-coverage " + amount_text(*request.min_coverage);
  if (request.mapped) text += " --mapped-memory";
  if (fault)
    text += " --inject " + (fault->area ? fmt::format("{}:", name_of(*fault->area)) : "") +
            fault_text(*fault);
  return text;
}

std::uint64_t fresh_seed() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

}  // namespace gpuvet

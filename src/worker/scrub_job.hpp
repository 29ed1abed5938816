#pragma once

#include "worker/jobs.hpp"

namespace gpuvet {

struct ScrubRequest {
  ClaimRequest claim;
  /// What every 64 bits get.
  std::uint64_t pattern = 0;
  /// For the self-checks.
  std::uint64_t seed = 0;
  std::optional<Fault> inject;
};

/// The names that the job reports for such a device, in order.
std::vector<std::string> scrub_stages(DeviceKind kind);

Job scrub_job(const Target& target, const ScrubRequest& request);

}  // namespace gpuvet

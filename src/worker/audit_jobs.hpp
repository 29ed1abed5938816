#pragma once

#include "worker/jobs.hpp"

namespace gpuvet {

struct AuditRequest {
  ClaimRequest claim;
  std::uint64_t marker = 0;
  /// The second process leaves the marker itself, as a driver that cleared nothing would have.
  bool inject_residue = false;
};

/// The names that the jobs report, in order.
std::vector<std::string> audit_stages();

/// The job that plants the marker, and the one that looks for it.
std::vector<Job> audit_jobs(const Target& target, const AuditRequest& request);

}  // namespace gpuvet

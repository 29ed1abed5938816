// The jobs that commands give to the supervisor. Making one does nothing; it runs in a worker.
#pragma once

#include "model/job.hpp"
#include "model/request.hpp"
#include "worker/gpu.hpp"
#include "worker/host.hpp"

namespace gpuvet {

/// A device, and what its worker must know of the others.
struct Target {
  Device device;
  HostShare host_share;
};

/// Emits `Discovered`: first what NVML knows, in case CUDA never answers, then the whole.
/// `numbers_choose` says that GPUs will be picked by their CUDA index.
Job discovery_job(bool numbers_choose);

/// Reads a GPU's health until it is asked to stop. Empty for a device that has none.
Job health_job(const Device& device);

Job test_job(const Target& target, const TestRequest& request);

/// For jobs to call: claims the target's memory, and calls `use` with it untouched.
void with_memory(const Target& target, const ClaimRequest& request, const Link& link,
                 const UseMemory& use);

/// The same, but it first checks that errors can be seen, and drills the memory if `inject` says
/// so.
void with_checked_memory(const Target& target, const ClaimRequest& request, std::uint64_t seed,
                         const std::optional<Fault>& inject, const Link& link,
                         const UseMemory& use);

}  // namespace gpuvet

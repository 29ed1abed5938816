// What workers need of CUDA. A build without it has another source file for these.
#pragma once

#include "memory/memory.hpp"
#include "model/job.hpp"
#include "model/request.hpp"
#include "onchip/chip.hpp"
#include "worker/host.hpp"

namespace gpuvet {

/// What a job does with the memory that was claimed for it. The host has no chip.
using UseMemory = std::function<void(Memory&, onchip::Chip*)>;

/// The GPUs that CUDA lists, or why it lists none.
Discovered ask_cuda();

/// Waits for the GPU to be free, claims its memory, emits `Claimed` and calls `use`.
/// Throws `Abandon` if it cannot, or if CUDA fails in `use`. Once in a process.
/// Mapped memory comes out of `share`.
void with_gpu_memory(const Device& gpu, const HostShare& share, const ClaimRequest& request,
                     const Link& link, const UseMemory& use);

}  // namespace gpuvet

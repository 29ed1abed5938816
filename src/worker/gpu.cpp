#include "worker/gpu.hpp"

#include "memory/cuda/cuda_memory.hpp"
#include "memory/cuda/runtime.hpp"
#include "memory/host/machine.hpp"
#include "model/text.hpp"
#include "onchip/cuda_chip.hpp"
#include "worker/busy.hpp"
#include "worker/host.hpp"

namespace gpuvet {
namespace {

/// What an idle GPU may show as used, before and after we have a context on it.
constexpr Bytes kIdleUse = 64 * kMiB;
constexpr Bytes kContextUse = kGiB;

/// By how much the driver may fail to hand out what it calls free.
constexpr Bytes kAllocationSlack = 32 * kMiB;

/// What is free on the open device. Memory that is also the system's leaves the host a reserve.
Bytes free_for_us(const cuda::Traits& traits) {
  if (!traits.shares_system_ram) return cuda::free_bytes();
  return kMostOfRam.of(host::read_ram().available);
}

struct Opened {
  Bytes total_bytes;
  Share floor;
};

/// A GPU in exclusive mode, or a full one, refuses a context until its job has left.
Bytes open_when_admitted(Seconds patience, const Emit& emit) {
  const auto start = Clock::now();
  Bytes total = 0;
  const auto refusal = [&]() -> std::optional<std::string> {
    try {
      cuda::guard([&] { total = cuda::open_device(); });
      return std::nullopt;
    } catch (const Abandon& abandon) {
      if (abandon.reason().code != Code::kBusy || Clock::now() - start >= patience) throw;
      return abandon.what();
    }
  };
  wait_until_free(refusal, Seconds::max(), emit);  // The last refusal keeps CUDA's status.
  return total;
}

/// Others are counted before we have a context, since ours could not be told from theirs.
Opened open_when_free(const std::string& uuid, const cuda::Traits& traits, bool drives_display,
                      const ClaimRequest& request, const Emit& emit) {
  const Share floor = coverage_floor(request, drives_display || traits.shares_system_ram);
  if (!request.needs_idle_gpu()) return {open_when_admitted(request.wait, emit), floor};

  const auto start = Clock::now();
  wait_until_free([&] { return why_busy(health::read_occupancy(uuid), floor, kIdleUse); },
                  request.wait, emit);
  const Bytes total = open_when_admitted(request.wait - (Clock::now() - start), emit);
  // Without NVML, this is the only sign of others.
  const auto by_cuda = [&] {
    const Bytes used = total - std::min(total, free_for_us(traits));
    return why_busy({.total_bytes = total, .used_bytes = used}, floor, kContextUse);
  };
  wait_until_free(by_cuda, request.wait - (Clock::now() - start), emit);
  return {total, floor};
}

Bytes size_of(const std::vector<cuda::Allocation>& allocations) {
  Bytes size = 0;
  for (const cuda::Allocation& allocation : allocations) size += allocation.size;
  return size;
}

std::vector<cuda::Allocation> claim_asked(const ClaimRequest& request, Bytes free) {
  if (request.chip_only) return claim_asked({.memory = kMiB}, free);  // For the self-check.
  Bytes wanted = round_down(bytes_of(request.memory.value_or(free), free), kSectorBytes);
  if (request.best_effort) wanted = std::min(wanted, round_down(free, kSectorBytes));
  std::vector<cuda::Allocation> allocations;
  if (wanted <= free) allocations = cuda::claim(wanted);

  const Bytes claimed = size_of(allocations);
  const bool binding = request.memory && !request.best_effort;
  const bool exact = binding && std::holds_alternative<Bytes>(*request.memory);
  if (claimed == 0 && !request.memory) {
    throw Abandon(Code::kLowCoverage, "too little of the GPU is free to test any of it");
  }
  if (claimed == 0 || (binding && claimed + (exact ? 0 : kAllocationSlack) < wanted)) {
    throw Abandon(Code::kLowCoverage, size_text(wanted) + " of the GPU was asked for, and only " +
                                          size_text(wanted > free ? free : claimed) +
                                          " can be had");
  }
  return allocations;
}

std::vector<cuda::Allocation> claim_mapped(const ClaimRequest& request, const HostShare& share,
                                           const Emit& emit) {
  const Bytes wanted = share.size_for(request);
  auto allocations = cuda::claim_mapped(wanted, [&] { emit(Alive{}); });
  const Bytes claimed = size_of(allocations);
  if (claimed == 0 || (claimed < wanted && !request.best_effort)) {
    throw Abandon(Code::kLowCoverage, size_text(wanted) + " of RAM was asked for, and only " +
                                          size_text(claimed) + " could be pinned");
  }
  emit(Note{"this tests system RAM and the GPU's link to it, not the GPU's own memory"});
  return allocations;
}

}  // namespace

Discovered ask_cuda() {
  Discovered found;
  try {
    cuda::guard([&] { found.gpus = cuda::list_devices(); });
  } catch (const Abandon& abandon) {
    found.obstacle = abandon.reason();
  }
  return found;
}

void with_gpu_memory(const Device& gpu, const HostShare& share, const ClaimRequest& request,
                     const Link& link, const UseMemory& use) {
  const std::string& uuid = gpu.uuid.value();
  cuda::restrict_to(uuid);
  cuda::guard([&] {
    const cuda::Traits traits = cuda::read_traits();
    const health::Occupancy before = health::read_occupancy(uuid);
    const auto [total, floor] = open_when_free(
        uuid, traits, before.drives_display || traits.drives_display, request, link.emit);

    auto workspace = cuda::Workspace::make();
    onchip::CudaChip chip(workspace);
    cuda::CudaMemory memory(std::move(workspace), request.mapped
                                                      ? claim_mapped(request, share, link.emit)
                                                      : claim_asked(request, free_for_us(traits)));

    Claimed claimed{.tested_bytes = request.chip_only ? 0 : memory.size(),
                    .total_bytes = request.mapped ? share.total_bytes : total,
                    .ecc_enabled = traits.ecc_enabled,
                    .shared = !request.needs_idle_gpu() && before.compute_processes > 0U};
    // A MIG instance, or a chip on the system's bus, has only some of the pin rate, and mapped
    // memory does not use the pins.
    if (!request.mapped && !uuid.starts_with("MIG-") && !traits.shares_system_ram &&
        traits.peak_bytes_per_second > 0) {
      claimed.peak_bytes_per_second = traits.peak_bytes_per_second;
    }
    link.emit(claimed);
    const bool has_floor = request.needs_idle_gpu() && !request.mapped && !request.chip_only;
    if (has_floor && memory.size() < floor.of(total)) {
      link.emit(Reason{Code::kLowCoverage, "only " + size_text(memory.size()) + " of " +
                                               size_text(total) +
                                               " could be claimed, which is less than " +
                                               percent_text(floor.fraction, 1)});
    }
    use(memory, &chip);
  });
}

}  // namespace gpuvet

// What the driver's management library knows. None of it creates a CUDA context, so it is safe
// beside running jobs. Call it from workers only: a sick GPU can hang any of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/job.hpp"

namespace gpuvet::health {

/// Every GPU that this process may open, whatever CUDA_VISIBLE_DEVICES says, with MIG instances in
/// place of their card. They have no ids yet. Empty without NVML.
std::vector<Device> list_gpus();

/// Who is using a GPU. What cannot be read is empty.
struct Occupancy {
  /// Not counting the programs of a desktop that the GPU displays.
  std::optional<std::uint64_t> compute_processes;
  /// Less what the driver keeps for itself.
  std::optional<Bytes> total_bytes;
  std::optional<Bytes> used_bytes;
  bool drives_display = false;
};

Occupancy read_occupancy(const std::string& uuid);

/// Emits a reading at once, one every second, and a last one when asked to stop, with each Xid
/// event in between. If there is nothing to read it emits a note, and returns.
void watch(const std::string& uuid, const Link& link);

}  // namespace gpuvet::health

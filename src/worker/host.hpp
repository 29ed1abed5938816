#pragma once

#include "memory/memory.hpp"
#include "model/job.hpp"
#include "model/request.hpp"

namespace gpuvet {

/// Of the available RAM, the most that all tests together may take.
inline constexpr Share kMostOfRam{0.75};

/// One region's part of the machine. It is worked out once, before any region takes its memory.
struct HostShare {
  Bytes total_bytes = 0;
  Bytes available_bytes = 0;
  unsigned regions = 1;

  static HostShare among(unsigned regions);

  /// How much a region takes for `request`. Throws `Abandon` if that is more than it may.
  Bytes size_for(const ClaimRequest& request) const;
};

/// Maps a region of system RAM, emits `Claimed` and calls `use`. Throws `Abandon` if it cannot.
void with_host_memory(const HostShare& share, const ClaimRequest& request, const Link& link,
                      const std::function<void(Memory&)>& use);

}  // namespace gpuvet

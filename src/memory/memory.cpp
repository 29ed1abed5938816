#include "memory/memory.hpp"

#include <thread>

namespace gpuvet {

Census Memory::count(std::uint64_t marker, const Heartbeat& heartbeat) {
  Census census;
  for (Bytes& offset = census.searched_bytes; offset < size(); offset += sizeof marker) {
    if (offset % (64 * kMiB) == 0) heartbeat();
    const std::uint64_t value =
        std::uint64_t{peek(offset + kWordBytes)} << kWordBits | peek(offset);
    if (value == marker) census.matched_bytes += sizeof marker;
  }
  return census;
}

void Memory::hang() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace gpuvet

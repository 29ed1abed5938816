#include "worker/host.hpp"

#include <system_error>

#include "memory/host/host_memory.hpp"
#include "memory/host/machine.hpp"
#include "model/text.hpp"

namespace gpuvet {

HostShare HostShare::among(unsigned regions) {
  const host::Ram ram = host::read_ram();
  return {ram.total, ram.available, std::max(regions, 1U)};
}

Bytes HostShare::size_for(const ClaimRequest& request) const {
  const Bytes most = kMostOfRam.of(available_bytes) / regions;
  const Bytes usual = std::min({kGiB, available_bytes / 4, most});
  const Bytes asked = request.memory ? bytes_of(*request.memory, available_bytes) : usual;
  const Bytes size = round_down(request.best_effort ? std::min(asked, most) : asked, kSectorBytes);
  if (size > most) {
    throw Abandon(Code::kLowCoverage,
                  size_text(size) + " of RAM was asked for, and only " + size_text(most) +
                      " can be had: tests leave a quarter of what is available to the system");
  }
  if (size == 0) throw Abandon(Code::kLowCoverage, "less than 32 bytes of RAM would be tested");
  return size;
}

void with_host_memory(const HostShare& share, const ClaimRequest& request, const Link& link,
                      const std::function<void(Memory&)>& use) {
  const Bytes size = share.size_for(request);
  std::optional<host::HostMemory> memory;
  try {
    memory.emplace(size, std::max(1U, host::usable_threads() / share.regions));
  } catch (const std::system_error& error) {
    throw Abandon(Code::kLowCoverage, size_text(size) + " of RAM cannot be had: " + error.what());
  }
  // The system finds each page on its first write, and no test should be timed with that.
  memory->sweep(write(Pattern::solid(0)), [&] { link.emit(Alive{}); });
  link.emit(Claimed{.tested_bytes = size, .total_bytes = share.total_bytes});
  if (const Bytes caches = host::cache_bytes(); size <= caches) {
    link.emit(Note{"the region fits in the processor's " + size_text(caches) +
                   " of cache, so reads may not have reached RAM"});
  }
  use(*memory);
}

}  // namespace gpuvet

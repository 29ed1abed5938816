#include "memory/memory.hpp"

#include <thread>

namespace gpuvet {

void Memory::hang() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace gpuvet

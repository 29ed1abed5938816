#include "health/health.hpp"

namespace gpuvet::health {

std::vector<Device> list_gpus() { return {}; }

Occupancy read_occupancy(const std::string& /*uuid*/) { return {}; }

void watch(const std::string& /*uuid*/, const Link& link) {
  link.emit(Note{"this gpuvet was built without NVML: it reads no health and sees no processes"});
}

}  // namespace gpuvet::health

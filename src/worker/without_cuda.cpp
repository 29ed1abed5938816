#include "worker/gpu.hpp"

namespace gpuvet {
namespace {

constexpr const char* kLack =
    "this gpuvet was built without CUDA; install the CUDA toolkit and build it again";

}  // namespace

Discovered ask_cuda() { return {.obstacle = Reason{Code::kNoDevice, kLack}}; }

void with_gpu_memory(const Device& /*gpu*/, const HostShare& /*share*/,
                     const ClaimRequest& /*request*/, const Link& /*link*/,
                     const UseMemory& /*use*/) {
  throw Abandon(Code::kNoDevice, kLack);
}

}  // namespace gpuvet

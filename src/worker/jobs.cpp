#include "worker/jobs.hpp"

#include <cstdlib>

#include "engine/engine.hpp"
#include "engine/self_check.hpp"
#include "health/health.hpp"
#include "memory/drilled_memory.hpp"
#include "worker/gpu.hpp"
#include "worker/inventory.hpp"

namespace gpuvet {

Job discovery_job(bool numbers_choose) {
  return [numbers_choose](const Link& link) {
    std::optional<std::string> visible;
    if (const char* list = std::getenv("CUDA_VISIBLE_DEVICES")) visible = list;
    const Inventory inventory(health::list_gpus(), visible);
    if (!inventory.needs_cuda(numbers_choose)) return link.emit(inventory.merge({}));
    link.emit(
        inventory.merge({.obstacle = Reason{Code::kCudaError, "CUDA did not list the GPUs"}}));
    link.emit(inventory.merge(ask_cuda()));
  };
}

Job health_job(const Device& device) {
  if (!device.uuid) return {};
  return [uuid = *device.uuid](const Link& link) { health::watch(uuid, link); };
}

Job test_job(const Target& target, const TestRequest& request) {
  return [=](const Link& link) {
    const auto run = [&](Memory& memory) {
      Engine engine(memory);
      const PlanInput input{
          .pattern = request.pattern, .iterations = request.iterations, .pause = request.pause};
      std::vector<Test> tests;
      tests.reserve(request.tests.size());
      for (const std::string& name : request.tests) {
        tests.push_back(engine.test(test_named(name), input));
      }
      run_passes(tests, request.seed, request.repeat, link.emit);
    };
    with_checked_memory(target, request.claim, request.seed, request.inject, link, run);
  };
}

void with_checked_memory(const Target& target, const ClaimRequest& request, std::uint64_t seed,
                         const std::optional<Fault>& inject, const Link& link,
                         const std::function<void(Memory&)>& use) {
  const auto check_and_use = [&](Memory& memory) {
    self_check(memory, seed, link.emit);
    if (!inject) return use(memory);
    DrilledMemory drilled(memory, *inject);
    use(drilled);
  };
  if (target.device.kind == DeviceKind::kHost) {
    return with_host_memory(target.host_share, request, link, check_and_use);
  }
  with_gpu_memory(target.device, target.host_share, request, link, check_and_use);
}

}  // namespace gpuvet

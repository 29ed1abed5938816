#include "worker/jobs.hpp"

#include <cstdlib>

#include "engine/engine.hpp"
#include "engine/self_check.hpp"
#include "health/health.hpp"
#include "memory/drilled_memory.hpp"
#include "worker/inventory.hpp"
#include "worker/onchip_tests.hpp"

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
    const auto run = [&](Memory& memory, onchip::Chip* chip) {
      Engine engine(memory);
      const PlanInput input{
          .pattern = request.pattern, .iterations = request.iterations, .pause = request.pause};
      std::vector<Test> tests;
      tests.reserve(request.tests.size());
      for (const std::string& name : request.tests) {
        const TestInfo& info = test_named(name);
        tests.push_back(info.area ? onchip_test(*chip, *info.area, request)
                                  : engine.test(info, input));
      }
      run_passes(tests, request.seed, request.repeat, link.emit);
    };
    with_checked_memory(target, request.claim, request.seed, request.inject, link, run);
  };
}

void with_memory(const Target& target, const ClaimRequest& request, const Link& link,
                 const UseMemory& use) {
  if (target.device.kind == DeviceKind::kCuda) {
    return with_gpu_memory(target.device, target.host_share, request, link, use);
  }
  with_host_memory(target.host_share, request, link, [&](Memory& memory) { use(memory, nullptr); });
}

void with_checked_memory(const Target& target, const ClaimRequest& request, std::uint64_t seed,
                         const std::optional<Fault>& inject, const Link& link,
                         const UseMemory& use) {
  with_memory(target, request, link, [&](Memory& memory, onchip::Chip* chip) {
    self_check(memory, seed, link.emit);
    if (!inject || inject->area) return use(memory, chip);
    DrilledMemory drilled(memory, *inject);
    use(drilled, chip);
  });
}

}  // namespace gpuvet

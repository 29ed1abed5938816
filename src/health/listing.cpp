#include <fmt/format.h>

#include "health/health.hpp"
#include "health/nvml.hpp"
#include "model/text.hpp"

namespace gpuvet::health {
namespace {

std::optional<nvmlMemory_v2_t> memory_of(nvmlDevice_t handle) {
  nvmlMemory_v2_t memory{.version = nvmlMemory_v2};
  if (nvmlDeviceGetMemoryInfo_v2(handle, &memory) != NVML_SUCCESS) return std::nullopt;
  memory.total -= memory.reserved;
  return memory;
}

Device describe(nvmlDevice_t handle) {
  nvmlDevice_t card = card_of(handle);
  Device device{.name = ask_text(nvmlDeviceGetName, handle),
                .uuid = ask_text(nvmlDeviceGetUUID, handle),
                .serial = ask_text(nvmlDeviceGetSerial, card),
                .driver = ask_text(nvmlSystemGetDriverVersion)};
  if (const auto pci = ask<nvmlPciInfo_t>(nvmlDeviceGetPciInfo_v3, card)) {
    device.pci = pci_address(pci->domain, pci->bus, pci->device);
  }
  if (const auto minor = ask<unsigned>(nvmlDeviceGetMinorNumber, card)) {
    device.file = fmt::format("/dev/nvidia{}", *minor);
  }
  if (const auto memory = memory_of(handle)) device.total_bytes = memory->total;
  return device;
}

void list_card(nvmlDevice_t card, std::vector<ListedGpu>& gpus) {
  Device whole = describe(card);
  unsigned mode = NVML_DEVICE_MIG_DISABLE;
  unsigned after_reset = 0;
  if (nvmlDeviceGetMigMode(card, &mode, &after_reset) == NVML_SUCCESS &&
      mode == NVML_DEVICE_MIG_ENABLE) {
    const std::size_t before = gpus.size();
    const unsigned places = ask<unsigned>(nvmlDeviceGetMaxMigDeviceCount, card).value_or(0);
    for (unsigned place = 0; place < places; ++place) {
      if (const auto instance =
              ask<nvmlDevice_t>(nvmlDeviceGetMigDeviceHandleByIndex, card, place)) {
        gpus.push_back({describe(*instance), whole.uuid});
      }
    }
    if (gpus.size() > before) return;
    whole.obstacle = {Code::kNoDevice, "MIG is on, and the card has no instance to test"};
  }
  gpus.push_back({whole});
}

}  // namespace

std::vector<ListedGpu> list_gpus() {
  std::vector<ListedGpu> gpus;
  if (start_nvml() != NVML_SUCCESS) return gpus;
  const unsigned count = ask<unsigned>(nvmlDeviceGetCount_v2).value_or(0);
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t card = nullptr;
    const nvmlReturn_t status = nvmlDeviceGetHandleByIndex_v2(index, &card);
    if (status == NVML_SUCCESS) {
      list_card(card, gpus);
    } else if (status != NVML_ERROR_NO_PERMISSION) {  // That one belongs to another job.
      const Reason unknown{Code::kNoDevice,
                           fmt::format("the driver cannot open it: {}", nvmlErrorString(status))};
      gpus.push_back({{.obstacle = fault_behind(status).value_or(unknown)}});
    }
  }
  return gpus;
}

Occupancy read_occupancy(const std::string& uuid) {
  Occupancy occupancy;
  nvmlDevice_t handle = nullptr;
  if (find_device(uuid, &handle) != NVML_SUCCESS) return occupancy;

  unsigned processes = 0;
  const nvmlReturn_t status = nvmlDeviceGetComputeRunningProcesses_v3(handle, &processes, nullptr);
  if (status == NVML_SUCCESS || status == NVML_ERROR_INSUFFICIENT_SIZE) {
    occupancy.compute_processes = processes;
  }
  if (const auto memory = memory_of(handle)) {
    occupancy.total_bytes = memory->total;
    occupancy.used_bytes = memory->total - std::min(memory->total, memory->free);
  }
  occupancy.drives_display =
      ask<nvmlEnableState_t>(nvmlDeviceGetDisplayActive, handle) == NVML_FEATURE_ENABLED;
  return occupancy;
}

}  // namespace gpuvet::health

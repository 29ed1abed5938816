#include "health/health.hpp"
#include "health/nvml.hpp"
#include "model/text.hpp"

namespace gpuvet::health {
namespace {

constexpr Seconds kReadingInterval{1};

/// The driver queues a card's Xid events here from now on. It lasts as long as the process.
std::optional<nvmlEventSet_t> subscribe(nvmlDevice_t card) {
  const auto events = ask<nvmlEventSet_t>(nvmlEventSetCreate);
  if (!events) return std::nullopt;
  if (nvmlDeviceRegisterEvents(card, nvmlEventTypeXidCriticalError, *events) != NVML_SUCCESS) {
    return std::nullopt;
  }
  return events;
}

void emit_xids(nvmlEventSet_t events, const Emit& emit) {
  for (nvmlEventData_t event{}; nvmlEventSetWait_v2(events, &event, 0) == NVML_SUCCESS;) {
    emit(Xid{event.eventData, utc_now()});
  }
}

}  // namespace

void watch(const std::string& uuid, const Link& link) {
  const auto abandon_if_dead = [](nvmlReturn_t status) {
    if (const auto fault = fault_behind(status)) throw Abandon(fault->code, fault->message);
  };
  nvmlDevice_t handle = nullptr;
  if (const nvmlReturn_t status = find_device(uuid, &handle); status != NVML_SUCCESS) {
    abandon_if_dead(status);
    return link.emit(Note{"no health readings: NVML gave error " + std::to_string(status)});
  }
  nvmlDevice_t card = card_of(handle);
  const auto events = subscribe(card);
  const auto read = [&] {
    link.emit(read_health(card));
    if (events) emit_xids(*events, link.emit);
    unsigned celsius = 0;
    const nvmlReturn_t probe = nvmlDeviceGetTemperature(card, NVML_TEMPERATURE_GPU, &celsius);
    abandon_if_dead(probe);
    if (probe == NVML_ERROR_UNKNOWN || probe == NVML_ERROR_TIMEOUT) {
      throw Abandon(Code::kNoDevice, "the GPU does not answer the driver");
    }
    return Clock::now();
  };

  auto read_at = read();
  if (!events) link.emit(Note{"the driver does not report this GPU's Xid events"});
  while (!link.wait_for_stop(kPulse)) {
    if (Clock::now() - read_at >= kReadingInterval) read_at = read();
    if (events) emit_xids(*events, link.emit);
    link.emit(Alive{});
  }
  read();
}

}  // namespace gpuvet::health

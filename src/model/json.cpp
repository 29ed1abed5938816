#include "model/json.hpp"

#include <fmt/format.h>

namespace gpuvet {
namespace {

template <class Enum>
Enum known(std::optional<Enum> value, const Json& name) {
  if (!value)
    throw std::invalid_argument("unknown name " + dump(name, -1) +
                                "; if a newer gpuvet wrote it, upgrade this one");
  return *value;
}

}  // namespace

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string hex_word(Word word) { return fmt::format("{:#010x}", word); }

std::uint64_t from_hex(const std::string& text) { return std::stoull(text, nullptr, 16); }

void to_json(Json& json, const Verdict& value) { json = name_of(value); }
void from_json(const Json& json, Verdict& value) {
  value = known(verdict_named(json.get<std::string>()), json);
}

void to_json(Json& json, const Code& value) { json = name_of(value); }
void from_json(const Json& json, Code& value) {
  value = known(code_named(json.get<std::string>()), json);
}

void to_json(Json& json, const DeviceKind& value) {
  json = value == DeviceKind::kHost ? "host" : "cuda";
}
void from_json(const Json& json, DeviceKind& value) {
  value = json == "host" ? DeviceKind::kHost : DeviceKind::kCuda;
}

void to_json(Json& json, const Sample& value) {
  json = {{"offset", value.offset},           {"expected", hex_word(value.expected)},
          {"actual", hex_word(value.actual)}, {"reread", hex_word(value.reread)},
          {"source", value.source},           {"sm", value.sm}};
}
void from_json(const Json& json, Sample& value) {
  const auto word = [&](const char* key) { return static_cast<Word>(from_hex(json.at(key))); };
  value = {json.at("offset"), word("expected"), word("actual"), word("reread")};
  read_member(json, "source", value.source);
  read_member(json, "sm", value.sm);
}

void to_json(Json& json, const Reason& value) {
  json = {{"code", value.code}, {"message", value.message}};
  if (value.cuda_status) json["cuda_status"] = *value.cuda_status;
}
void from_json(const Json& json, Reason& value) {
  read_member(json, "code", value.code);
  read_member(json, "message", value.message);
  read_member(json, "cuda_status", value.cuda_status);
}

GPUVET_DEFINE_JSON(Device, id, kind, name, uuid, card, pci, file, serial, driver, total_bytes,
                   obstacle)
GPUVET_DEFINE_JSON(FaultCount, detected, total)
GPUVET_DEFINE_JSON(Proven, static_faults, single_cell_faults, address_faults, assumes_cache_misses)
GPUVET_DEFINE_JSON(Reach, covered_bytes, total_bytes, sms_visited, sms_total)
GPUVET_DEFINE_JSON(Scrubbed, overwritten_bytes, verified_bytes, unreachable_bytes)
GPUVET_DEFINE_JSON(Traces, memory, planted_bytes, control_bytes, next_kernel_bytes,
                   next_process_bytes, searched_bytes)
GPUVET_DEFINE_JSON(Xid, code, time, count)
GPUVET_DEFINE_JSON(HealthReading, ecc_enabled, ecc_corrected, ecc_uncorrected,
                   lifetime_ecc_corrected, lifetime_ecc_uncorrected, rows_remapped_corrected,
                   rows_remapped_uncorrected, remap_pending, remap_failed, pages_retired,
                   retirement_pending, sram_threshold_exceeded, recovery_action, gpu_celsius,
                   gpu_limit_celsius, memory_celsius, memory_limit_celsius, sm_mhz, memory_mhz,
                   memory_max_mhz, throttle_reasons, part_number, vbios, pcie_generation,
                   pcie_max_generation, pcie_width, pcie_max_width)

}  // namespace gpuvet

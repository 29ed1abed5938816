#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpuvet {

/// What the driver says of a card at one moment. What the card does not support is empty.
struct HealthReading {
  using Count = std::optional<std::uint64_t>;

  std::optional<bool> ecc_enabled;
  /// Since the driver was loaded.
  Count ecc_corrected;
  Count ecc_uncorrected;
  Count lifetime_ecc_corrected;
  Count lifetime_ecc_uncorrected;

  Count rows_remapped_corrected;
  Count rows_remapped_uncorrected;
  std::optional<bool> remap_pending;
  std::optional<bool> remap_failed;
  Count pages_retired;
  std::optional<bool> retirement_pending;
  std::optional<bool> sram_threshold_exceeded;
  /// "none", or what the driver asks for, such as "reset" or "reboot".
  std::optional<std::string> recovery_action;

  Count gpu_celsius;
  Count gpu_limit_celsius;
  Count memory_celsius;
  Count memory_limit_celsius;
  Count sm_mhz;
  Count memory_mhz;
  Count memory_max_mhz;
  std::optional<std::vector<std::string>> throttle_reasons;

  std::optional<std::string> part_number;
  std::optional<std::string> vbios;
  Count pcie_generation;
  Count pcie_max_generation;
  Count pcie_width;
  Count pcie_max_width;

  bool has_ecc_counters() const { return ecc_corrected && ecc_uncorrected; }
  bool operator==(const HealthReading&) const = default;
};

/// An error event of the driver.
struct Xid {
  std::uint64_t code = 0;
  /// When it first came, in UTC.
  std::string time;
  std::uint64_t count = 1;

  bool operator==(const Xid&) const = default;
};

}  // namespace gpuvet

// Which devices --device names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/event.hpp"

namespace gpuvet {

struct Selector {
  enum class Kind { kAll, kAuto, kHost, kIndex, kUuid, kPci, kFile };
  Kind kind = Kind::kAll;
  /// In the form that a `Device` has it, but in lower case.
  std::string value;
};

/// Adds the items of a list. Throws `UsageError` if one is malformed or names a GPU again.
void add_selectors(std::string_view list, std::vector<Selector>& selectors);

bool names_a_gpu(const std::vector<Selector>& selectors);

struct Selection {
  std::vector<Device> devices;
  /// For each selector that found nothing.
  std::vector<Reason> missing;
  std::vector<std::string> notes;
};

/// Throws `UsageError` if two selectors turn out to name the same GPU.
Selection select_devices(const std::vector<Selector>& selectors, const Discovered& found);

/// A region of system RAM.
Device host_device(std::string id);

}  // namespace gpuvet

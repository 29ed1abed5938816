#include "worker/inventory.hpp"

#include <algorithm>
#include <sstream>

namespace gpuvet {
namespace {

using health::ListedGpu;

/// Without "GPU-" or "MIG-", which CUDA does not know of.
std::string digits_of(const std::optional<std::string>& uuid) {
  return uuid ? uuid->substr(4) : "";
}

struct Visible {
  std::vector<ListedGpu> gpus;
  /// Some were named by CUDA's index, and NVML's order need not be the same.
  bool guessed = false;
};

/// As CUDA does, it takes indices and the starts of UUIDs, and stops at the first that is neither.
Visible visible_among(const std::vector<ListedGpu>& all, const std::optional<std::string>& list) {
  if (!list) return {all};
  Visible visible;
  std::istringstream entries(*list);
  for (std::string entry; std::getline(entries >> std::ws, entry, ',');) {
    const bool by_uuid = entry.starts_with("GPU-") || entry.starts_with("MIG-");
    const auto named = std::ranges::find_if(all, [&](const ListedGpu& gpu) {
      if (!by_uuid) return entry == std::to_string(&gpu - all.data());
      return gpu.device.uuid.value_or("").starts_with(entry) ||
             gpu.card.value_or("").starts_with(entry);
    });
    if (named == all.end()) break;
    visible.gpus.push_back(*named);
    visible.guessed = visible.guessed || !by_uuid;
  }
  return visible;
}

/// CUDA may give a MIG instance its card's UUID.
auto find_in(const std::vector<ListedGpu>& gpus, const Device& from_cuda) {
  const std::string digits = digits_of(from_cuda.uuid);
  return std::ranges::find_if(gpus, [&](const ListedGpu& gpu) {
    return digits_of(gpu.device.uuid) == digits || digits_of(gpu.card) == digits;
  });
}

}  // namespace

bool Inventory::is_obvious() const {
  return from_nvml.size() == 1 && visible_among(from_nvml, visible).gpus.size() == 1;
}

Discovered Inventory::merge(const Discovered& from_cuda) const {
  auto [left_out, guessed] = visible_among(from_nvml, visible);
  const std::size_t expected = left_out.size();

  Discovered merged;
  for (const Device& gpu : from_cuda.gpus) {
    if (const auto listed = find_in(left_out, gpu); listed != left_out.end()) {
      merged.gpus.push_back(listed->device);
      left_out.erase(listed);
    } else {
      const auto elsewhere = find_in(from_nvml, gpu);
      merged.gpus.push_back(elsewhere != from_nvml.end() ? elsewhere->device : gpu);
    }
  }

  // A worker of its own may still open a GPU that CUDA did not list. A guess is left untested,
  // since it may be another job's, but its health is read.
  const bool uncertain = guessed && !is_obvious();
  for (auto& [gpu, card] : left_out) {
    if (uncertain && merged.gpus.size() >= expected) break;
    if (uncertain && !gpu.obstacle) {
      gpu.obstacle = from_cuda.obstacle.value_or(
          Reason{Code::kNoDevice, "CUDA_VISIBLE_DEVICES names it, but CUDA does not list it"});
    }
    merged.gpus.push_back(gpu);
  }

  for (std::size_t index = 0; index < merged.gpus.size(); ++index) {
    merged.gpus[index].id = std::to_string(index);
  }
  if (merged.gpus.empty()) merged.obstacle = from_cuda.obstacle;
  if (merged.obstacle && visible) {
    merged.obstacle->message += "; CUDA_VISIBLE_DEVICES is '" + *visible + "'";
  }
  return merged;
}

}  // namespace gpuvet

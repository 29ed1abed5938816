// One list of GPUs from NVML's and CUDA's, which differ in order and in what they leave out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "health/health.hpp"

namespace gpuvet {

struct Inventory {
  std::vector<health::ListedGpu> from_nvml;
  /// CUDA_VISIBLE_DEVICES, if set.
  std::optional<std::string> visible;

  /// Whether CUDA could only say that there is one GPU, number 0. Asking it takes a tenth of a
  /// quick test's time.
  bool is_obvious() const;

  /// CUDA's GPUs under CUDA's numbers, then every visible one that CUDA left out.
  Discovered merge(const Discovered& from_cuda) const;
};

}  // namespace gpuvet

#include "supervisor/open_descriptors.hpp"

#include <filesystem>
#include <string>

namespace gpuvet {

std::vector<int> open_descriptors_above(int last_kept) {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    if (number > last_kept) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace gpuvet

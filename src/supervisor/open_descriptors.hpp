#pragma once

#include <vector>

namespace gpuvet {

/// For closing them: `closefrom` needs glibc 2.34, which is newer than many clusters have. The
/// list includes the descriptor that read it, which is closed already.
std::vector<int> open_descriptors_above(int last_kept);

}  // namespace gpuvet

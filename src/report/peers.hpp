#pragma once

#include <span>

#include "report/standing.hpp"

namespace gpuvet {

/// Warns of each card whose last test ran much slower than those of the others of its model.
void compare_with_peers(std::span<Standing* const> devices);

}  // namespace gpuvet

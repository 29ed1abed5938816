#pragma once

#include "engine/passes.hpp"
#include "onchip/chip.hpp"

namespace gpuvet {

/// The test of one area of `chip`, which must outlive it. Of `request` it takes the pattern and the
/// drill.
Test onchip_test(onchip::Chip& chip, Area area, const TestRequest& request);

}  // namespace gpuvet

#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <cstdlib>

namespace gpuvet::testing {

/// Properties run from a fixed seed, unless RC_PARAMS gives another.
inline const int kSeeded = setenv("RC_PARAMS", "seed=1 max_success=300", 0);

/// A number from `least` up to `end`, drawn from the whole range even in the first cases.
inline std::uint64_t any_in(std::uint64_t least, std::uint64_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, end));
}

}  // namespace gpuvet::testing

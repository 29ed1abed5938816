#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace gpuvet::testing {

/// The fixture of every test that needs a GPU. Without one the test skips, or fails if
/// GPUVET_REQUIRE_GPU is set. It makes no CUDA call, so a test may still fork.
class NeedsGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (std::filesystem::exists("/dev/nvidiactl")) return;
    if (std::getenv("GPUVET_REQUIRE_GPU") != nullptr) FAIL() << "there is no NVIDIA driver";
    GTEST_SKIP() << "needs a GPU";
  }
};

}  // namespace gpuvet::testing

// A CUDA runtime and driver that do as the test says.
#pragma once

#include <cuda_runtime_api.h>
#include <gmock/gmock.h>
#include <gpuvet/check.hpp>

#include <atomic>
#include <functional>
#include <string>
#include <vector>

struct FakeRuntime {
  cudaError_t fault = cudaSuccess;  // Of a running kernel: the next synchronisation finds it.
  cudaError_t free_status = cudaSuccess;
  bool reads_pageable_memory = false;
  bool capturing = false;
  int kernel_threads = 1024;
  std::string log;
  std::function<void(void**)> on_launch;
  std::function<void()> on_sync;
  std::vector<void*> freed;
  std::vector<void*> freed_host;
  std::vector<std::string> logged;
  int device_memory[16] = {};
};

inline FakeRuntime fake;
inline std::atomic<int> fake_launches;
inline thread_local cudaError_t fake_last_error = cudaSuccess;
inline thread_local int fake_device = 0;

/// Starts each test as a new process would, and collects the log.
class WithFakeRuntime : public testing::Test {
 protected:
  void SetUp() override;
};

/// The text of the error that `action` throws.
template <class Action>
std::string thrown_by(Action action) {
  try {
    action();
  } catch (const gpuvet::Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#include "fake_runtime.hpp"

#include <cuda.h>
#include <gpuvet/launch.hpp>

#include <iterator>

void WithFakeRuntime::SetUp() {
  fake = {};
  fake_launches = 0;
  fake_last_error = cudaSuccess;
  for (const int device : {1, 0}) {
    fake_device = device;
    ASSERT_EQ(gpuvet::synchronize(), cudaSuccess);
  }
  gpuvet::check_detail::first_fault_claimed.store(false);
  gpuvet::check_detail::first_fault_written.store(false);
  gpuvet::check_detail::last_checkpoint[0] = 0;
  gpuvet::set_sync_launches(false);
  gpuvet::set_check_pointers(true);
  gpuvet::set_log_sink([](const gpuvet::Error& error) { fake.logged.emplace_back(error.what()); });
}

namespace {
cudaError_t give(cudaError_t status) {
  if (status != cudaSuccess) fake_last_error = status;
  return status;
}
}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
const char* cudaGetErrorName(cudaError_t status) {
  switch (status) {
    case cudaErrorInvalidValue: return "cudaErrorInvalidValue";
    case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case cudaErrorIllegalAddress: return "cudaErrorIllegalAddress";
    default: return "cudaErrorOther";
  }
}
const char* cudaGetErrorString(cudaError_t) { return "it failed"; }
cudaError_t cudaPeekAtLastError() { return fake_last_error; }
cudaError_t cudaGetLastError() { return std::exchange(fake_last_error, cudaSuccess); }

#if CUDART_VERSION >= 13000
cudaError_t cudaLogsDumpToMemory(unsigned*, char* buffer, size_t* size, unsigned) {
  *size = std::exchange(fake.log, {}).copy(buffer, *size);
  return cudaSuccess;
}
CUresult cuLogsDumpToMemory(unsigned* position, char* buffer, size_t* size, unsigned flags) {
  return static_cast<CUresult>(cudaLogsDumpToMemory(position, buffer, size, flags));
}
#endif

CUresult cuGetErrorName(CUresult status, const char** name) {
  *name = status == CUDA_ERROR_ECC_UNCORRECTABLE ? "CUDA_ERROR_ECC_UNCORRECTABLE" : nullptr;
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGetErrorString(CUresult status, const char** text) {
  return cuGetErrorName(status, text);
}

cudaError_t cudaFree(void* pointer) {
  fake.freed.push_back(pointer);
  return give(fake.free_status);
}
cudaError_t cudaFreeHost(void* pointer) {
  fake.freed_host.push_back(pointer);
  return give(fake.free_status);
}

cudaError_t cudaDeviceSynchronize() {
  if (fake.on_sync) fake.on_sync();
  return give(fake.fault);
}
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  *status = fake.capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }

cudaError_t cudaGetDevice(int* device) {
  *device = fake_device;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  switch (attribute) {
    case cudaDevAttrPageableMemoryAccess: *value = fake.reads_pageable_memory; break;
    case cudaDevAttrMaxGridDimX: *value = INT_MAX; break;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: *value = 65535; break;
    case cudaDevAttrMaxBlockDimZ: *value = 64; break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = 100000; break;
    default: *value = 1024;
  }
  return cudaSuccess;
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  attributes->maxThreadsPerBlock = fake.kernel_threads;
  attributes->maxDynamicSharedSizeBytes = 49152;
  return cudaSuccess;
}
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const bool known = pointer >= fake.device_memory && pointer < std::end(fake.device_memory);
  attributes->type = known ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void*, dim3 grid, dim3 block, void** arguments, size_t shared,
                             cudaStream_t) {
  if (grid.x == 0 || grid.y > 65535 || block.z > 64 || shared > 49152 ||
      static_cast<int>(block.x * block.y * block.z) > fake.kernel_threads) {
    return give(cudaErrorInvalidValue);
  }
  ++fake_launches;
  if (fake.on_launch) fake.on_launch(arguments);
  return cudaSuccess;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)

// Assertions in kernels that bring back their values, use no printf, and leave the context alive.
//
//   __global__ void gather(gpuvet::AssertHandle checks, ...) {
//     if (!GPUVET_ASSERT(checks, index < size, index, size)) return;
//   }
//
//   gpuvet::KernelAssertions assertions;
//   gather<<<grid, block>>>(assertions.handle(), ...);
//   GPUVET_CHECK(assertions.collect());
#pragma once

#include <gpuvet/check.hpp>
#include <gpuvet/detail/assert_record.hpp>
#include <gpuvet/detail/scratch.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpuvet {

/// A kernel's way to its KernelAssertions, which must outlive the kernel. Pass it by value. With
/// an empty one, assertions yield their condition and record nothing.
struct AssertHandle {
  check_detail::AssertRecord* record = nullptr;
};

/// How many assertions failed, and the first of them. Any form of check takes it.
struct [[nodiscard]] AssertResult {
  cudaError_t status = cudaSuccess;  ///< If this is an error, nothing else is known.
  std::uint64_t failures = 0;
  std::string condition;
  std::string values;  ///< Such as "index = 9, size = 8".
  std::string file;
  int line = 0;
  uint3 block = {};
  uint3 thread = {};
};

template <>
struct StatusTraits<AssertResult> {
  static bool ok(const AssertResult& r) { return r.status == cudaSuccess && r.failures == 0; }
  static ErrorInfo describe(const AssertResult& r) {
    if (r.status != cudaSuccess) return StatusTraits<cudaError_t>::describe(r.status);
    ErrorInfo info{-2, "gpuvetAssertionFailed", r.condition, ErrorKind::bug};
    info.message.append_field("values:", r.values.c_str());
    info.message.append_field("first at:", r.file.c_str());
    info.message.append(":%d, block (%u, %u, %u), thread (%u, %u, %u)", r.line, r.block.x,
                        r.block.y, r.block.z, r.thread.x, r.thread.y, r.thread.z);
    info.message.append_field("failures:", std::to_string(r.failures).c_str());
    return info;
  }
};

/// Owns about 1 KiB on the device that was current when it was made. Any number of kernels may
/// share it, so long as none is running on another stream during collect().
class KernelAssertions {
 public:
  /// Waits for the calling thread's own default stream. Fails as GPUVET_CHECK does.
  KernelAssertions() {
    GPUVET_CHECK(memory_.allocate(sizeof(check_detail::AssertRecord)));
    GPUVET_CHECK(clear(cudaStreamPerThread));
  }

  AssertHandle handle() const { return {static_cast<check_detail::AssertRecord*>(memory_.data())}; }

  /// Waits for the stream, and takes what has failed since the last call. An error that an
  /// unchecked launch left behind fails it too, since a kernel that never ran proves nothing.
  AssertResult collect(cudaStream_t stream = GPUVET_DETAIL_STREAM_ZERO) {
    check_detail::AssertRecord record{};
    AssertResult result;
    result.status =
        cudaMemcpyAsync(&record, memory_.data(), sizeof record, cudaMemcpyDeviceToHost, stream);
    if (result.status == cudaSuccess) result.status = synchronize(stream);
    if (result.status != cudaSuccess || record.failures == 0) return result;
    const check_detail::AssertText text = check_detail::assert_text(record);
    return {clear(stream), record.failures, text.condition, text.values.c_str(),
            record.file,   record.line,     record.block,   record.thread};
  }

 private:
  cudaError_t clear(cudaStream_t stream) {
    const cudaError_t status =
        cudaMemsetAsync(memory_.data(), 0, sizeof(check_detail::AssertRecord), stream);
    return status != cudaSuccess ? status : cudaStreamSynchronize(stream);
  }

  check_detail::Scratch memory_;
};

namespace check_detail {

/// Copies what fits. The record starts as zeros, so the text is always terminated.
template <std::size_t size>
__device__ void copy_text(char (&to)[size], const char* from) {
#pragma unroll 1
  for (std::size_t i = 0; i + 1 < size && from[i] != 0; ++i) to[i] = from[i];
}

template <std::size_t file_size, class Condition, class... Values>
__device__ bool kernel_assert(AssertHandle handle, const char* arguments,
                              const char (&file)[file_size], int line, const Condition& condition,
                              Values... values) {
  static_assert(sizeof...(values) <= AssertRecord::most_values, "show at most 8 values");
  if (condition) return true;
  AssertRecord* record = handle.record;
  if (record == nullptr || atomicAdd(&record->failures, 1ULL) != 0) return false;
  constexpr std::size_t room = sizeof record->file;
  copy_text(record->arguments, arguments);
  copy_text(record->file, file + (file_size > room ? file_size - room : 0));
  record->line = line;
  record->block = blockIdx;
  record->thread = threadIdx;
  ((record->values[record->value_count++] = assert_value(values)), ...);
  return false;
}

}  // namespace check_detail
}  // namespace gpuvet

/// (handle, condition, values...): yields the condition, and records it if it is false. The thread
/// goes on, so that it can still reach a barrier. Every argument is evaluated once, whatever the
/// condition, and NDEBUG changes nothing.
#define GPUVET_ASSERT(handle, ...) \
  ::gpuvet::check_detail::kernel_assert(handle, #__VA_ARGS__, __FILE__, __LINE__, __VA_ARGS__)

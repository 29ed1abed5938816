// CUDA error checking. Header-only C++17.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>
#include <type_traits>

namespace gpuvet {

/// A CUDA call that failed.
class Error : public std::runtime_error {
 public:
  Error(cudaError_t status, const char* expression, const char* file, int line)
      : std::runtime_error(std::string(expression) + " gave " + cudaGetErrorName(status) + " at " +
                           file + ":" + std::to_string(line)),
        code_(status) {}

  int code() const noexcept { return code_; }
  const char* name() const noexcept { return cudaGetErrorName(code_); }

 private:
  cudaError_t code_;
};

/// How many groups of `size` hold `count` things. It cannot overflow.
template <class A, class B>
__host__ __device__ constexpr std::common_type_t<A, B> ceil_div(A count, B size) {
  return count / size + (count % size != 0);
}

namespace detail {
inline void check(cudaError_t status, const char* expression, const char* file, int line) {
  if (status != cudaSuccess) throw Error(status, expression, file, line);
}
}  // namespace detail

}  // namespace gpuvet

/// Throws gpuvet::Error unless the call succeeds.
#define GPUVET_CHECK(...) ::gpuvet::detail::check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

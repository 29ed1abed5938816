#pragma once

#include <cuda_runtime_api.h>

#include <type_traits>

namespace gpuvet {

/// How many groups of `size` hold `count` things: the quotient, rounded up, in the operands' common
/// type. It never adds them, so it cannot overflow. `size` must not be zero. Where that type is
/// unsigned, a negative quotient becomes 0.
template <class A, class B>
__host__ __device__ constexpr std::common_type_t<A, B> ceil_div(A count, B size) {
  using Common = std::common_type_t<A, B>;
  static_assert(std::is_integral_v<Common>, "ceil_div takes integers");
  if constexpr (std::is_unsigned_v<Common>) {
    if ((count > 0) != (size > 0)) return 0;
  }
  const auto dividend = static_cast<Common>(count);
  const auto divisor = static_cast<Common>(size);
  const bool rounded_down = dividend % divisor != 0 && (dividend > 0) == (divisor > 0);
  return static_cast<Common>(dividend / divisor + static_cast<Common>(rounded_down));
}

}  // namespace gpuvet

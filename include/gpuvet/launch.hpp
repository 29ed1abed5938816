// Kernel launches that find the guilty kernel.
//
//   kernel<<<grid, block, shared_bytes, stream>>>(a, b);                // becomes
//   GPUVET_LAUNCH(kernel, grid, block, shared_bytes, stream)(a, b);
//
// The last two are optional. A grid or block is a dim3, an integer of any width, or {x, y, z}. A
// kernel template needs its arguments spelt out. A launch fails, and runs nothing, if
//   - earlier work left an error, which is reported as such;
//   - a pointer argument is to pageable host memory, and the device cannot read that;
//   - the grid, block or shared memory breaks a limit, which is named.
// Otherwise it is remembered until a synchronisation succeeds (gpuvet::synchronize, a checkpoint,
// or a check of cudaDeviceSynchronize()), and a fault before then lists it as a suspect.
//
// It does not wait for the kernel unless told to. Any thread may launch at any time.
#pragma once

#include <gpuvet/check.hpp>
#include <gpuvet/detail/launcher.hpp>

/// Fails as GPUVET_CHECK does.
#define GPUVET_LAUNCH(...) \
  GPUVET_DETAIL_LAUNCH(Raise, "GPUVET_LAUNCH(" #__VA_ARGS__ ")", __VA_ARGS__)

/// Yields a std::optional<gpuvet::Error>, which any form of check takes.
#define GPUVET_TRY_LAUNCH(...) \
  GPUVET_DETAIL_LAUNCH(Yield, "GPUVET_TRY_LAUNCH(" #__VA_ARGS__ ")", __VA_ARGS__)

namespace gpuvet {

/// Whether every checked launch waits for its stream, before and after, so that a fault stops at
/// its own launch. A launch into a graph capture never waits. Overrides GPUVET_SYNC_LAUNCHES, and
/// is off by default. Returns the last setting.
inline bool set_sync_launches(bool on) { return check_detail::launch_options().sync.exchange(on); }

/// Whether launches look for host pointers. Overrides GPUVET_CHECK_POINTERS, and is on by default.
/// Returns the last setting.
inline bool set_check_pointers(bool on) {
  return check_detail::launch_options().check_pointers.exchange(on);
}

}  // namespace gpuvet

// What happened before a failure. Nothing here has a destructor, so checks work during exit.
#pragma once

#include <cuda_runtime_api.h>
#include <gpuvet/check/error.hpp>
#include <gpuvet/detail/atomic.hpp>

#include <cstdint>
#include <cstdio>

namespace gpuvet::check_detail {

/// The checked launches that may still be running. <gpuvet/launch.hpp> supplies it, so that a
/// program without them neither compiles nor links any of that.
class PendingLaunches {
 public:
  /// How many launches there have been.
  virtual std::uint64_t count() = 0;
  /// Those of the first `count` launches that went to this device, or this stream, ended well.
  virtual void retire_device(std::uint64_t count) = 0;
  virtual void retire_stream(std::uint64_t count, cudaStream_t stream) = 0;
  /// One line for each.
  virtual Text list() = 0;

 protected:
  ~PendingLaunches() = default;
};

inline Atomic<PendingLaunches*> pending_launches{nullptr};

/// Made before a synchronisation, since that says nothing of what other threads launch meanwhile.
class Fence {
 public:
  void device_passed() const {
    if (launches_ != nullptr) launches_->retire_device(count_);
  }
  void stream_passed(cudaStream_t stream) const {
    if (launches_ != nullptr) launches_->retire_stream(count_, stream);
  }

 private:
  PendingLaunches* launches_ = pending_launches.load();
  std::uint64_t count_ = launches_ != nullptr ? launches_->count() : 0;
};

inline thread_local char last_checkpoint[256];
inline char first_fault[512];
inline Atomic<bool> first_fault_claimed{false};
inline Atomic<bool> first_fault_written{false};

/// The error for a failure, with the history that bears on it.
GPUVET_DETAIL_COLD Error make_error(ErrorInfo&& info, const Site& site, const Label& label) {
  Text history;
  if (first_fault_written.load()) {
    history.append_field("first:", first_fault);
  } else if (info.context_dead && !first_fault_claimed.exchange(true)) {
    std::snprintf(first_fault, sizeof first_fault, "%s at %s:%d had already killed the context",
                  info.name, site.file, site.line);
    first_fault_written.store(true);
  }
  if (info.context_dead) {
    history.append_field("passed:", last_checkpoint);
    if (PendingLaunches* launches = pending_launches.load()) {
      history.append_field("suspects:", launches->list().c_str());
    }
  }
  return {std::move(info), site, label, history.c_str()};
}

}  // namespace gpuvet::check_detail

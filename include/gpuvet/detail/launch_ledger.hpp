// The checked launches since the last good synchronisation.
#pragma once

#include <cuda_runtime_api.h>
#include <gpuvet/detail/history.hpp>
#include <gpuvet/detail/launch_shape.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>

namespace gpuvet::check_detail {

/// Which queue a stream's handle means: the two default handles mean one on each device, and one
/// of them also one on each thread.
struct Queue {
  cudaStream_t stream;
  int device;
  const void* thread;

  static Queue of(cudaStream_t stream, int device) {
    static thread_local const char this_thread = 0;
    return {stream, device, stream == cudaStreamPerThread ? &this_thread : nullptr};
  }
  bool is_default() const { return stream == cudaStreamLegacy || stream == cudaStreamPerThread; }
  bool same_as(const Queue& other) const {
    return stream == other.stream && thread == other.thread &&
           (device == other.device || !is_default());
  }
};

/// Keeps one entry for each source line and queue, so a loop of any length loses no suspect.
class LaunchLedger final : public PendingLaunches {
 public:
  static constexpr std::size_t capacity = 64;

  /// Never destroyed, since destructors of static objects may launch and check.
  static LaunchLedger& instance() {
    static LaunchLedger* const ledger = [] {
      auto* made = new LaunchLedger;
      pending_launches.store(made);
      return made;
    }();
    return *ledger;
  }

  void add(const Site& site, const LaunchShape& shape, const Queue& queue) {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++count_;
    for (Entry& entry : entries_) {
      if (entry.site.line == site.line && entry.site.arguments == site.arguments &&
          entry.site.file == site.file && entry.queue.same_as(queue)) {
        entry = {site, shape, queue, entry.times + 1, count_};
        return;
      }
    }
    if (entries_.size() == capacity) forget_oldest();
    entries_.push_back({site, shape, queue, 1, count_});
  }

  std::uint64_t count() override {
    const std::lock_guard<std::mutex> lock(mutex_);
    return count_;
  }

  void retire_device(std::uint64_t count) override {
    const int device = current_device();
    const auto ended = [&](const Entry& e) {
      return e.latest <= count && e.queue.device == device;
    };
    const std::lock_guard<std::mutex> lock(mutex_);
    erase(entries_, ended);
    erase(forgotten_, ended);
  }

  void retire_stream(std::uint64_t count, cudaStream_t stream) override {
    const Queue queue = Queue::of(stream, current_device());
    const std::lock_guard<std::mutex> lock(mutex_);
    erase(entries_, [&](const Entry& e) { return e.latest <= count && e.queue.same_as(queue); });
  }

  Text list() override {
    const std::lock_guard<std::mutex> lock(mutex_);
    Text text;
    for (const Entry& entry : forgotten_) {
      text.append("up to %llu earlier launches on device %d\n", entry.times, entry.queue.device);
    }
    for (const Entry& entry : entries_) append_entry(text, entry);
    return text;
  }

 private:
  struct Entry {
    Site site;
    LaunchShape shape;
    Queue queue;
    unsigned long long times;
    std::uint64_t latest;
  };

  static int current_device() {
    int device = 0;
    return cudaGetDevice(&device) == cudaSuccess ? device : -1;
  }

  template <class Predicate>
  static void erase(std::vector<Entry>& entries, Predicate ended) {
    entries.erase(std::remove_if(entries.begin(), entries.end(), ended), entries.end());
  }

  static void append_entry(Text& text, const Entry& entry) {
    const Site& site = entry.site;
    text.append("%s<<<", first_argument(std::strchr(site.arguments, '(') + 1).c_str());
    append_extent(text, entry.shape.grid);
    text.append(", ");
    append_extent(text, entry.shape.block);
    text.append(">>> at %s:%d, device %d", site.file, site.line, entry.queue.device);
    if (!entry.queue.is_default()) {
      text.append(", stream %p", static_cast<void*>(entry.queue.stream));
    }
    if (entry.times > 1) text.append(", %llu times", entry.times);
    text.append("\n");
  }

  void forget_oldest() {
    const auto stalest =
        std::min_element(entries_.begin(), entries_.end(),
                         [](const Entry& a, const Entry& b) { return a.latest < b.latest; });
    const Entry oldest = *stalest;
    entries_.erase(stalest);
    for (Entry& total : forgotten_) {
      if (total.queue.device != oldest.queue.device) continue;
      total.times += oldest.times;
      total.latest = std::max(total.latest, oldest.latest);
      return;
    }
    forgotten_.push_back(oldest);
  }

  std::mutex mutex_;
  std::uint64_t count_ = 0;
  std::vector<Entry> entries_;
  std::vector<Entry> forgotten_;  // One total for each device.
};

}  // namespace gpuvet::check_detail

#pragma once

namespace gpuvet::check_detail {

/// The little that the checks need of std::atomic, whose header takes 0.4 s to compile as C++20.
template <class T>
class Atomic {
 public:
  constexpr explicit Atomic(T value) : value_(value) {}

  T load() const { return __atomic_load_n(&value_, __ATOMIC_ACQUIRE); }
  void store(T value) { __atomic_store_n(&value_, value, __ATOMIC_RELEASE); }
  T exchange(T value) { return __atomic_exchange_n(&value_, value, __ATOMIC_ACQ_REL); }

 private:
  T value_;
};

}  // namespace gpuvet::check_detail

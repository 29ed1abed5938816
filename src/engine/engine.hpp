#pragma once

#include "engine/passes.hpp"
#include "engine/watch_list.hpp"
#include "plan/catalogue.hpp"

namespace gpuvet {

/// Runs plans on one memory, which must outlive it, as it must outlive the tests that it makes.
class Engine {
 public:
  explicit Engine(Memory& memory) : memory_(memory) {}

  /// The test that runs `info`'s plan. It fills in the size and the seed of `input`.
  Test test(const TestInfo& info, PlanInput input);

 private:
  void run(const Steps& steps, bool locates_errors, Recorder& recorder);

  Memory& memory_;
  WatchList watch_list_;
};

}  // namespace gpuvet

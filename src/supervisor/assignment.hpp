#pragma once

#include <vector>

#include "model/job.hpp"

namespace gpuvet {

/// The work for one device. Each job gets a process of its own.
struct Assignment {
  /// Starts first, and is asked to stop when the jobs are over, however they ended.
  /// The jobs wait for its first event. May be empty.
  Job watcher;
  /// One after another, until one of them has a reason to give.
  std::vector<Job> jobs;
  /// Gets the events of all of them, in the supervisor's process.
  Emit emit;
};

}  // namespace gpuvet

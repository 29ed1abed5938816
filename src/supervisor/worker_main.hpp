#pragma once

#include <sys/types.h>

#include "model/job.hpp"

namespace gpuvet {

/// The descriptor on which a worker writes its events.
inline constexpr int kWorkerChannel = 3;

/// The life of a process just forked from `supervisor`: runs `job`, reports on `channel`, and
/// exits.
[[noreturn]] void worker_main(const Job& job, int channel, pid_t supervisor);

}  // namespace gpuvet

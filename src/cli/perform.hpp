#pragma once

#include "cli/mission.hpp"
#include "cli/output.hpp"

namespace gpuvet {

/// Checks the outputs, runs the mission with its progress on stderr, delivers the report, and
/// returns the exit code. `repeat` is for working out the time left.
int perform(const Mission& mission, const MissionOptions& options, const OutputOptions& output,
            const Repeat& repeat = {});

/// Writes to stderr if that would not block: a reader who has stopped must not stop the deadlines.
void tell(std::string_view text);

}  // namespace gpuvet

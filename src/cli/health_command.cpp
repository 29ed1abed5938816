#include <memory>

#include "cli/perform.hpp"

namespace gpuvet {

Command health_command() {
  struct Options {
    MissionOptions mission;
    OutputOptions output;
  };
  const auto options = std::make_shared<Options>();
  const auto run = [options] {
    // Every mission watches health. This one has nothing else to do.
    const auto no_duty = [](const Target& /*target*/, bool /*is_first*/) { return Duty{}; };
    return perform({.command = "health", .duty = no_duty}, options->mission, options->output);
  };
  return {"health", "Judge what the driver reports now; safe beside running jobs",
          mission_flags(options->mission) + output_flags(options->output), run};
}

}  // namespace gpuvet

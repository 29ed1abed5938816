#include <fmt/format.h>

#include <memory>

#include "cli/memory_options.hpp"
#include "cli/perform.hpp"
#include "cli/values.hpp"
#include "worker/scrub_job.hpp"

namespace gpuvet {
namespace {

struct Options {
  MissionOptions mission;
  OutputOptions output;
  ScrubRequest request{.seed = fresh_seed()};
};

int run(const Options& options) {
  check_drill(options.request.inject, options.request.claim);
  const auto duty = [&](const Target& target, bool is_first) -> Duty {
    ScrubRequest own = options.request;
    if (!is_first) own.inject.reset();
    const std::vector<std::string> stages = scrub_stages(target.device.kind);
    check_drill(own.inject, target.device, stages);
    const std::string pattern =
        own.pattern != 0 ? fmt::format(" --pattern {:#018x}", own.pattern) : "";
    return {.jobs = {scrub_job(target, own)},
            .tests = stages,
            .drill = own.inject.has_value(),
            .arguments = pattern + arguments_for(own.claim, own.inject)};
  };
  return perform({.command = "scrub", .duty = duty}, options.mission, options.output);
}

}  // namespace

Command scrub_command() {
  const auto options = std::make_shared<Options>();
  ScrubRequest& request = options->request;
  const Flags own{
      value_flag("--pattern", "HEX", "the word to write [0]", request.pattern, parse_pattern),
      inject_flag(request.inject)};
  return {"scrub", "Overwrite memory, and verify that it was",
          claim_flags(request.claim) + own + mission_flags(options->mission) +
              output_flags(options->output),
          [options] { return run(*options); }};
}

}  // namespace gpuvet

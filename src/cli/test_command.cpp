#include <fmt/format.h>

#include <memory>

#include "cli/memory_options.hpp"
#include "cli/perform.hpp"
#include "cli/proof.hpp"
#include "cli/test_choice.hpp"
#include "cli/values.hpp"
#include "model/text.hpp"

namespace gpuvet {
namespace {

struct Options {
  MissionOptions mission;
  OutputOptions output;
  TestChoice choice;
  ClaimRequest claim;
  Repeat repeat{.passes = std::nullopt};
  std::uint64_t seed = fresh_seed();
  std::optional<std::uint64_t> pattern;
  std::optional<std::uint64_t> iterations;
  std::optional<Seconds> pause;
  std::optional<Fault> inject;
};

Flags own_flags(Options& options) {
  const auto parse_iterations = [](std::string_view text) {
    return parse_between(text, 1, kMaxIterations);
  };
  return {
      value_flag("--passes", "N", "repeat with fresh seeds [1]", options.repeat.passes,
                 parse_count),
      value_flag("--duration", "TIME", "repeat for this long, and at least once",
                 options.repeat.duration, parse_time),
      switch_flag("--fail-fast", "stop a device at its first error", options.repeat.fail_fast),
      value_flag("--seed", "N", "reproduce a run [a fresh seed]", options.seed, parse_number),
      value_flag("--pattern", "HEX", "fix the word that random-word tests use", options.pattern,
                 parse_pattern),
      value_flag("--iterations", "N", "rounds of stress and address-bits [per suite]",
                 options.iterations, parse_iterations),
      value_flag("--pause", "TIME", "the wait in bit-fade [1m]", options.pause, parse_time),
      switch_flag("--mapped-memory", "test pinned system RAM through each GPU, not its own memory",
                  options.claim.mapped),
      inject_flag(options.inject),
  };
}

std::vector<std::string> names_of(const std::vector<const TestInfo*>& tests) {
  std::vector<std::string> names;
  names.reserve(tests.size());
  for (const TestInfo* test : tests) names.emplace_back(test->name);
  return names;
}

std::string arguments_for(const Options& options, const TestRequest& request) {
  std::string text = fmt::format(" --seed {:#x}", request.seed);
  const TestChoice& choice = options.choice;
  if (choice.suite->suite != Suite::kQuick) text += fmt::format(" --suite {}", choice.suite->name);
  if (choice.tests || !choice.skipped.empty()) text += " --tests " + join(request.tests, ",");
  if (options.repeat.fail_fast) text += " --fail-fast";
  if (options.pattern) text += fmt::format(" --pattern {:#018x}", *options.pattern);
  if (options.iterations) text += fmt::format(" --iterations {}", *options.iterations);
  if (options.pause) text += fmt::format(" --pause {:.12g}s", options.pause->count());
  if (options.repeat.passes) text += fmt::format(" --passes {}", *options.repeat.passes);
  if (options.repeat.duration)
    text += fmt::format(" --duration {:.12g}s", options.repeat.duration->count());
  return text + arguments_for(request.claim, request.inject);
}

int run(const Options& options) {
  check_drill(options.inject, options.claim);
  TestRequest request{.claim = options.claim,
                      .tests = names_of(options.choice.resolve()),
                      .seed = options.seed,
                      .pattern = options.pattern,
                      .iterations = options.iterations.value_or(options.choice.suite->iterations),
                      .pause = options.pause.value_or(options.choice.suite->pause),
                      .repeat = options.repeat};
  if (!request.repeat.passes && !request.repeat.duration) request.repeat.passes = 1;

  const auto duty = [&](const Target& target, bool is_first) -> Duty {
    TestRequest own = request;
    own.tests = names_of(options.choice.resolve(target.device.kind));
    own.claim.chip_only = are_all_areas(own.tests);
    if (is_first) own.inject = options.inject;
    check_drill(own.inject, target.device, own.tests);
    return {.jobs = {test_job(target, own)},
            .tests = own.tests,
            .passes = own.repeat.required_passes(),
            .drill = own.inject.has_value(),
            .arguments = arguments_for(options, own)};
  };
  const auto prove = [&](const DeviceReport& report) { return proven_by(report, request); };
  return perform({"test", request.seed, duty, request.claim.mapped, prove}, options.mission,
                 options.output, request.repeat);
}

}  // namespace

Command test_command() {
  const auto options = std::make_shared<Options>();
  return {"test", "Test memory and give a verdict",
          test_choice_flags(options->choice) + claim_flags(options->claim) + own_flags(*options) +
              mission_flags(options->mission) + output_flags(options->output),
          [options] { return run(*options); }};
}

}  // namespace gpuvet

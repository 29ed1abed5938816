#pragma once

#include <bitset>

#include "cli/memory_options.hpp"
#include "cli/mission.hpp"
#include "render/classic.hpp"
#include "supervisor/mailer.hpp"

namespace gpuvet {

struct ClassicOptions {
  MissionOptions mission;
  std::bitset<kClassicTests> enabled = ~std::bitset<kClassicTests>().set(kClassicOptIn);
  /// All but its tests, and the drill, which is for the first device alone.
  TestRequest request{.claim = {.best_effort = true},
                      .seed = fresh_seed(),
                      .iterations = 1000,
                      .pause = std::chrono::minutes{90},
                      .repeat = {.passes = std::nullopt}};
  std::optional<Fault> inject;

  std::optional<Seconds> temperature_interval;
  MailOptions mail;
  std::uint64_t verbosity = 0;
  bool interactive = false;
  bool list_tests = false;
};

/// Their order on the command line matters.
Flags classic_flags(ClassicOptions& options);

/// The whole request. Throws `UsageError` if the flags do not add up to one.
TestRequest classic_request(const ClassicOptions& options);

/// The flags of `gpuvet test` that ask for the same, each after a space.
std::string modern_arguments(const TestRequest& request);

}  // namespace gpuvet

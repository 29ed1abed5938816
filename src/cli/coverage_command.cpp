#include <unistd.h>

#include <memory>

#include "cli/output.hpp"
#include "cli/test_choice.hpp"
#include "cli/values.hpp"
#include "coverage/march_parser.hpp"
#include "render/coverage.hpp"

namespace gpuvet {
namespace {

/// The lengths of plans for more could overflow.
constexpr Bytes kLargestSize = 64 * kKiB * kGiB;

struct Options {
  TestChoice choice;
  Bytes size = 80 * kGiB;
  /// The last flag given that only plans take.
  std::optional<std::string> plan_flag;
  std::optional<coverage::WrittenMarch> march;
  bool json = false;
};

Bytes parse_size(std::string_view text) {
  const Amount amount = parse_memory(text);
  if (!std::holds_alternative<Bytes>(amount)) {
    throw UsageError("there is no device to take a percentage of; give a size, such as 80GiB");
  }
  if (std::get<Bytes>(amount) > kLargestSize) throw UsageError("the most is 64TiB");
  return round_down(std::get<Bytes>(amount), kSectorBytes);
}

coverage::WrittenMarch parse_march(std::string_view text) {
  try {
    return coverage::parse_march(text);
  } catch (const coverage::MarchError& error) {
    throw UsageError(error.what());
  }
}

Flags plan_flags(Options& options) {
  Flags flags = test_choice_flags(options.choice) +
                Flags{value_flag("--memory", "SIZE", "prove the plans for this size [80GiB]",
                                 options.size, parse_size)};
  for (Flag& flag : flags) {
    flag.take = [&options, name = flag.name, take = flag.take](const std::string& text) {
      options.plan_flag = name;
      take(text);
    };
  }
  return flags;
}

coverage::Survey survey_for(const Options& options) {
  if (!options.march) {
    return coverage::survey(options.choice.resolve(),
                            {.size = options.size, .iterations = options.choice.suite->iterations});
  }
  if (options.plan_flag) throw UsageError("--march: it cannot go with " + *options.plan_flag);
  return coverage::survey(*options.march);
}

int run(const Options& options) {
  const coverage::Survey survey = survey_for(options);
  print(options.json ? coverage_json(survey) : coverage_view(survey, Style::of(STDOUT_FILENO)));
  return 0;
}

}  // namespace

Command coverage_command() {
  const auto options = std::make_shared<Options>();
  const Flags own{
      value_flag("--march", "TEXT", "any March test, such as \"any w0; up r0 w1; down r1 w0\"",
                 options->march, parse_march),
      switch_flag("--json", "print JSON", options->json)};
  return {"coverage", "Prove which faults some tests find", plan_flags(*options) + own,
          [options] { return run(*options); }};
}

}  // namespace gpuvet

// Which tests --suite, --tests and --skip name.
#pragma once

#include "cli/command.hpp"
#include "model/device.hpp"
#include "plan/catalogue.hpp"

namespace gpuvet {

struct TestChoice {
  const SuiteInfo* suite = &all_suites().front();
  /// In place of the suite's.
  std::optional<std::vector<const TestInfo*>> tests;
  std::vector<const TestInfo*> skipped;

  /// In the order in which they run. Throws `UsageError` if there are none.
  std::vector<const TestInfo*> resolve() const;
  /// Those of them that such a device has. Throws `UsageError` if it lacks one that was named.
  std::vector<const TestInfo*> resolve(DeviceKind kind) const;
};

Flags test_choice_flags(TestChoice& choice);

}  // namespace gpuvet

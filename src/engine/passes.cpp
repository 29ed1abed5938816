#include "engine/passes.hpp"

#include "plan/seed.hpp"

namespace gpuvet {

void run_passes(std::span<const Test> tests, std::uint64_t seed, const Repeat& repeat,
                const Emit& emit) {
  PassPlanned whole;
  for (const Test& test : tests) whole.workload += test(seed).announcement.planned;
  emit(whole);

  Recorder recorder(emit, repeat.fail_fast);
  const auto start = Clock::now();
  for (std::uint64_t pass = 0; pass != repeat.passes; ++pass) {
    for (const Test& test : tests) {
      if (pass > 0 && repeat.duration && Clock::now() - start >= *repeat.duration) return;
      const Round round = test(derive(seed, pass));
      recorder.start(round.announcement);
      round.run(recorder);
      recorder.finish();
      if (recorder.should_stop()) return;
    }
  }
}

}  // namespace gpuvet

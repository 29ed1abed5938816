#pragma once

#include <vector>

#include "model/suspect.hpp"
#include "model/tally.hpp"
#include "plan/step.hpp"

namespace gpuvet {

/// Follows the first words that were wrong through the sweeps that come after, which is what tells
/// a bad cell from a transient. It costs the memory no access.
class WatchList {
 public:
  void observe(const Sweep& sweep, const Tally& tally);
  std::vector<Suspect> suspects() const;

 private:
  struct Entry {
    Suspect suspect;
    Sample last_error;
    bool rewritten = true;
  };

  std::vector<Entry> entries_;
};

/// Sets the `source` of each sample that holds what `pattern` put one address bit away.
void trace_sources(Tally& tally, const Pattern& pattern, Bytes size);

}  // namespace gpuvet

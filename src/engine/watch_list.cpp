#include "engine/watch_list.hpp"

#include <algorithm>
#include <utility>

namespace gpuvet {

void WatchList::observe(const Sweep& sweep, const Tally& tally) {
  for (const Sample& sample : tally.samples) {
    const auto same_word = [&](const Entry& entry) {
      return entry.suspect.offset == sample.offset;
    };
    if (entries_.size() < kMaxSamples && std::ranges::none_of(entries_, same_word)) {
      entries_.push_back({.suspect = {.offset = sample.offset}});
    }
  }

  // Without a sample of every error, a word that has none may still have been wrong.
  const bool all_sampled = tally.errors == tally.samples.size();
  for (auto& [suspect, last_error, rewritten] : entries_) {
    if (!contains(sweep.cells, suspect.offset)) continue;
    const auto error = std::ranges::find(tally.samples, suspect.offset, &Sample::offset);
    if (error != tally.samples.end()) {
      last_error = *error;
      suspect.bits |= error->wrong_bits();
      suspect.wrong_reads += 1;
      suspect.failures += std::exchange(rewritten, false) ? 1U : 0U;
      suspect.held_later = false;
    } else if (sweep.read && rewritten && all_sampled) {
      const Word changed = sweep.read->at(suspect.offset) ^ last_error.expected;
      if ((changed & last_error.wrong_bits()) == 0) suspect.held_later = true;
    }
    if (sweep.write) rewritten = true;
  }
}

std::vector<Suspect> WatchList::suspects() const {
  std::vector<Suspect> suspects;
  suspects.reserve(entries_.size());
  for (const Entry& entry : entries_) suspects.push_back(entry.suspect);
  return suspects;
}

void trace_sources(Tally& tally, const Pattern& pattern, Bytes size) {
  // In any other pattern, one wrong bit can look like another word's value.
  if (pattern.kind != Pattern::Kind::kRandom) return;
  for (Sample& sample : tally.samples) {
    for (Bytes bit = kWordBytes; bit < size; bit *= 2) {
      const Word theirs = pattern.at(sample.offset ^ bit);
      // The inverse is what the other word holds once the sweep has been there.
      if (sample.actual == theirs || sample.actual == ~theirs) sample.source = sample.offset ^ bit;
    }
  }
}

}  // namespace gpuvet

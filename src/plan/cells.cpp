// Counts by formula what the sweeps count by visiting, so that each checks the other.
#include "plan/cells.hpp"

#include <algorithm>
#include <bit>

namespace gpuvet {

std::uint64_t AllCells::words(Bytes size) const { return std::min(size, limit) / kWordBytes; }

std::uint64_t EveryTwentieth::words(Bytes size) const {
  return (size / kWordBytes + kPeriod - 1 - phase) / kPeriod;
}

std::uint64_t AllButTwentieth::words(Bytes size) const {
  return size / kWordBytes - spared.words(size);
}

std::uint64_t PowersOfTwo::words(Bytes size) const {
  const auto in_first = [](Bytes bytes) -> std::uint64_t {
    return bytes == 0 ? 0 : 1 + std::bit_width(bytes / kWordBytes - 1);
  };
  return size / kMiB * in_first(kMiB) + in_first(size % kMiB);
}

std::uint64_t IndexBit::words(Bytes size) const {
  return slots_below(size / kQuadBytes) * kQuadWords;
}

std::uint64_t ZeroCountBit::words(Bytes size) const {
  // Each set bit of the sector count stands for the indices that share the bits above it, have it
  // clear, and are free below it.
  std::uint64_t selected = 0;
  for (std::uint64_t rest = size / kSectorBytes; rest != 0; rest &= rest - 1) {
    const auto free_bits = static_cast<unsigned>(std::countr_zero(rest));
    const auto ones_above = static_cast<unsigned>(std::popcount(rest)) - 1;
    std::uint64_t ways = 1;
    for (unsigned ones = 0; ones <= free_bits; ++ones) {
      if (selects(ones_above + ones)) selected += ways;
      ways = ways * (free_bits - ones) / (ones + 1);
    }
  }
  return selected * (kSectorBytes / kWordBytes);
}

bool contains(const Cells& cells, Bytes offset) {
  return std::visit([&](const auto& selection) { return has_word(selection, offset); }, cells);
}

std::uint64_t slots_below(const Cells& cells, Bytes offset) {
  return std::visit(
      [&](const auto& selection) { return selection.slots_below(offset / kQuadBytes); }, cells);
}

std::uint64_t count_words(const Cells& cells, Bytes size) {
  return std::visit([&](const auto& selection) { return selection.words(size); }, cells);
}

}  // namespace gpuvet

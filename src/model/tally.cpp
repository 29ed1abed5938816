#include "model/tally.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace gpuvet {

void Tally::add(const Sample& sample, unsigned shift) {
  ++errors;
  ++regions[sample.offset >> shift];
  for (Word wrong = sample.wrong_bits(); wrong != 0; wrong &= wrong - 1) {
    ++bits[first_bit_in_sector(sample.offset) + static_cast<unsigned>(std::countr_zero(wrong))];
  }
  if (samples.size() < kMaxSamples) samples.push_back(sample);
}

Tally& Tally::operator+=(const Tally& other) {
  words_compared += other.words_compared;
  if (other.errors == 0) return *this;
  errors += other.errors;
  std::transform(bits.begin(), bits.end(), other.bits.begin(), bits.begin(), std::plus{});
  std::transform(regions.begin(), regions.end(), other.regions.begin(), regions.begin(),
                 std::plus{});
  for (const Sample& sample : other.samples) {
    if (samples.size() < kMaxSamples) samples.push_back(sample);
  }
  return *this;
}

unsigned region_shift(Bytes size) {
  const Bytes span = std::bit_ceil(std::max(size, kRegions * kSectorBytes));
  return static_cast<unsigned>(std::countr_zero(span / kRegions));
}

}  // namespace gpuvet

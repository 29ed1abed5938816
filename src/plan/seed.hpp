#pragma once

#include <cstdint>
#include <string_view>

namespace gpuvet {

/// The `index`-th of a stream of unrelated numbers that `seed` stands for (SplitMix64).
constexpr std::uint64_t derive(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t x = seed + (index + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
  x = (x ^ x >> 27) * 0x94d049bb133111ebU;
  return x ^ x >> 31;
}

/// A test's own seed, which does not depend on what runs beside it.
constexpr std::uint64_t derive(std::uint64_t seed, std::string_view name) {
  for (const char letter : name) seed = derive(seed, static_cast<std::uint64_t>(letter));
  return seed;
}

}  // namespace gpuvet

// Every test, as a function from its input to a list of steps.
#include "plan/catalogue.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "plan/march.hpp"
#include "plan/seed.hpp"

namespace gpuvet {
namespace {

constexpr Pattern kZeros = Pattern::solid(0);
constexpr Pattern kOnes = ~kZeros;

Steps operator+(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The steps of `round(0)`, `round(1)` and so on.
template <class Round>
Steps rounds(std::uint64_t count, Round round) {
  Steps steps;
  steps.reserve(count * round(0).size() + 2);
  for (unsigned i = 0; i < count; ++i) steps = std::move(steps) + round(i);
  return steps;
}

std::uint64_t random_value(const PlanInput& in) { return in.pattern.value_or(derive(in.seed, 0)); }

Pattern random_word(const PlanInput& in) {
  return Pattern::solid(static_cast<Word>(random_value(in)));
}

/// Every cell holds each value once, and is read after the transition.
Steps moving_inversions(Pattern p, Cells cells = {}) {
  return {write(p, cells), read_then_write(p, ~p, cells), read(~p, cells)};
}

Steps both_polarities(Pattern p) { return moving_inversions(p) + moving_inversions(~p); }

Steps address_bits(const PlanInput& in) {
  return rounds(in.iterations, [&](unsigned round) {
    return moving_inversions(Pattern::random(derive(in.seed, round)), PowersOfTwo{});
  });
}

Steps own_address(const PlanInput& /*in*/) {
  return {write(Pattern::own_address()), read(Pattern::own_address())};
}

Steps inversions_solid(const PlanInput& /*in*/) { return both_polarities(kZeros); }

Steps inversions_8bit(const PlanInput& /*in*/) {
  return both_polarities(Pattern::solid(0x80808080));
}

Steps inversions_random(const PlanInput& in) { return moving_inversions(random_word(in)); }

Steps block_move(const PlanInput& in) {
  return {write(Pattern::before_move(in.size)), Move{Move::Way::kOut}, Move{Move::Way::kBack},
          read(Pattern::after_move(in.size))};
}

Steps inversions_32bit(const PlanInput& /*in*/) {
  return rounds(kWordBits, [](unsigned start) { return both_polarities(Pattern::walking(start)); });
}

Steps random_sequence(const PlanInput& in) {
  return moving_inversions(Pattern::random(derive(in.seed, 0)));
}

Steps modulo_20(const PlanInput& in) {
  const Pattern p = random_word(in);
  return rounds(EveryTwentieth::kPeriod, [&](unsigned phase) -> Steps {
    const EveryTwentieth few{phase};
    return {write(p, few), write(~p, AllButTwentieth{few}), read(p, few)};
  });
}

Steps bit_fade(const PlanInput& in) {
  return {write(kZeros), Pause{in.pause}, read_then_write(kZeros, kOnes), Pause{in.pause},
          read(kOnes)};
}

Steps stress(const PlanInput& in) {
  const Pattern first = Pattern::solid64(random_value(in));
  const auto after = [&](std::uint64_t round) { return round % 2 == 0 ? first : ~first; };
  const auto invert = [&](unsigned round) -> Steps {
    return {read_then_write(after(round), after(round + 1))};
  };
  return Steps{write(first)} + rounds(in.iterations, invert) + Steps{read(after(in.iterations))};
}

/// For each value: a write that changes nothing, two reads in a row, and a write that leaves it.
/// Every write is read back. No fault of one cell needs an order among cells.
Steps single_cell(const PlanInput& /*in*/) {
  const auto from = [](Pattern p) -> Steps {
    return {read_then_write(p, p), read(p), read_then_write(p, ~p)};
  };
  return Steps{write(kZeros)} + from(kZeros) + from(kOnes) + Steps{read(kZeros)};
}

using namespace std::chrono_literals;
using enum Suite;

constexpr std::array kSuites{
    SuiteInfo{kQuick, "quick", "between jobs: about a second on a GPU", 4, 1min},
    SuiteInfo{kStandard, "standard", "for a new or suspect card: about half a minute", 20, 1min},
    SuiteInfo{kFull, "full", "everything, with retention and a long stress: minutes", 1000, 1min},
};

constexpr TestInfo on_chip(Area area, std::string_view summary) {
  return {name_of(area), {}, kQuick, summary, nullptr, false, area};
}

constexpr std::array kTests{
    TestInfo{"address-bits", 0, kQuick, "distinct values at power-of-two offsets", address_bits},
    TestInfo{"own-address", 1, kQuick, "each 64-bit word holds its offset", own_address},
    TestInfo{"inversions-solid", 2, kStandard, "moving inversions of zeros and ones",
             inversions_solid},
    TestInfo{"inversions-8bit", 3, kStandard, "moving inversions of 0x80 in every byte",
             inversions_8bit},
    TestInfo{"inversions-random", 4, kStandard, "moving inversions of one random word",
             inversions_random},
    TestInfo{"block-move", 5, kStandard, "copies half of each MiB out and back", block_move, false},
    TestInfo{"inversions-32bit", 6, kStandard, "moving inversions of a walking bit, 64 ways",
             inversions_32bit},
    TestInfo{"random-sequence", 7, kQuick, "moving inversions, every word different",
             random_sequence},
    TestInfo{"modulo-20", 8, kStandard, "every 20th word must survive writes to the rest",
             modulo_20},
    TestInfo{"bit-fade", 9, kFull, "zeros and ones must survive a pause", bit_fade},
    TestInfo{"stress", 10, kStandard, "verifies and inverts at full speed", stress},
    TestInfo{"single-cell", {}, kQuick, "all 12 static faults of one cell", single_cell},
    TestInfo{"march-c", {}, kFull, "March C- in coded rounds: 56 of 84 static faults", march_c},
    TestInfo{"march-ss", {}, kStandard, "March SS in coded rounds: all 84 static faults", march_ss},
    on_chip(Area::kShared, "each SM's shared memory (GPUs only)"),
    on_chip(Area::kRegisters, "each SM's register file (GPUs only)"),
    on_chip(Area::kConstant, "the constant bank, through each SM's cache (GPUs only)"),
    on_chip(Area::kL2, "data that never leaves L2 (GPUs only)"),
};

}  // namespace

std::span<const SuiteInfo> all_suites() { return kSuites; }

std::span<const TestInfo> all_tests() { return kTests; }

std::vector<const TestInfo*> tests_of(Suite suite) {
  std::vector<const TestInfo*> tests;
  for (const TestInfo& test : kTests) {
    if (test.suite <= suite) tests.push_back(&test);
  }
  return tests;
}

const TestInfo& test_named(std::string_view name) {
  const auto* found = std::ranges::find(kTests, name, &TestInfo::name);
  if (found == kTests.end()) throw std::out_of_range("no test is named " + std::string(name));
  return *found;
}

}  // namespace gpuvet

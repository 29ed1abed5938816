#include "worker/audit_jobs.hpp"

#include <fmt/format.h>

#include <ranges>

#include "engine/passes.hpp"
#include "model/text.hpp"
#include "worker/area_runner.hpp"

namespace gpuvet {
namespace {

constexpr const char* kPlant = "plant";
constexpr const char* kSearch = "search";

/// One memory that a marker can be left in.
struct Spot {
  std::string name;
  Bytes size = 0;
  std::function<Workload(const std::vector<Sweep>&)> workload;
  /// Runs the sweeps, whose reads only count, and returns how many bytes held the marker.
  std::function<Bytes(const std::vector<Sweep>&, Recorder&)> search;
};

Spot spot_of(Memory& memory, std::uint64_t marker) {
  const auto workload = [&](const std::vector<Sweep>& sweeps) {
    return workload_of(Steps(sweeps.begin(), sweeps.end()), memory.size());
  };
  const auto search = [&memory, marker, workload](const std::vector<Sweep>& sweeps,
                                                  Recorder& recorder) {
    if (sweeps.front().write) memory.sweep(sweeps.front(), recorder.heartbeat());
    const Census census = memory.count(marker, recorder.heartbeat());
    recorder.record(workload(sweeps), {.words_compared = census.searched_bytes / kWordBytes});
    return census.matched_bytes;
  };
  return {std::string(kDeviceMemory), memory.size(), workload, search};
}

Spot spot_of(onchip::Chip& chip, Area area) {
  AreaRunner runner(chip, area);
  return {std::string(name_of(area)), runner.extent().covered_by(runner.extent().sms),
          std::bind_front(&AreaRunner::workload_of, runner),
          [runner](const std::vector<Sweep>& sweeps, Recorder& recorder) mutable {
            return runner.run({.sweeps = sweeps, .searches = true}, recorder).matched_bytes;
          }};
}

/// Any kernel spoils some registers, so they are planted last and searched first.
std::vector<Spot> spots_of(Memory& memory, onchip::Chip* chip, std::uint64_t marker) {
  std::vector<Spot> spots{spot_of(memory, marker)};
  if (chip == nullptr) return spots;
  for (const Area area : {Area::kConstant, Area::kLocal, Area::kShared, Area::kRegisters}) {
    spots.push_back(spot_of(*chip, area));
  }
  return spots;
}

Round plant(const std::vector<Spot>& spots, Pattern marker) {
  const std::vector control{write(marker), read(marker)};
  const std::vector again{read(marker)};
  Workload planned;
  for (const Spot& spot : spots) (planned += spot.workload(control)) += spot.workload(again);

  const auto run = [=](Recorder& recorder) {
    for (const Spot& spot : spots) {
      const Bytes found = spot.search(control, recorder);
      recorder.emit(Traces{spot.name, spot.size, found, spot.search(again, recorder)});
      if (found == spot.size) continue;
      throw Abandon(Code::kSelfCheck,
                    fmt::format("the control run found {} of the {} bytes planted in {}",
                                grouped(found), grouped(spot.size), spot.name));
    }
  };
  return {{kPlant, planned, false}, run};
}

Round search(const std::vector<Spot>& spots, Pattern marker, bool inject_residue) {
  std::vector sweeps{read(marker)};
  if (inject_residue) sweeps.insert(sweeps.begin(), write(marker));
  Workload planned;
  for (const Spot& spot : spots) planned += spot.workload(sweeps);

  const auto run = [=](Recorder& recorder) {
    for (const Spot& spot : std::views::reverse(spots)) {
      const Bytes found = spot.search(sweeps, recorder);
      recorder.emit(
          Traces{.memory = spot.name, .next_process_bytes = found, .searched_bytes = spot.size});
      if (found == 0) continue;
      recorder.emit(Reason{Code::kResidue,
                           fmt::format("{} of one process's marker was in {} for the next to read",
                                       size_text(found), spot.name)});
    }
  };
  return {{kSearch, planned, false}, run};
}

/// The memory is not self-checked, which would overwrite some. The control run stands for that.
Job job_of(const Target& target, const AuditRequest& request,
           const std::function<Round(const std::vector<Spot>&, Pattern)>& make_round) {
  return [=](const Link& link) {
    with_memory(target, request.claim, link, [&](Memory& memory, onchip::Chip* chip) {
      const Test test = [&](std::uint64_t /*seed*/) {
        return make_round(spots_of(memory, chip, request.marker), Pattern::solid64(request.marker));
      };
      run_passes({&test, 1}, 0, {}, link.emit);
    });
  };
}

}  // namespace

std::vector<std::string> audit_stages() { return {kPlant, kSearch}; }

std::vector<Job> audit_jobs(const Target& target, const AuditRequest& request) {
  const auto second = [request](const std::vector<Spot>& spots, Pattern marker) {
    return search(spots, marker, request.inject_residue);
  };
  return {job_of(target, request, plant), job_of(target, request, second)};
}

}  // namespace gpuvet

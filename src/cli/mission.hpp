// What every command that works on devices does: find them, supervise a crew for each, and judge.
#pragma once

#include <span>

#include "cli/command.hpp"
#include "cli/selection.hpp"
#include "report/verdict.hpp"
#include "supervisor/supervisor.hpp"
#include "worker/jobs.hpp"

namespace gpuvet {

struct MissionOptions {
  /// Empty means all GPUs.
  std::vector<Selector> devices;
  std::optional<std::uint64_t> expect_gpus;
  Deadlines deadlines;
  bool strict = false;
  std::optional<std::string> host;
};

Flags mission_flags(MissionOptions& options);

/// What one device is to do, and to show for it.
struct Duty {
  std::vector<Job> jobs;
  /// The names that the jobs will report.
  std::vector<std::string> tests;
  std::uint64_t passes = 1;
  bool drill = false;
  /// The arguments that repeat it, after the command and the device.
  std::string arguments;
};

struct Mission {
  std::string command;
  std::optional<std::uint64_t> seed;
  /// Called for each device before anything runs, so it may still throw `UsageError`.
  std::function<Duty(const Target&, bool is_first)> duty;
  /// Each GPU takes a region of system RAM, too.
  bool maps_ram = false;
  /// What a device's tests have proven. It may be empty.
  std::function<std::optional<Proven>(const DeviceReport&)> prove;
};

/// Sees a mission as it goes. Any member may be empty.
struct Spectator {
  /// Before anything runs, so it may still throw `UsageError`.
  std::function<void(const Discovered&, const Selection&)> on_selection;
  /// After `event` has been added to its device's evidence.
  std::function<void(const Evidence&, const Event&)> on_event;
  /// Several times a second.
  std::function<void(std::span<const Evidence>)> on_tick;
  /// Asked after each tick. An answer ends the work on every device.
  std::function<std::optional<Reason>()> reason_to_stop;
};

Report run_mission(const Mission& mission, const MissionOptions& options,
                   const Spectator& spectator);

/// Asks a worker for the GPUs. If it does not finish, that is the obstacle.
Discovered discover(Supervisor& supervisor, bool numbers_choose);

/// GPUVET_HOST, else SLURMD_NODENAME, else the short host name.
std::string default_host_name();

}  // namespace gpuvet

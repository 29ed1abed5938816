#include "cli/mission.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "cli/values.hpp"
#include "cli/version.hpp"
#include "model/text.hpp"

namespace gpuvet {
namespace {

std::string parse_host(const std::string& text) {
  if (text.empty()) throw UsageError("the name is empty");
  return text;
}

Selection choose(Supervisor& supervisor, const MissionOptions& options, const Spectator& spectator,
                 std::vector<Reason>& reasons) {
  const std::vector<Selector> selectors =
      options.devices.empty() ? std::vector<Selector>(1) : options.devices;
  const bool wants_gpus = names_a_gpu(selectors) || options.expect_gpus;
  const bool numbers_choose =
      std::ranges::count(selectors, Selector::Kind::kIndex, &Selector::kind) > 0;
  const Discovered found = wants_gpus ? discover(supervisor, numbers_choose) : Discovered{};

  Selection selection = select_devices(selectors, found);
  if (spectator.on_selection) spectator.on_selection(found, selection);
  reasons = selection.missing;
  const auto present = static_cast<std::uint64_t>(
      std::ranges::count_if(found.gpus, [](const Device& gpu) { return gpu.uuid.has_value(); }));
  if (options.expect_gpus > present) {
    reasons.push_back({Code::kNoDevice, "expected " + count_text(*options.expect_gpus, "GPU") +
                                            " and found " + std::to_string(present)});
  }
  return selection;
}

std::string reproduction(const Mission& mission, const Device& device, const Duty& duty,
                         bool strict) {
  const std::string name =
      device.kind == DeviceKind::kHost ? "host" : device.uuid.value_or(device.id);
  return "gpuvet " + mission.command + " --device " + name + duty.arguments +
         (strict ? " --strict" : "");
}

}  // namespace

Flags mission_flags(MissionOptions& options) {
  return {
      {"--device", "LIST",
       "all, auto, host, CUDA indices, UUIDs, PCI addresses or /dev/nvidiaN [all]",
       [&](const std::string& list) { add_selectors(list, options.devices); }},
      value_flag("--expect-gpus", "N", "fewer visible GPUs than this is no pass",
                 options.expect_gpus, parse_number),
      value_flag("--timeout", "TIME", "deadline for the whole command [none]",
                 options.deadlines.timeout, parse_deadline),
      value_flag("--stall-timeout", "TIME", "a worker with no progress for this long is hung [30s]",
                 options.deadlines.stall_timeout, parse_deadline),
      switch_flag("--strict", "fail on warnings", options.strict),
      value_flag("--host", "NAME", "the host's name in the report", options.host, parse_host),
  };
}

Report run_mission(const Mission& mission, const MissionOptions& options,
                   const Spectator& spectator) {
  Supervisor supervisor(options.deadlines);
  Report report{.command = mission.command,
                .version = version(),
                .host = options.host.value_or(default_host_name()),
                .started = utc_now(),
                .seed = mission.seed};
  const Selection selection = choose(supervisor, options, spectator, report.reasons);
  report.notes = selection.notes;
  const auto takes_ram = [&](const Device& device) {
    return mission.maps_ram || device.kind == DeviceKind::kHost;
  };
  const HostShare host_share =
      HostShare::among(static_cast<unsigned>(std::ranges::count_if(selection.devices, takes_ram)));

  std::vector<Evidence> evidence(selection.devices.size());
  std::vector<Expectation> expectations;
  std::vector<Assignment> assignments;
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    const Device& device = selection.devices[i];
    Duty duty = mission.duty({device, host_share}, i == 0);
    evidence[i].report = {.device = device,
                          .reproduce = reproduction(mission, device, duty, options.strict)};
    if (device.obstacle) {
      evidence[i].add(*device.obstacle);
      duty.jobs.clear();
    }
    report.injected = report.injected || duty.drill;
    expectations.push_back({duty.tests, duty.passes, options.strict, duty.drill});
    assignments.push_back({health_job(device), duty.jobs, [&, i](const Event& event) {
                             evidence[i].add(event);
                             if (spectator.on_event) spectator.on_event(evidence[i], event);
                           }});
  }
  supervisor.run(assignments, [&] {
    if (spectator.on_tick) spectator.on_tick(evidence);
    if (spectator.reason_to_stop) supervisor.stop_for(spectator.reason_to_stop());
  });

  for (std::size_t i = 0; i < evidence.size(); ++i) {
    report.devices.push_back(judge(evidence[i], expectations[i]));
    if (mission.prove) report.devices.back().proven = mission.prove(report.devices.back());
  }
  report.time = supervisor.elapsed();
  return report;
}

Discovered discover(Supervisor& supervisor, bool numbers_choose) {
  Discovered found;
  const Emit collect = [&](const Event& event) {
    if (const auto* update = std::get_if<Discovered>(&event)) found = *update;
    if (const auto* reason = std::get_if<Reason>(&event)) {
      found.obstacle = {reason->code, "while looking for GPUs: " + reason->message};
    }
  };
  supervisor.run(std::array{Assignment{.jobs = {discovery_job(numbers_choose)}, .emit = collect}});
  return found;
}

std::string default_host_name() {
  for (const char* variable : {"GPUVET_HOST", "SLURMD_NODENAME"}) {
    const char* name = std::getenv(variable);
    if (name != nullptr && *name != '\0') return name;
  }
  std::array<char, HOST_NAME_MAX + 1> buffer{};
  or_throw(gethostname(buffer.data(), buffer.size()), "gethostname");
  const std::string name = buffer.data();
  return name.substr(0, name.find('.'));
}

}  // namespace gpuvet

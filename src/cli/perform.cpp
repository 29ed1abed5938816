#include "cli/perform.hpp"

#include <poll.h>

#include <map>

#include "render/progress.hpp"

namespace gpuvet {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";
constexpr Seconds kRedrawInterval{0.1};
/// After the first pass, a log gets a line this often for each device.
constexpr Seconds kLogInterval{10};

bool is_due(Clock::time_point& last, Seconds interval) {
  if (Clock::now() - last < interval) return false;
  last = Clock::now();
  return true;
}

Spectator bar_on_terminal(const Repeat& repeat) {
  return {.on_tick = [repeat, drawn = Clock::now()](std::span<const Evidence> devices) mutable {
    if (!is_due(drawn, kRedrawInterval)) return;
    // With wrapping off, a narrow terminal cuts the line instead of scrolling.
    tell(std::string(kClearLine) + "\033[?7l" + progress_bar(devices, repeat) + "\033[?7h");
  }};
}

Spectator lines_in_log(const Repeat& repeat) {
  return {.on_event = [repeat, logged = std::map<std::string, Clock::time_point>()](
                          const Evidence& device, const Event& event) mutable {
    if (!std::holds_alternative<TestFinished>(event)) return;
    const bool first_pass = device.report.tests.at(device.current).passes == 1;
    if (is_due(logged[device.report.device.id], first_pass ? Seconds{0} : kLogInterval)) {
      tell(progress_line(device, repeat));
    }
  }};
}

}  // namespace

int perform(const Mission& mission, const MissionOptions& options, const OutputOptions& output,
            const Repeat& repeat) {
  check_outputs(output, options.host.value_or(default_host_name()));
  const bool draws_bar = !output.quiet && is_terminal(STDERR_FILENO);
  Spectator progress;
  if (!output.quiet) progress = draws_bar ? bar_on_terminal(repeat) : lines_in_log(repeat);
  Report report = run_mission(mission, options, progress);
  if (draws_bar) tell(kClearLine);
  return deliver(std::move(report), output);
}

void tell(std::string_view text) {
  pollfd stream{.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&stream, 1, 0) <= 0) return;
  [[maybe_unused]] const auto best_effort = ::write(STDERR_FILENO, text.data(), text.size());
}

}  // namespace gpuvet

#include "cli/classic/classic.hpp"

#include <iostream>
#include <map>

#include "cli/classic/narrator.hpp"
#include "cli/classic/referee.hpp"
#include "cli/output.hpp"

namespace gpuvet {
namespace {

constexpr const char* kSummary =
    "Tests GPU memory: gpuvet, with the flags and the output of cuda_memtest.\n"
    "Flags apply from left to right. Exit codes: 0 pass, 25 wrong command line,\n"
    "CUDA's code if CUDA gave one, 255 anything else.";

/// How long the end of a run waits for `mail`.
constexpr std::chrono::seconds kMailGrace{1};

Mission mission_for(const TestRequest& request, const std::optional<Fault>& inject) {
  const auto duty = [=](const Target& target, bool is_first) -> Duty {
    TestRequest own = request;
    if (is_first) own.inject = inject;
    return {.jobs = {test_job(target, own)},
            .tests = own.tests,
            .passes = own.repeat.required_passes(),
            .drill = own.inject.has_value(),
            .arguments = modern_arguments(own)};
  };
  return {"test", request.seed, duty, request.claim.mapped};
}

/// With no GPU at all, the machine is at fault and not the command line.
void refuse_absent_gpu(const Discovered& found, const Selection& selection) {
  if (found.gpus.empty() || selection.missing.empty()) return;
  throw UsageError("--device: " + selection.missing.front().message);
}

int run(const ClassicOptions& options) {
  const TestRequest request = classic_request(options);
  const std::string host = default_host_name();
  Console console;
  Voice general(console, host, {.id = "0"}, options.mail);
  if (!options.mail.recipients.empty() && !has_mail_program()) {
    general.warn("no mail can be sent: there is no 'mail' on the PATH");
  }

  Referee referee(request);
  std::map<std::string, Narrator> narrators;
  const auto narrator_of = [&](const DeviceReport& report) -> Narrator& {
    return narrators.try_emplace(report.device.id, options, console, host, report.device)
        .first->second;
  };
  const auto on_event = [&](const Evidence& evidence, const Event& event) {
    narrator_of(evidence.report).hear(evidence, event);
    referee.hear(evidence, event);
    const auto* reason = std::get_if<Reason>(&event);
    if (reason != nullptr && referee.is_signal(*reason)) console.hurry();
  };
  const auto on_tick = [&](std::span<const Evidence> devices) {
    for (const Evidence& evidence : devices) narrator_of(evidence.report).review(evidence);
    referee.review(devices);
  };
  const auto reason_to_stop = [&] {
    return console.failure() ? console.failure() : referee.reason_to_stop();
  };
  Report report = run_mission(mission_for(request, options.inject), options.mission,
                              {refuse_absent_gpu, on_event, on_tick, reason_to_stop});

  const auto deadline = Clock::now() + kMailGrace;
  for (DeviceReport& device : report.devices) {
    referee.settle(device);
    narrator_of(device).conclude(device, deadline);
  }
  if (const auto& failure = console.failure(); failure && verdict_of(report) == Verdict::kPass) {
    report.reasons.push_back(*failure);
  }
  for (const Reason& reason : report.reasons) general.alarm({printable(reason.message)});
  general.mailer().finish(deadline);
  return classic_exit_code(report);
}

}  // namespace

int classic_main(const std::vector<std::string>& arguments) {
  try {
    ClassicOptions options;
    if (!parse_in_order(kClassicName, kSummary, classic_flags(options), arguments)) {
      return kClassicUsageExit;
    }
    if (!options.list_tests) return run(options);
    print(classic_listing());
    return 0;
  } catch (const UsageError& error) {
    std::cerr << "ERROR: " << printable(error.what()) << "\nTry 'cuda_memtest --help'.\n";
    return kClassicUsageExit;
  } catch (const std::exception& error) {
    std::cerr << "ERROR: " << printable(error.what()) << '\n';
    return kClassicFailureExit;
  }
}

}  // namespace gpuvet

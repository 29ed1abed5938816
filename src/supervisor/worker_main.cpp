#include "supervisor/worker_main.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <csignal>

#include "supervisor/descriptor.hpp"
#include "supervisor/wire.hpp"

namespace gpuvet {
namespace {

/// Ctrl-C, `timeout` and schedulers signal every process of a job. The supervisor gets the time to
/// call that an interruption, so that it does not look like a crash.
void die_after_supervisor(int signal) {
  poll(nullptr, 0, 500);  // NOLINT(bugprone-signal-handler): POSIX allows it.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void isolate(int channel, pid_t supervisor) {
  prctl(PR_SET_NAME, "gpuvet-worker");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) _exit(1);

  std::signal(SIGINT, die_after_supervisor);
  std::signal(SIGTERM, die_after_supervisor);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  // A worker stuck in the driver cannot be killed, so it must hold none of the caller's pipes.
  or_throw(dup2(channel, kWorkerChannel), "dup2");
  const int nowhere = or_throw(open("/dev/null", O_RDWR), "/dev/null");
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, standard);
  closefrom(kWorkerChannel + 1);
}

bool wait_for_stop(Seconds patience) {
  pollfd channel{.fd = kWorkerChannel, .events = POLLIN};
  return poll(&channel, 1, static_cast<int>(patience.count() * 1000)) > 0;
}

void run(const Job& job) {
  WireWriter writer;
  const Emit emit = [&](const Event& event) { write_all(kWorkerChannel, writer.line(event)); };
  try {
    job({emit, wait_for_stop});
  } catch (const Abandon& abandon) {
    emit(abandon.reason());
  } catch (const std::exception& error) {
    emit(Reason{Code::kCrashed, std::string("the worker gave up: ") + error.what()});
  }
  write_all(kWorkerChannel, writer.last_line());
}

}  // namespace

void worker_main(const Job& job, int channel, pid_t supervisor) {
  // Nothing may unwind into the supervisor's frames, or run its exit handlers.
  try {
    isolate(channel, supervisor);
    run(job);
    _exit(0);
  } catch (...) {
    _exit(1);
  }
}

}  // namespace gpuvet

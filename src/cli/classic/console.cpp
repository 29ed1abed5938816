#include "cli/classic/console.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <system_error>
#include <utility>

#include "cli/output.hpp"

namespace gpuvet {
namespace {

constexpr int kPollMilliseconds = 50;
constexpr std::chrono::seconds kLastPatience{1};

/// The supervisor has these blocked, and cannot take them while we wait.
bool signal_is_pending() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGINT) == 1 || sigismember(&pending, SIGTERM) == 1;
}

}  // namespace

void Console::out(const std::string& line) {
  end_open_line();
  write_out(line + '\n');
}

void Console::err(const std::string& line) {
  end_open_line();
  if (wait_for_room(STDERR_FILENO)) std::cerr << line + '\n';
}

void Console::redraw(const std::string& line) {
  open_width_ = std::max(open_width_, line.size());
  write_out('\r' + line + std::string(open_width_ - line.size(), ' '));
}

void Console::hurry() {
  if (!patient_until_) patient_until_ = Clock::now() + kLastPatience;
}

bool Console::wait_for_room(int descriptor) {
  pollfd stream{.fd = descriptor, .events = POLLOUT};
  for (int timeout = 0; poll(&stream, 1, timeout) == 0; timeout = kPollMilliseconds) {
    if (signal_is_pending()) hurry();
    if (patient_until_ && Clock::now() >= *patient_until_) return false;
  }
  return true;
}

void Console::write_out(const std::string& text) {
  try {
    if (wait_for_room(STDOUT_FILENO)) print(text);
  } catch (const std::system_error& error) {
    failure_ = {Code::kOutputFailed, "cannot write stdout: " + error.code().message()};
  }
}

void Console::end_open_line() {
  if (std::exchange(open_width_, 0) > 0) write_out("\n");
}

}  // namespace gpuvet

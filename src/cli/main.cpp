#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <iostream>

#include "cli/classic/classic.hpp"
#include "cli/command.hpp"
#include "model/reason.hpp"

namespace {

/// Whatever is wrong with an output must come back as an error, and leave the verdict to be told.
void guard_outputs() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A closed stdout must stay unwritable, and not become the next file that is opened.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  guard_outputs();
  if (std::string_view(program_invocation_short_name) == gpuvet::kClassicName) {
    return gpuvet::classic_main({argv + 1, argv + argc});
  }
  try {
    return gpuvet::dispatch(gpuvet::all_commands(), {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "gpuvet: " << error.what() << '\n';
    return gpuvet::exit_code(gpuvet::Verdict::kInconclusive);
  }
}

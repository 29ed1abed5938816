// Commands and their flags, as data.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpuvet {

/// The command line is wrong. Nothing has run, and the exit code is 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Flag {
  /// "--memory", or a word in capitals for a list of operands.
  std::string name;
  /// "SIZE", or empty for a switch.
  std::string value_name;
  std::string help;
  /// Called for each occurrence, in order. The flag's name is put before any `UsageError`.
  std::function<void(const std::string&)> take;
};

using Flags = std::vector<Flag>;

inline Flags operator+(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Flag switch_flag(std::string name, std::string help, bool& value) {
  return {std::move(name), "", std::move(help), [&value](const std::string&) { value = true; }};
}

/// A flag that sets `value` to what `parse` makes of its text.
template <class Value, class Parse>
Flag value_flag(std::string name, std::string value_name, std::string help, Value& value,
                Parse parse) {
  return {std::move(name), std::move(value_name), std::move(help),
          [&value, parse](const std::string& text) { value = parse(text); }};
}

struct Command {
  std::string name;
  std::string summary;
  /// They fill in options that `run` owns.
  Flags flags;
  /// Returns the exit code.
  std::function<int()> run;
};

Command test_command();
Command list_command();
Command health_command();
Command scrub_command();
Command audit_command();
Command report_command();
Command coverage_command();

/// In the order of the help.
std::vector<Command> all_commands();

/// For a program with no commands, whose flags act from left to right. Returns false if it has
/// printed the help instead. Throws `UsageError`.
bool parse_in_order(const std::string& program, const std::string& summary, const Flags& flags,
                    std::vector<std::string> arguments);

/// Parses the command line, runs the command that it names, and returns the exit code.
int dispatch(const std::vector<Command>& commands, std::vector<std::string> arguments);

}  // namespace gpuvet

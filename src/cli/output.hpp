// Getting a verdict out: to stdout, to files, and as the exit code, all in agreement.
#pragma once

#include "cli/command.hpp"
#include "render/style.hpp"
#include "report/report.hpp"

namespace gpuvet {

struct Fleet;

enum class Format { kTerminal, kVerdictLine, kJson, kHtml, kPrometheus };

struct OutputFile {
  /// `%h` in it stands for the host.
  std::string path;
  Format format;
};

struct OutputOptions {
  bool json = false;
  bool quiet = false;
  std::vector<OutputFile> files;
};

Flags output_flags(OutputOptions& options);

/// The host's name never adds a folder to the path.
std::string path_for(const OutputFile& file, std::string host);

/// Throws `UsageError` unless each file can be written. Call it before the work.
void check_outputs(const OutputOptions& options, const std::string& host);

/// Anything that has a verdict and views.
struct Deliverable {
  std::string host;
  std::function<Verdict()> verdict;
  std::function<std::string(Format, Style)> render;
  /// Adds a reason that belongs to no device.
  std::function<void(const Reason&)> amend;
};

/// Writes the files and stdout, and returns the exit code. An output that fails becomes a reason in
/// the others, and leaves what the file held before.
int deliver(const Deliverable& result, const OutputOptions& options);
int deliver(Report report, const OutputOptions& options);
int deliver(Fleet fleet, const std::string& host, const OutputOptions& options);

/// Writes to stdout. Throws std::system_error if it cannot.
void print(std::string_view text);

}  // namespace gpuvet

#include <memory>

#include "cli/memory_options.hpp"
#include "cli/perform.hpp"
#include "cli/values.hpp"
#include "worker/audit_jobs.hpp"

namespace gpuvet {
namespace {

struct Options {
  MissionOptions mission;
  OutputOptions output;
  AuditRequest request;
};

bool parse_drill(std::string_view text) {
  parse_name(text, std::array{std::string(name_of(Code::kResidue))}, "drill of audit");
  return true;
}

int run(const Options& options) {
  const auto duty = [&](const Target& target, bool is_first) -> Duty {
    AuditRequest own = options.request;
    // No flag sets the marker, so that nobody can search for a value that is not their own.
    own.marker = fresh_seed();
    own.inject_residue = own.inject_residue && is_first;
    return {.jobs = audit_jobs(target, own),
            .tests = audit_stages(),
            .drill = own.inject_residue,
            .arguments =
                arguments_for(own.claim, {}) + (own.inject_residue ? " --inject residue" : "")};
  };
  return perform({.command = "audit", .duty = duty}, options.mission, options.output);
}

}  // namespace

Command audit_command() {
  const auto options = std::make_shared<Options>();
  const Flags own{value_flag("--inject", "FAULT", "a drill on the first device: residue",
                             options->request.inject_residue, parse_drill)};
  return {"audit", "Check whether one process's data is visible to the next",
          claim_flags(options->request.claim) + own + mission_flags(options->mission) +
              output_flags(options->output),
          [options] { return run(*options); }};
}

}  // namespace gpuvet

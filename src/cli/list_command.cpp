#include <memory>

#include "cli/mission.hpp"
#include "cli/output.hpp"
#include "render/listing.hpp"
#include "report/json.hpp"

namespace gpuvet {
namespace {

struct Options {
  bool tests = false;
  bool json = false;
};

std::string list_devices(bool json, Style style) {
  Supervisor supervisor({});
  auto [devices, obstacle] = discover(supervisor, true);
  devices.push_back(host_device("host"));
  return json ? to_json_text(devices, obstacle) : devices_view(devices, obstacle, style);
}

int run(const Options& options) {
  const Style style = Style::of(STDOUT_FILENO);
  if (options.tests) {
    print(options.json ? catalogue_json() : catalogue_view(style));
  } else {
    print(list_devices(options.json, style));
  }
  return 0;
}

}  // namespace

Command list_command() {
  const auto options = std::make_shared<Options>();
  return {"list",
          "List devices, or tests and suites",
          {switch_flag("--tests", "list tests and suites instead of devices", options->tests),
           switch_flag("--json", "print JSON", options->json)},
          [options] { return run(*options); }};
}

}  // namespace gpuvet

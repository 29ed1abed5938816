#include "render/fleet_terminal.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "render/fleet_text.hpp"
#include "render/table.hpp"
#include "render/terminal.hpp"
#include "report/advice.hpp"

namespace gpuvet {
namespace {

constexpr std::size_t kCleanHostsNamed = 16;

/// Without the devices, the first reason says what to do.
std::string reasons_view(const std::vector<Reason>& reasons, Style style, std::string_view indent) {
  if (reasons.empty()) return "";
  std::vector<Row> facts;
  add_reasons(reasons, style, facts);
  facts.push_back({style.bold("What to do"), std::string(advice_for(reasons.front().code))});
  return table(facts, "<<", indent);
}

std::string device_view(const Standing& standing, Style style) {
  std::vector<Row> facts;
  add_reasons(standing.reasons, style, facts);
  add_warnings(standing.warnings, style, facts);
  add_diagnosis(standing.run.result().diagnosis, facts);
  for (const std::string& note : standing.notes) facts.push_back({"Note", printable(note)});
  for (const std::string& line : history_text(standing))
    facts.push_back({"Also failed", printable(line)});
  if (standing.action) facts.push_back({style.bold("What to do"), printable(*standing.action)});

  const Device& device = standing.device();
  return fmt::format(
      "  {}  {}  {}  {}\n{}", style.bold(printable(label(device))),
      style.tinted(standing.verdict, name_of(standing.verdict)),
      printable(device.name.value_or("")),
      style.dim(printable((device.uuid ? *device.uuid + "  " : "") + run_text(standing.run))),
      table(facts, "<<", "    "));
}

std::string host_view(const Host& host, Style style) {
  std::string text = style.bold(printable(host.name)) + "  " +
                     style.tinted(host.verdict, name_of(host.verdict)) + '\n';
  text += reasons_view(host.reasons, style, "  ");
  for (const Standing& device : host.devices) {
    if (device.is_notable()) text += device_view(device, style);
  }
  return text + '\n';
}

std::string clean_hosts_view(const Fleet& fleet) {
  std::vector<std::string> names;
  for (const Host& host : fleet.hosts) {
    if (!host.is_notable()) names.push_back(printable(host.name));
  }
  if (names.empty()) return "";
  const std::string list = names.size() <= kCleanHostsNamed ? ": " + join(names, ", ") : "";
  return count_text(names.size(), "host") + " passed cleanly" + list + '\n';
}

}  // namespace

std::string verdict_line(const Fleet& fleet, Style style) {
  const auto concern = first_concern(fleet);
  return verdict_word(verdict_of(fleet), style) + ' ' +
         (concern ? reason_text(concern->reason) : extent_text(fleet)) + '\n';
}

std::string terminal_view(const Fleet& fleet, Style style) {
  const Census census = Census::of(fleet);
  std::string text = fmt::format("gpuvet report: {}, from {}\n\n", extent_text(fleet),
                                 count_text(census.reports, "report"));
  for (const Host& host : fleet.hosts) {
    if (host.is_notable()) text += host_view(host, style);
  }
  if (!fleet.reasons.empty()) text += reasons_view(fleet.reasons, style, "") + '\n';
  text += clean_hosts_view(fleet);
  text += fmt::format("Devices: {} failed, {} inconclusive, {} passed; {} with warnings\n\n",
                      grouped(census.count(Verdict::kFail)),
                      grouped(census.count(Verdict::kInconclusive)),
                      grouped(census.count(Verdict::kPass)), grouped(census.warned));
  return text + verdict_line(fleet, style);
}

}  // namespace gpuvet

#include "report/fleet.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "report/advice.hpp"
#include "report/peers.hpp"

namespace gpuvet {
namespace {

/// node9 comes before node10.
bool in_natural_order(const std::string& first, const std::string& second) {
  return strverscmp(first.c_str(), second.c_str()) < 0;
}

std::string lower_case(std::string name) {
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

bool is_real_test(const SavedReport* saved) {
  return saved->outline.command == "test" && !saved->outline.injected;
}

/// A report's reasons stand until a later test. A job's prolog tests only that job's GPUs, so a
/// missing GPU stands until a later test has seen more of them.
std::vector<Reason> open_reasons(std::span<const SavedReport* const> newest_first) {
  const bool has_test = std::ranges::any_of(newest_first, is_real_test);
  std::vector<Reason> open;
  std::set<std::pair<Code, std::string_view>> seen;
  std::optional<std::ptrdiff_t> most_gpus_since;
  for (const SavedReport* saved : newest_first) {
    const Report& report = saved->outline;
    const auto gpus = std::ranges::count(report.devices, DeviceKind::kCuda,
                                         [](const DeviceReport& each) { return each.device.kind; });
    for (const Reason& reason : report.reasons) {
      const bool counts =
          !has_test || is_real_test(saved) ||
          (!report.injected && (is_trouble(reason) || reason.code == Code::kUnreadable ||
                                verdict_of(reason.code) == Verdict::kFail));
      const bool cleared =
          reason.code == Code::kNoDevice ? most_gpus_since > gpus : most_gpus_since.has_value();
      if (counts && !cleared && seen.emplace(reason.code, reason.message).second)
        open.push_back(reason);
    }
    if (is_real_test(saved)) most_gpus_since = std::max(most_gpus_since.value_or(0), gpus);
  }
  return open;
}

void judge_reports(Host& host) {
  // The text settles ties, so that the order of the files cannot matter, and shows copies.
  std::ranges::sort(host.reports, std::greater{}, [](const SavedReport* saved) {
    return std::tuple(saved->started, verdict_of(saved->outline), std::string_view(saved->json));
  });
  const auto copies = std::ranges::unique(host.reports, {}, &SavedReport::json);
  host.reports.erase(copies.begin(), copies.end());
  host.reasons = open_reasons(host.reports);

  std::map<std::string_view, std::vector<Run>> runs;
  for (const SavedReport* saved : host.reports) {
    for (std::size_t place = 0; place < saved->outline.devices.size(); ++place) {
      const Device& device = saved->outline.devices[place].device;
      runs[device.uuid ? *device.uuid : device.id].push_back({saved, place});
    }
  }
  host.devices.reserve(runs.size());
  for (auto& [identity, own] : runs) host.devices.push_back(stand(std::move(own)));
  std::ranges::sort(host.devices, [](const Standing& first, const Standing& second) {
    const Device& one = first.device();
    const Device& other = second.device();
    return one.id == other.id ? one.uuid < other.uuid : in_natural_order(one.id, other.id);
  });
  std::ranges::sort(host.reports, std::greater{}, [](const SavedReport* saved) {
    return std::tuple(verdict_of(saved->outline), saved->started, std::string_view(saved->json));
  });
}

void fail_on_warnings(Standing& device) {
  if (device.warnings.empty() || device.verdict == Verdict::kFail) return;
  device.reasons.insert(device.reasons.begin(), device.warnings.begin(), device.warnings.end());
  device.verdict = Verdict::kFail;
  device.action = advice_for(device.reasons.front().code);
}

void conclude(Host& host, bool strict) {
  host.verdict = verdict_of(host.reasons);
  for (Standing& device : host.devices) {
    if (strict) fail_on_warnings(device);
    host.verdict = std::max(host.verdict, device.verdict);
  }
}

bool comes_first(const Host& first, const Host& second) {
  const std::pair one(first.verdict, first.is_notable());
  const std::pair other(second.verdict, second.is_notable());
  return one == other ? in_natural_order(first.name, second.name) : one > other;
}

}  // namespace

bool Host::is_missing() const {
  return std::ranges::count(reasons, Code::kMissingHost, &Reason::code) > 0;
}

bool Host::is_notable() const {
  return verdict != Verdict::kPass || std::ranges::any_of(devices, &Standing::is_notable);
}

Fleet merge(Archive archive, bool strict) {
  Fleet fleet{.reports = std::make_shared<std::vector<SavedReport>>(std::move(archive.reports)),
              .reasons = std::move(archive.unreadable)};
  std::map<std::string, Host> hosts;
  const auto host_named = [&](const std::string& name) -> Host& {
    return hosts.try_emplace(lower_case(name), Host{.name = name}).first->second;
  };
  for (const SavedReport& saved : *fleet.reports)
    host_named(saved.outline.host).reports.push_back(&saved);
  for (auto& [key, host] : hosts) judge_reports(host);
  for (const std::string& name : archive.expected_hosts) {
    Host& host = host_named(name);
    if (host.is_missing() || std::ranges::any_of(host.reports, is_real_test)) continue;
    host.reasons.push_back({Code::kMissingHost, host.reports.empty()
                                                    ? "there is no report from it"
                                                    : "none of its reports is a real test"});
  }

  std::vector<Standing*> devices;
  for (auto& [key, host] : hosts) {
    for (Standing& device : host.devices) devices.push_back(&device);
  }
  compare_with_peers(devices);
  for (auto& [key, host] : hosts) {
    conclude(host, strict);
    fleet.hosts.push_back(std::move(host));
  }
  std::ranges::sort(fleet.hosts, comes_first);
  if (fleet.hosts.empty() && fleet.reasons.empty()) {
    fleet.reasons.push_back({Code::kUnreadable, "the files hold no reports"});
  }
  return fleet;
}

Verdict verdict_of(const Fleet& fleet) {
  const Verdict worst = fleet.hosts.empty() ? Verdict::kInconclusive : fleet.hosts.front().verdict;
  return std::max(worst, verdict_of(fleet.reasons));
}

std::vector<Reason> reasons_beside_devices(const Fleet& fleet) {
  std::vector<Reason> reasons;
  for (const Host& host : fleet.hosts) {
    for (const Reason& reason : host.reasons) {
      reasons.emplace_back(reason).message.insert(0, host.name + ": ");
    }
  }
  reasons.insert(reasons.end(), fleet.reasons.begin(), fleet.reasons.end());
  return reasons;
}

}  // namespace gpuvet

#include "cli/selection.hpp"

#include <algorithm>
#include <cstdio>

#include "cli/command.hpp"
#include "cli/values.hpp"
#include "memory/host/machine.hpp"
#include "model/text.hpp"

namespace gpuvet {
namespace {

using enum Selector::Kind;

constexpr std::size_t kUuidDigits = 36;
constexpr std::size_t kWholeUuid = 4 + kUuidDigits;

/// Each region is a process.
constexpr std::size_t kMostSelectors = 256;

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

/// As nvidia-smi, lspci or Slurm print it: the domain and the function may be left out.
std::optional<std::string> as_pci_address(std::string text) {
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  if (std::ranges::count(text, ':') == 1) text.insert(0, "0:");
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned slot = 0;
  char extra = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths rule out overflow.
  const int fields = std::sscanf(text.c_str(), "%8x:%2x:%2x%c", &domain, &bus, &slot, &extra);
  if (fields != 3 || !made_of(text, "0123456789abcdef:")) return std::nullopt;
  return pci_address(domain, bus, slot);
}

Selector parse_selector(const std::string& item) {
  constexpr std::string_view kFilePrefix = "/dev/nvidia";
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::string_view kUuidLetters = "0123456789abcdef-";
  const std::string name = canonical_name(item);
  if (name == "all") return {kAll};
  if (name == "auto") return {kAuto};
  if (name == "host") return {kHost};
  if (made_of(name, kDigits)) return {kIndex, std::to_string(parse_number(name))};
  if (name.starts_with(kFilePrefix) && made_of(name.substr(kFilePrefix.size()), kDigits))
    return {kFile, name};
  if ((name.starts_with("gpu-") || name.starts_with("mig-")) &&
      made_of(name.substr(4), kUuidLetters)) {
    return {kUuid, name};
  }
  if (name.size() == kUuidDigits && made_of(name, kUuidLetters)) return {kUuid, "gpu-" + name};
  if (const auto pci = as_pci_address(name)) return {kPci, *pci};
  throw UsageError("'" + item +
                   "' is not a device; choose from all, auto, host, a CUDA index, a UUID, "
                   "a PCI address and /dev/nvidiaN");
}

bool names_every_gpu(const Selector& selector) {
  return selector.kind == kAll || selector.kind == kAuto;
}

bool matches(const Selector& selector, const Device& gpu) {
  switch (selector.kind) {
    case kIndex: return gpu.id == selector.value;
    case kUuid:
      return canonical_name(gpu.uuid.value_or("")).starts_with(selector.value) ||
             canonical_name(gpu.card.value_or("")) == selector.value;
    case kPci: return gpu.pci == selector.value;
    case kFile: return gpu.file == selector.value;
    default: return names_every_gpu(selector);
  }
}

Reason why_missing(const Selector& selector, const Discovered& found) {
  Reason none = found.obstacle.value_or(Reason{Code::kNoDevice, "no GPU was found"});
  if (names_every_gpu(selector)) return none;
  const std::string what = "there is no GPU " + selector.value;
  if (found.gpus.empty()) return {none.code, what + ": " + none.message, none.cuda_status};
  const auto is_unlisted = [](const Device& gpu) { return gpu.uuid && !gpu.file; };
  if (selector.kind == kFile && std::ranges::all_of(found.gpus, is_unlisted)) {
    return {Code::kUnsupported,
            "only NVML knows which GPU is " + selector.value + ", and it cannot be used"};
  }
  return {Code::kNoDevice, what + " among the " + count_text(found.gpus.size(), "visible GPU")};
}

}  // namespace

void add_selectors(std::string_view list, std::vector<Selector>& selectors) {
  const std::vector<std::string> items = split_list(list);
  if (items.empty()) throw UsageError("the list is empty");
  for (const std::string& item : items) {
    const Selector selector = parse_selector(item);
    const auto overlaps = [&](const Selector& earlier) {
      if (selector.kind == kHost || earlier.kind == kHost) return false;
      return names_every_gpu(selector) || names_every_gpu(earlier) ||
             selector.value == earlier.value;
    };
    if (std::ranges::any_of(selectors, overlaps))
      throw UsageError("'" + item + "' names a GPU twice");
    if (selectors.size() == kMostSelectors) throw UsageError("the list is longer than 256 devices");
    selectors.push_back(selector);
  }
}

bool names_a_gpu(const std::vector<Selector>& selectors) {
  return std::ranges::any_of(selectors, [](const Selector& one) { return one.kind != kHost; });
}

Selection select_devices(const std::vector<Selector>& selectors, const Discovered& found) {
  Selection selection;
  unsigned regions = 0;
  for (const Selector& selector : selectors) {
    const std::size_t before = selection.devices.size();
    for (const Device& gpu : found.gpus) {
      if (!matches(selector, gpu)) continue;
      if (std::ranges::count(selection.devices, gpu.id, &Device::id) > 0) {
        throw UsageError("--device: " + label(gpu) + " is named twice");
      }
      selection.devices.push_back(gpu);
      // A pass for what may be another card would be a lie, but its health is worth reading.
      if (selector.kind == kIndex && !gpu.obstacle)
        selection.devices.back().obstacle = found.obstacle;
    }
    const std::size_t matched = selection.devices.size() - before;
    if (selector.kind == kUuid && selector.value.size() < kWholeUuid && matched > 1) {
      throw UsageError("--device: '" + selector.value + "' is the start of several UUIDs");
    }
    if (matched > 0) continue;

    const Reason why = why_missing(selector, found);
    // A driver that fails is not the same as no GPU, and RAM's pass must not hide it.
    const bool falls_back = selector.kind == kAuto && why.code == Code::kNoDevice;
    if (falls_back)
      selection.notes.push_back("testing system RAM in place of a GPU: " + why.message);
    if (falls_back || selector.kind == kHost) {
      selection.devices.push_back(host_device("host" + std::to_string(regions++)));
    } else {
      selection.missing.push_back(why);
    }
  }
  return selection;
}

Device host_device(std::string id) {
  return {.id = std::move(id),
          .kind = DeviceKind::kHost,
          .name = "system RAM",
          .total_bytes = host::read_ram().total};
}

}  // namespace gpuvet

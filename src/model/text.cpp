#include "model/text.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>

namespace gpuvet {

std::string size_text(Bytes size) {
  if (size < kKiB) return fmt::format("{} B", size);
  const int power = (static_cast<int>(std::bit_width(size)) - 1) / 10;
  const double value = std::ldexp(static_cast<double>(size), -10 * power);
  const int decimals = value == std::floor(value) || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return fmt::format("{:.{}f} {}iB", value, decimals, "KMGTPE"[power - 1]);
}

std::string time_text(Seconds time) {
  const double seconds = time.count();
  if (seconds < 1) return fmt::format("{:.{}f} ms", seconds * 1000, seconds < 0.01 ? 1 : 0);
  if (seconds < 60) return fmt::format("{:.3g} s", seconds);
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string count_text(std::uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : plural);
}

std::string grouped(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string percent_text(double part, double whole) {
  return fmt::format("{:g}%", std::floor(1000 * part / whole + 1e-9) / 10);
}

std::string join(std::span<const std::string> items, std::string_view separator) {
  return fmt::format("{}", fmt::join(items, separator));
}

std::string pci_address(std::uint64_t domain, std::uint64_t bus, std::uint64_t slot) {
  return fmt::format("{:04x}:{:02x}:{:02x}.0", domain, bus, slot);
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

std::optional<std::time_t> parse_moment(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), "%FT%T%z", &parts) != text.c_str() + text.size()) return std::nullopt;
  const std::time_t ahead = parts.tm_gmtoff;
  return timegm(&parts) - ahead;
}

}  // namespace gpuvet

#include "report/archive.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "model/text.hpp"
#include "report/reading.hpp"

namespace gpuvet {
namespace {

namespace fs = std::filesystem;

constexpr Bytes kLargestFile = 64 * kMiB;

void refuse(const fs::path& path, const std::string& why, Archive& archive) {
  archive.unreadable.push_back({Code::kUnreadable, path.string() + ": " + why});
}

void add_file(const fs::path& path, Archive& archive) {
  try {
    read_reports(read_file(path), archive);
  } catch (const std::invalid_argument& error) {
    refuse(path, error.what(), archive);
  }
}

/// Reading it back would keep what has since been mended or removed.
bool is_earlier_merge(const fs::path& path, std::span<const fs::path> outputs) {
  std::error_code absent;
  const auto same = [&](const fs::path& output) { return fs::equivalent(path, output, absent); };
  if (std::ranges::none_of(outputs, same)) return false;
  std::string start(kMergedStart.size(), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == kMergedStart;
}

void add_folder(const fs::path& folder, std::span<const fs::path> outputs, Archive& archive) {
  std::vector<fs::path> files;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (fnmatch("*.json", path.filename().c_str(), FNM_PERIOD | FNM_CASEFOLD) == 0) {
      files.push_back(path);
    }
  }
  std::erase_if(files, [&](const fs::path& path) { return is_earlier_merge(path, outputs); });
  if (files.empty()) refuse(folder, "the folder holds no reports named *.json", archive);
  std::ranges::sort(files);
  for (const fs::path& path : files) {
    // Nobody may ever write to a pipe that was not asked for by name.
    if (std::error_code unknown; fs::is_other(path, unknown)) {
      refuse(path, "it is not a file", archive);
    } else {
      add_file(path, archive);
    }
  }
}

}  // namespace

Archive read_archive(std::span<const fs::path> paths, std::span<const fs::path> outputs) {
  Archive archive;
  for (const fs::path& path : paths) {
    try {
      fs::is_directory(path) ? add_folder(path, outputs, archive) : add_file(path, archive);
    } catch (const fs::filesystem_error& error) {
      refuse(path, error.code().message(), archive);
    }
  }
  return archive;
}

std::string read_file(const fs::path& path) {
  const auto check_size = [](Bytes size) {
    if (size > kLargestFile) throw std::invalid_argument("it is over " + size_text(kLargestFile));
  };
  std::error_code unknown;
  if (const Bytes size = fs::file_size(path, unknown); !unknown) check_size(size);

  std::ifstream file(path);
  std::string text;
  for (std::array<char, 64 * kKiB> block; file; check_size(text.size())) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.eof()) throw std::invalid_argument(std::generic_category().message(errno));
  return text;
}

}  // namespace gpuvet

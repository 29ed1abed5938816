#pragma once

#include <string>

#include "report/report.hpp"

namespace gpuvet {

/// The version of the saved form, which docs/report.schema.json describes.
inline constexpr int kReportFormat = 1;

std::string to_json_text(const Report& report);

/// What `gpuvet list --json` prints.
std::string to_json_text(const std::vector<Device>& devices, const std::optional<Reason>& obstacle);

/// `text` as a saved report would hold it: what is not UTF-8 becomes replacement characters.
std::string valid_utf8(const std::string& text);

}  // namespace gpuvet

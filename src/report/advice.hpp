#pragma once

#include "report/report.hpp"

namespace gpuvet {

/// What to do about a reason, as a sentence.
std::string_view advice_for(Code code);

/// What to do about a judged device: about its first reason, or else its first warning.
std::optional<std::string> advise(const DeviceReport& report, bool drill);

}  // namespace gpuvet

#pragma once

#include "render/html_markup.hpp"
#include "report/report.hpp"

namespace gpuvet {

/// All that a run found of one device. `more_findings` are rows of facts.
Html device_card(const DeviceReport& report, const std::string& anchor, const std::string& title,
                 const Html& more_findings = {});

}  // namespace gpuvet

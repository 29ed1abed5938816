#pragma once

#include "render/html_markup.hpp"
#include "report/report.hpp"

namespace gpuvet {

/// The map of a device's errors, the histogram of their bits, and its first wrong words.
Html errors_html(const DeviceReport& report);

}  // namespace gpuvet

#pragma once

#include "render/style.hpp"
#include "report/report.hpp"

namespace gpuvet {

/// The whole report, for a person.
std::string terminal_view(const Report& report, Style style);

/// One line: the verdict and its first reason.
std::string verdict_line(const Report& report, Style style);

/// "PASS", "FAIL" or "INCONCLUSIVE".
std::string verdict_word(Verdict verdict, Style style);

}  // namespace gpuvet

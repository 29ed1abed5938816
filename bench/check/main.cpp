// gpuvet-bench-check [compile|launch]: what the check library costs, against its targets.
// Exits with 1 if a target is missed, and with 2 if something could not be measured.
#include <gpuvet/check.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>

#include "launch_cost.hpp"

namespace {

constexpr double target_seconds = 0.5;
constexpr int repeats = 5;

double seconds_to_compile(const std::string& compiler, const char* source) {
  const std::string command =
      compiler + " -O2 -I '" GPUVET_INCLUDE "' -isystem '" CUDA_INCLUDE "' -c - -o /dev/null";
  const auto start = std::chrono::steady_clock::now();
  std::FILE* input = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor)
  if (input != nullptr) std::fputs(source, input);
  if (input == nullptr || pclose(input) != 0) throw std::runtime_error("failed: " + command);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool measure_compile(const char* name, const std::string& compiler, bool has_target) {
  constexpr const char* sources[] = {
      "#include <cuda_runtime.h>\n"
      "void f(void** p) { cudaMalloc(p, 1); }\n",
      "#include <cuda_runtime.h>\n#include <gpuvet/check.hpp>\n"
      "void f(void** p) { cudaMalloc(p, 1); }\n",
      "#include <cuda_runtime.h>\n#include <gpuvet/check.hpp>\n"
      "void f(void** p) { GPUVET_CHECK(cudaMalloc(p, 1)); }\n"};
  constexpr double never = std::numeric_limits<double>::infinity();
  double best[] = {never, never, never};
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (int i = 0; i < 3; ++i)
      best[i] = std::min(best[i], seconds_to_compile(compiler, sources[i]));
  }
  const bool met = best[2] - best[0] <= target_seconds;
  std::printf("  %-12s %5.2f s  included %+.2f s  and used %+.2f s", name, best[0],
              best[1] - best[0], best[2] - best[0]);
  if (has_target) std::printf("  target %.1f s: %s", target_seconds, met ? "met" : "MISSED");
  std::printf("\n");
  return met || !has_target;
}

bool measure_compiles() {
  std::printf(
      "Compile time of <cuda_runtime.h>, and what <gpuvet/check.hpp> adds, best of %d at -O2\n",
      repeats);
  const bool met17 = measure_compile("host, C++17", "'" HOST_COMPILER "' -x c++ -std=c++17", true);
  const bool met20 = measure_compile("host, C++20", "'" HOST_COMPILER "' -x c++ -std=c++20", true);
  measure_compile("nvcc, C++17", "'" NVCC "' -x cu -std=c++17", false);
  return met17 && met20;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view only = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && only != "compile" && only != "launch")) {
    throw std::invalid_argument("usage: gpuvet-bench-check [compile|launch]");
  }
  bool met = only == "launch" || measure_compiles();
  if (only == "compile") return met ? 0 : 1;

  int devices = 0;
  if (const auto error = GPUVET_TRY(cudaGetDeviceCount(&devices)); error && only.empty()) {
    std::printf("Launches were not measured: %s\n", error->message());
  } else {
    met = measure_launches() && met;
  }
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

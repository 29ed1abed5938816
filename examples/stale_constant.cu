// The host changes its settings after copying them to constant memory.
#include <gpuvet/constant.cuh>

#include <cstdio>

struct Settings {
  bool damped;
  double time_step;
  int substeps;
};

__constant__ Settings device_settings;

int main() try {
  Settings settings{true, 0.01, 4};
  GPUVET_CHECK(cudaMemcpyToSymbol(device_settings, &settings, sizeof settings));
  GPUVET_CHECK(gpuvet::verify_constant<device_settings>(settings), "after the copy");

  settings.substeps = 8;
  GPUVET_CHECK(gpuvet::verify_constant<device_settings>(settings), "before the solver");
} catch (const gpuvet::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

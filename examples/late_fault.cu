// A kernel faults, and the error comes three launches later, from an innocent copy.
// Run it again with GPUVET_SYNC_LAUNCHES=1 to stop at the guilty launch.
#include <gpuvet/launch.hpp>

#include <cstddef>
#include <cstdio>

__global__ void clear(float* values) { values[threadIdx.x] = 0; }
__global__ void scale(float* values, float factor) { values[threadIdx.x] *= factor; }

__global__ void scatter(float* values, std::size_t stride) {
  // Real kernels take a while, and the host runs on meanwhile.
  for (int i = 0; i < 100; ++i) __nanosleep(1000000);
  values[threadIdx.x * stride] = 1;
}

int main() try {
  constexpr int count = 256;
  float* values = nullptr;
  GPUVET_CHECK(cudaMalloc(&values, count * sizeof(float)));
  GPUVET_LAUNCH(clear, 1, count)(values);
  GPUVET_LAUNCH(scale, 1, count)(values, 1);
  GPUVET_CHECKPOINT("set-up");

  GPUVET_LAUNCH(scatter, 1, count)(values, std::size_t{1} << 32);
  GPUVET_LAUNCH(scale, 1, count)(values, 2);
  GPUVET_LAUNCH(scale, 1, count)(values, 3);

  float first = 0;
  GPUVET_CHECK(cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost));
  GPUVET_FREE(values);
} catch (const gpuvet::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

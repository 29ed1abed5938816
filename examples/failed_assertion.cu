// A stencil reads one element past the end. The assertion says which thread, and with what values.
#include <gpuvet/assert.cuh>
#include <gpuvet/launch.hpp>

#include <cstdio>

__global__ void difference(gpuvet::AssertHandle checks, const float* in, float* out,
                           unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  if (!GPUVET_ASSERT(checks, i + 1 < size, i, size)) return;
  out[i] = in[i + 1] - in[i];
}

int main() try {
  constexpr unsigned size = 1000;
  float* data = nullptr;
  GPUVET_CHECK(cudaMalloc(&data, sizeof(float) * size * 2));
  GPUVET_CHECK(cudaMemset(data, 0, sizeof(float) * size));

  gpuvet::KernelAssertions assertions;
  const unsigned grid = gpuvet::ceil_div(size, 256);
  GPUVET_LAUNCH(difference, grid, 256)(assertions.handle(), data, data + size, size);
  const bool passed = GPUVET_CHECK_LOG(assertions.collect());

  GPUVET_CHECKPOINT("the context is still alive");
  GPUVET_FREE(data);
  return passed ? 0 : 2;
} catch (const gpuvet::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

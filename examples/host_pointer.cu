// A kernel that fills an array with 7 is given a host pointer by mistake.
//
//   host_pointer unchecked   prints zeros, and no error
//   host_pointer             names the argument, then does it properly
#include <gpuvet/launch.hpp>

#include <cstdio>
#include <string_view>
#include <vector>

__global__ void fill(int count, int* values) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) values[i] = 7;
}

int main(int argc, char** argv) try {
  constexpr int count = 1000;
  constexpr int block = 256;
  constexpr int grid = gpuvet::ceil_div(count, block);
  std::vector<int> host(count);

  if (argc > 1 && std::string_view(argv[1]) == "unchecked") {
    fill<<<grid, block>>>(count, host.data());
    cudaDeviceSynchronize();
    std::fprintf(stderr, "values: %d %d %d ...\n", host[0], host[1], host[2]);
    return 0;
  }

  GPUVET_CHECK_LOG(GPUVET_TRY_LAUNCH(fill, grid, block)(count, host.data()));

  // The kernel never ran, so the context is alive.
  int* device = nullptr;
  GPUVET_CHECK(cudaMalloc(&device, count * sizeof(int)));
  GPUVET_LAUNCH(fill, grid, block)(count, device);
  GPUVET_CHECK(cudaMemcpy(host.data(), device, count * sizeof(int), cudaMemcpyDeviceToHost));
  GPUVET_FREE(device);
  std::fprintf(stderr, "values: %d %d %d ...\n", host[0], host[1], host[2]);
} catch (const gpuvet::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

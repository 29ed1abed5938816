// What only the real runtime can show. Nothing here kills the context.
#include <gmock/gmock.h>
#include <gpuvet/assert.cuh>
#include <gpuvet/constant.cuh>
#include <gpuvet/launch.hpp>

#include <cstddef>
#include <cstring>
#include <string>

#include "support/gpu.hpp"

namespace {

using testing::HasSubstr;

struct Padded {
  char flag;
  double values[5000];
};
__constant__ Padded padded;
__constant__ float weights[3] = {1, 2, 3};
__device__ int global_value;

__global__ void add(int* sum, int amount) { atomicAdd(sum, amount); }
__global__ void ignore(const void*) {}
__global__ void __launch_bounds__(128) narrow() {}
__global__ void allocate(void** pointer) { *pointer = malloc(64); }

enum class Colour : short { red = -3 };

__global__ void expect_below(gpuvet::AssertHandle checks, unsigned limit) {
  const unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  GPUVET_ASSERT(checks, gridDim.z == 1);
  GPUVET_ASSERT(checks, i < limit, i, gpuvet::ceil_div(1ULL << 40, 3), 0.25F, Colour::red);
}

class CheckOnGpu : public gpuvet::testing::NeedsGpu {
 protected:
  void SetUp() override {
    NeedsGpu::SetUp();
    if (IsSkipped() || HasFailure()) return;
    GPUVET_CHECK(cudaMalloc(&sum, sizeof *sum));
    GPUVET_CHECK(cudaMemset(sum, 0, sizeof *sum));
    GPUVET_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    GPUVET_CHECKPOINT("set-up");
  }
  void TearDown() override {
    gpuvet::set_sync_launches(false);
    if (stream != nullptr) GPUVET_CHECK(cudaStreamDestroy(stream));
    EXPECT_TRUE(GPUVET_FREE(sum));
  }
  int read_sum() const {
    int value = 0;
    GPUVET_CHECK(gpuvet::synchronize());
    GPUVET_CHECK(cudaMemcpy(&value, sum, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }

  int* sum = nullptr;
  cudaStream_t stream = nullptr;
};

std::string message_of(const std::optional<gpuvet::Error>& error) {
  return error ? error->message() : "";
}

TEST_F(CheckOnGpu, HandledErrorDoesNotFailTheNextLaunch) {
  void* huge = nullptr;
  const auto error = GPUVET_TRY(cudaMalloc(&huge, std::size_t{1} << 50));
  EXPECT_EQ(error.value().kind(), gpuvet::ErrorKind::out_of_memory);
  GPUVET_LAUNCH(add, {2, 3}, 4)(sum, 10);
  EXPECT_EQ(read_sum(), 240);
}

TEST_F(CheckOnGpu, UncheckedErrorIsReportedAsEarlier) {
  narrow<<<1, 2048>>>();
  EXPECT_THAT(message_of(GPUVET_TRY_LAUNCH(add, 1, 1)(sum, 1)), HasSubstr("left by earlier work"));
  EXPECT_EQ(read_sum(), 0);
}

TEST_F(CheckOnGpu, NamesLimitsWithTheDriversLog) {
  EXPECT_EQ(message_of(GPUVET_TRY_LAUNCH(narrow, {1, 65536}, 1)()),
            "grid.y is 65536, over the device's limit of 65535");
  EXPECT_THAT(message_of(GPUVET_TRY_LAUNCH(narrow, 1, 256)()), HasSubstr("kernel's limit of 128"));
  EXPECT_THAT(message_of(GPUVET_TRY_LAUNCH(narrow, 1, 1, 50000)()), HasSubstr("limit of 49152"));
  const gpuvet::Error error = GPUVET_TRY_LAUNCH(add, 1, 2048)(sum, 1).value();
  EXPECT_STREQ(error.message(), "block.x is 2048, over the device's limit of 1024");
  if (CUDART_VERSION >= 13000) {
    EXPECT_THAT(error.driver_log(),
                testing::AllOf(HasSubstr("2048"), testing::Not(HasSubstr("65536"))));
  }
}

TEST_F(CheckOnGpu, TakesEveryPointerThatTheDeviceCanRead) {
  void** pinned = nullptr;
  void* managed = nullptr;
  void* pooled = nullptr;
  void* symbol = nullptr;
  GPUVET_CHECK(cudaMallocHost(&pinned, 4096));
  GPUVET_CHECK(cudaMallocManaged(&managed, 4096));
  GPUVET_CHECK(cudaMallocAsync(&pooled, 4096, stream));
  GPUVET_CHECK(cudaGetSymbolAddress(&symbol, global_value));
  GPUVET_LAUNCH(allocate, 1, 1)(pinned);
  GPUVET_CHECK(gpuvet::synchronize());
  const char* pinned_bytes = reinterpret_cast<char*>(pinned);
  const void* const pointers[] = {nullptr, sum + 1, &pinned_bytes[4096], managed, pooled,
                                  symbol,  *pinned};
  for (const void* const& pointer : pointers) {
    EXPECT_EQ(message_of(GPUVET_TRY_LAUNCH(ignore, 1, 1)(pointer)), "") << &pointer - pointers;
  }
  EXPECT_TRUE(GPUVET_FREE(pooled) && GPUVET_FREE(managed) && GPUVET_FREE_HOST(pinned));
}

TEST_F(CheckOnGpu, HostMemoryIsTakenOnlyWhileItIsRegistered) {
  int reads_pageable = 0;
  GPUVET_CHECK(cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, 0));
  alignas(4096) static int host[1024];
  GPUVET_CHECK(cudaHostRegister(host, sizeof host, cudaHostRegisterDefault));
  EXPECT_EQ(message_of(GPUVET_TRY_LAUNCH(ignore, 1, 1)(host)), "");
  GPUVET_CHECK(gpuvet::synchronize());
  GPUVET_CHECK(cudaHostUnregister(host));
  EXPECT_EQ(GPUVET_TRY_LAUNCH(ignore, 1, 1)(host).has_value(), reads_pageable == 0);
}

TEST_F(CheckOnGpu, SyncModeLeavesAGraphCaptureWhole) {
  gpuvet::set_sync_launches(true);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  int* temporary = nullptr;
  GPUVET_LAUNCH(add, 1, 1, 0, cudaStreamPerThread)(sum, 100);
  GPUVET_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  GPUVET_CHECK(cudaMallocAsync(&temporary, 4096, stream));
  GPUVET_LAUNCH(ignore, 1, 1, 0, stream)(temporary);
  GPUVET_CHECK(cudaFreeAsync(temporary, stream));
  GPUVET_LAUNCH(add, 1, 1, 0, stream)(sum, 1);
  GPUVET_LAUNCH(add, 1, 1, 0, cudaStreamPerThread)(sum, 100);
  GPUVET_CHECK(cudaStreamEndCapture(stream, &graph));
  GPUVET_CHECK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 3; ++i) GPUVET_CHECK(cudaGraphLaunch(executable, stream));
  EXPECT_EQ(read_sum(), 203);
  GPUVET_CHECK(cudaGraphExecDestroy(executable));
  GPUVET_CHECK(cudaGraphDestroy(graph));
}

TEST_F(CheckOnGpu, AssertionBringsBackItsThreadAndValuesThenResets) {
  gpuvet::KernelAssertions assertions;
  GPUVET_LAUNCH(expect_below, {3, 2}, 32, 0, stream)(assertions.handle(), 191);
  const gpuvet::AssertResult result = assertions.collect(stream);
  EXPECT_EQ(result.failures, 1U);
  EXPECT_EQ(result.condition, "i < limit");
  EXPECT_EQ(
      result.values,
      "i = 191, gpuvet::ceil_div(1ULL << 40, 3) = 366503875926, 0.25F = 0.25, Colour::red = -3");
  EXPECT_EQ(result.file, __FILE__);
  EXPECT_THAT(result.block, testing::FieldsAre(2U, 1U, 0U));
  EXPECT_THAT(result.thread, testing::FieldsAre(31U, 0U, 0U));

  GPUVET_LAUNCH(expect_below, 4096, 256)(assertions.handle(), 0);
  EXPECT_EQ(assertions.collect().failures, 4096U * 256);
  GPUVET_LAUNCH(expect_below, 1, 32)(assertions.handle(), 32);
  GPUVET_LAUNCH(expect_below, 1, 32)({}, 0);
  EXPECT_EQ(message_of(GPUVET_TRY(assertions.collect())), "");
}

TEST_F(CheckOnGpu, AssertionsOfAKernelThatNeverRanDoNotPass) {
  gpuvet::KernelAssertions assertions;
  expect_below<<<1, 2048>>>(assertions.handle(), 0);
  EXPECT_NE(assertions.collect().status, cudaSuccess);
}

TEST_F(CheckOnGpu, ConstantVerifierNamesTheFirstByteAndKnowsPadding) {
  static Padded host;
  unsigned char* bytes = reinterpret_cast<unsigned char*>(&host);
  GPUVET_CHECK(cudaMemcpyToSymbol(padded, &host, sizeof host));
  EXPECT_EQ(message_of(GPUVET_TRY(gpuvet::verify_constant<padded>(host))), "");

  bytes[1] = 1;
  const gpuvet::ConstantResult in_padding = gpuvet::verify_constant<padded>(host);
  EXPECT_EQ(in_padding.differing_bytes, in_padding.may_be_padding ? 1U : 0U);
  bytes[1] = 0;

  bytes[sizeof host - 1] = bytes[39001] = 0x5a;
  EXPECT_THAT(message_of(GPUVET_TRY(gpuvet::verify_constant<padded>(host, stream))),
              HasSubstr("byte 39001 is 0x00 on the device and 0x5a on the host (2 bytes differ)"));
  EXPECT_EQ(gpuvet::verify_constant<weights>({1, 2, 3}).differing_bytes, 0U);
  EXPECT_EQ(gpuvet::verify_constant<weights>({1, 2, -3}).offset, 11U);
}

}  // namespace

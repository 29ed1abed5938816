// What the launch macros expand to.
#pragma once

#include <cuda_runtime_api.h>
#include <gpuvet/check/synchronize.hpp>
#include <gpuvet/detail/host_pointer.hpp>
#include <gpuvet/detail/launch_ledger.hpp>
#include <gpuvet/detail/launch_options.hpp>
#include <gpuvet/detail/launch_shape.hpp>

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

namespace gpuvet::check_detail {

/// One launch, with its types erased.
struct KernelLaunch {
  Site site;
  const void* kernel;
  LaunchShape shape;
  cudaStream_t stream;

  template <class... Parameters>
  std::optional<Error> run_with(Parameters&... arguments) const {
    // The cast goes round an overloaded operator&.
    void* slots[] = {&reinterpret_cast<char&>(arguments)..., nullptr};
    return run(slots, {address_in(arguments)...});
  }

  std::optional<Error> run(void** arguments, std::initializer_list<const void*> addresses) const {
    const LaunchOptions& options = launch_options();
    const bool sync = options.sync.load();
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess && sync) status = wait_unless_capturing();
    if (status != cudaSuccess) return left_from_earlier(status);

    int device = 0;
    status = cudaGetDevice(&device);
    if (status != cudaSuccess) return refused(status, device);
    if (options.check_pointers.load()) {
      std::size_t number = 0;
      for (const void* address : addresses) {
        ++number;
        if (is_out_of_reach(address, device)) return error(host_pointer_info(number, address));
      }
    }

    status = shape.grid.fits_dim3() && shape.block.fits_dim3()
                 ? cudaLaunchKernel(kernel, shape.grid.to_dim3(), shape.block.to_dim3(), arguments,
                                    shape.shared_bytes, stream)
                 : cudaErrorInvalidConfiguration;
    if (status != cudaSuccess) return refused(status, device);
    LaunchLedger::instance().add(site, shape, Queue::of(stream, device));

    if (sync) status = wait_unless_capturing();
    if (status != cudaSuccess) return faulted(status);
    return std::nullopt;
  }

  cudaError_t wait_unless_capturing() const {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t status = cudaStreamIsCapturing(stream, &capture);
    if (status != cudaSuccess || capture != cudaStreamCaptureStatusNone) return status;
    // In the default mode, waiting for any stream would spoil the capture of another.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    status = cudaThreadExchangeStreamCaptureMode(&mode);
    if (status != cudaSuccess) return status;
    status = wait_for(stream);
    static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode));
    return status;
  }

  Error error(ErrorInfo&& info) const { return make_error(std::move(info), site, {}); }

  GPUVET_DETAIL_COLD Error left_from_earlier(cudaError_t status) const {
    ErrorInfo info = StatusTraits<cudaError_t>::describe(status);
    // With no driver, even the first call of a process finds an error waiting.
    if (info.kind == ErrorKind::no_driver) return error(std::move(info));
    info.message.append(", left by earlier work: this kernel was not launched");
    if (!info.context_dead) info.advice = "Check the CUDA calls and bare launches before this one.";
    return error(std::move(info));
  }

  GPUVET_DETAIL_COLD Error refused(cudaError_t status, int device) const {
    if (meaning_of(status).context_dead) return left_from_earlier(status);
    ErrorInfo info = StatusTraits<cudaError_t>::describe(status);
    if (info.kind != ErrorKind::bug) return error(std::move(info));
    if (Text limit = broken_limit(kernel, shape, device); !limit.empty()) {
      info.message = std::move(limit);
      info.advice = meaning_of(cudaErrorInvalidConfiguration).advice;
    }
    static_cast<void>(cudaGetLastError());  // Asking for the limits can fail too.
    return error(std::move(info));
  }

  GPUVET_DETAIL_COLD Error faulted(cudaError_t status) const {
    ErrorInfo info = StatusTraits<cudaError_t>::describe(status);
    info.message.append(", while this kernel ran");
    if (std::string_view(info.advice) == kernel_fault_advice) {
      info.advice = "Build with -lineinfo, and compute-sanitizer finds the line in the kernel.";
    }
    return error(std::move(info));
  }
};

/// The handler of a launch that gives its error to the caller.
struct Yield {};

/// A launch that waits for its arguments. They convert to the kernel's own parameter types.
template <class Handler, class... Parameters>
struct [[nodiscard]] Launcher {
  KernelLaunch launch;

  void operator()(Parameters... arguments) const {
    if (auto error = launch.run_with(arguments...)) Handler::handle(std::move(*error));
  }
};

template <class... Parameters>
struct [[nodiscard]] Launcher<Yield, Parameters...> {
  KernelLaunch launch;

  [[nodiscard]] std::optional<Error> operator()(Parameters... arguments) const {
    return launch.run_with(arguments...);
  }
};

template <class Handler, class... Parameters>
[[nodiscard]] Launcher<Handler, Parameters...> prepare_launch(
    const Site& site, cudaStream_t stream_zero, void (*kernel)(Parameters...), const Extent& grid,
    const Extent& block, std::size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return {{site,
           reinterpret_cast<const void*>(kernel),
           {grid, block, shared_bytes},
           stream != nullptr ? stream : stream_zero}};
}

}  // namespace gpuvet::check_detail

#define GPUVET_DETAIL_LAUNCH(handler, text, ...)                           \
  ::gpuvet::check_detail::prepare_launch<::gpuvet::check_detail::handler>( \
      GPUVET_DETAIL_SITE(text), GPUVET_DETAIL_STREAM_ZERO, __VA_ARGS__)

// What the check macros expand to.
#pragma once

#include <gpuvet/check/error.hpp>
#include <gpuvet/check/log.hpp>
#include <gpuvet/check/status.hpp>
#include <gpuvet/detail/history.hpp>

#include <cstdlib>
#include <optional>
#include <type_traits>

namespace gpuvet::check_detail {

template <class T, class = void>
inline constexpr bool is_status = false;
template <class T>
inline constexpr bool is_status<T, std::void_t<decltype(&StatusTraits<T>::describe)>> = true;

template <class T>
constexpr bool is_ok(const T& status) {
  static_assert(is_status<T>,
                "gpuvet checks a CUDA status, not an int or a bool. For a type of your own, "
                "specialise gpuvet::StatusTraits.");
  return StatusTraits<T>::ok(status);
}
inline bool is_ok(const std::optional<Error>& error) { return !error; }

template <class T>
Error error_of(const T& status, const Site& site, const Label& label) {
  return make_error(StatusTraits<T>::describe(status), site, label);
}
inline Error error_of(const std::optional<Error>& error, const Site&, const Label& label) {
  return {*error, label};
}

// What to do with an error. Each is a type, so files with and without exceptions link together.
struct Log {
  static void handle(const Error& error) { write_log(error); }
};
struct Abort {
  [[noreturn]] static void handle(const Error& error) {
    write_log(error);
    std::abort();
  }
};
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
struct Throw {
  [[noreturn]] static void handle(Error&& error) { throw std::move(error); }
};
using Raise = Throw;
#else
using Raise = Abort;
#endif

// It takes scalars, so that a check that passes keeps its status in a register and stores nothing.
template <class Handler, class T, class... Extra>
GPUVET_DETAIL_COLD void fail(T status, const char* arguments, const char* file, int line,
                             const char* function, Extra... label) {
  Handler::handle(error_of(status, {arguments, file, line, function}, Label(label...)));
}

/// By the words before the name in a function's signature. A type that refused to become a bool
/// would not do, since lambdas deduce their result from the status.
constexpr bool returns_bool(std::string_view signature) {
  const std::string_view words = signature.substr(0, signature.find('('));
  return words.substr(0, 5) == "bool " || words.find(" bool ") != std::string_view::npos;
}

constexpr bool is_device_sync(const char* arguments) {
  while (*arguments == ':') ++arguments;
  for (const char* call = "cudaDeviceSynchronize()"; *call != 0; ++call, ++arguments) {
    if (*arguments != *call) return false;
  }
  return *arguments == 0 || *arguments == ',';
}

struct NoFence {
  void device_passed() const {}
};

/// Made before the checked call is evaluated, as the object of a member call always is.
template <class Handler, bool device_sync = false>
struct Checker {
  Site site;
  std::conditional_t<device_sync, Fence, NoFence> fence = {};

  template <class T, class... Extra>
  bool test(const T& status, const Extra&... label) const {
    if (passes(status)) return true;
    fail<Handler, std::conditional_t<std::is_scalar_v<T>, T, const T&>>(
        status, site.arguments, site.file, site.line, site.function, label...);
    return false;
  }

  template <class T, class... Extra>
  void require(const T& status, const Extra&... label) const {
    test(status, label...);
  }

  template <class T, class... Extra>
  T forward(const T& status, const Extra&... label) const {
    test(status, label...);
    return status;
  }

  template <class T, class... Extra>
  [[nodiscard]] std::optional<Error> capture(const T& status, const Extra&... label) const {
    if (passes(status)) return std::nullopt;
    return error_of(status, site, Label(label...));
  }

  template <class T>
  bool passes(const T& status) const {
    if (!is_ok(status)) return false;
    fence.device_passed();
    return true;
  }
};

}  // namespace gpuvet::check_detail

// NOLINTBEGIN(bugprone-lambda-function-name)
#define GPUVET_DETAIL_SITE(text) \
  ::gpuvet::check_detail::Site { text, __FILE__, __LINE__, __func__ }
// NOLINTEND(bugprone-lambda-function-name)

#define GPUVET_DETAIL_CHECKER(handler, text)                                      \
  (::gpuvet::check_detail::Checker<::gpuvet::check_detail::handler,               \
                                   ::gpuvet::check_detail::is_device_sync(text)>{ \
      GPUVET_DETAIL_SITE(text)})

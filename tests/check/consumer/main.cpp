// A user's program. It exits with 0 if a failing call throws the right error.
#include <gpuvet/check.hpp>

#include <cstring>

int main() try {
  GPUVET_CHECK(cudaErrorInvalidValue);
  return 1;
} catch (const gpuvet::Error& error) {
  return std::strcmp(error.name(), "cudaErrorInvalidValue") == 0 ? 0 : 1;
}

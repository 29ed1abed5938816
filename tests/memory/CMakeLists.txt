add_library(memory_suites OBJECT conformance.cpp detection.cpp)
target_include_directories(memory_suites PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(memory_suites PRIVATE -O0)
target_link_libraries(memory_suites PUBLIC gpuvet_engine gpuvet_report GTest::gtest)

gpuvet_add_tests(memory_tests SOURCES host_test.cpp simulated_test.cpp
                 LIBRARIES memory_suites gpuvet_memory_host gpuvet_memory_simulated)
if(GPUVET_HAS_CUDA)
  gpuvet_add_tests(memory_gpu_tests LABEL gpu SOURCES cuda_test.cpp
                   LIBRARIES memory_suites gpuvet_memory_cuda gpuvet_hardware)
endif()

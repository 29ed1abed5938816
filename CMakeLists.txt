cmake_minimum_required(VERSION 3.25)
project(gpuvet VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Says in about a second whether a GPU's memory can be trusted")

include(cmake/CheckLibrary.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(GPUVET_CUDA "Build for GPUs, if a CUDA toolkit is found" ON)
option(GPUVET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GPUVET_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests, the examples and the benchmark" ON)

include(cmake/Cuda.cmake)
include(cmake/Compiler.cmake)

add_subdirectory(src)
include(cmake/Package.cmake)
if(BUILD_TESTING)
  enable_testing()
  if(GPUVET_HAS_CUDA)
    add_subdirectory(examples)
  endif()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

# A user's project, which gets gpuvet::check in the way that WAY names.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 14)  # The target must raise this.

if(WAY STREQUAL find_package)
  find_package(gpuvet 0.1 REQUIRED)
elseif(WAY STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(gpuvet SOURCE_DIR ${GPUVET_SOURCE})
  FetchContent_MakeAvailable(gpuvet)
else()
  add_subdirectory(${GPUVET_SOURCE} gpuvet)
endif()

if(NOT WAY STREQUAL find_package)
  get_directory_property(targets DIRECTORY ${GPUVET_SOURCE} BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY ${GPUVET_SOURCE} SUBDIRECTORIES)
  if(NOT targets STREQUAL gpuvet_check OR folders)
    message(FATAL_ERROR "gpuvet brought more than the library: ${targets} ${folders}")
  endif()
endif()

find_package(CUDAToolkit REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE gpuvet::check CUDA::cudart_static)

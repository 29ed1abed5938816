set(CMAKE_CUDA_ARCHITECTURES 75-virtual)

gpuvet_add_tests(check-tests
  SOURCES fake_runtime.cpp compat_test.cpp forms_test.cpp launch_test.cpp no_exceptions.cpp
          values_test.cpp
  LIBRARIES gpuvet::check CUDA::toolkit gpuvet_warnings)
set_source_files_properties(no_exceptions.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)

gpuvet_add_tests(check-gpu-tests LABEL gpu
  SOURCES examples_test.cpp gpu_test.cu
  LIBRARIES gpuvet::check CUDA::cudart_static gpuvet_warnings)
add_dependencies(check-gpu-tests
  example-host_pointer example-late_fault example-stale_constant example-failed_assertion)

# A small toolkit leaves the libraries out, and NCCL comes apart from it.
find_library(GPUVET_NCCL nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
if(GPUVET_NCCL AND TARGET CUDA::cublas AND TARGET CUDA::cufft AND TARGET CUDA::curand
   AND TARGET CUDA::cusolver AND TARGET CUDA::cusparse AND TARGET CUDA::nvrtc)
  # No runtime, and none of the libraries whose statuses need no call.
  gpuvet_add_tests(check-library-tests
    SOURCES libraries_test.cpp
    LIBRARIES gpuvet::check CUDA::toolkit ${CUDA_cublas_LIBRARY} ${CUDA_cusparse_LIBRARY}
              ${CUDA_nvrtc_LIBRARY} ${GPUVET_NCCL} gpuvet_warnings)
else()
  message(NOTICE "gpuvet: a CUDA library or NCCL is missing, so their statuses are not tested.")
endif()

find_program(GPUVET_CLANG clang++)
foreach(compiler gcc clang nvcc)
  set(gcc ${CMAKE_CXX_COMPILER})
  set(clang ${GPUVET_CLANG})
  set(nvcc ${CMAKE_CUDA_COMPILER})
  add_test(NAME CheckCompiles.${compiler}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compiles.sh ${${compiler}} ${CUDAToolkit_INCLUDE_DIRS})
  set_tests_properties(CheckCompiles.${compiler} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

foreach(way find_package FetchContent add_subdirectory)
  add_test(NAME CheckPackage.${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumes.sh ${way} ${CMAKE_COMMAND}
                   ${PROJECT_BINARY_DIR} -G${CMAKE_GENERATOR}
                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                   -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
endforeach()

# Gives the linter this file's flags.
add_library(check-consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(check-consumer PRIVATE gpuvet::check CUDA::toolkit)

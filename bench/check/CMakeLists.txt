add_executable(gpuvet-bench-check main.cpp launch_cost.cu)
set_target_properties(gpuvet-bench-check PROPERTIES
  CUDA_ARCHITECTURES 75-virtual RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
target_link_libraries(gpuvet-bench-check PRIVATE gpuvet::check CUDA::cudart_static gpuvet_warnings)

list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\";NVCC=\"${CMAKE_CUDA_COMPILER}\";CUDA_INCLUDE=\"${cuda_include}\";GPUVET_INCLUDE=\"${PROJECT_SOURCE_DIR}/include\"")


if(GPUVET_HAS_CUDA)
  add_subdirectory(check)
endif()

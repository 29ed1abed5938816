# gpuvet::check, the header-only library. It needs nothing of the tester.
add_library(gpuvet_check INTERFACE)
add_library(gpuvet::check ALIAS gpuvet_check)
target_include_directories(gpuvet_check INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(gpuvet_check INTERFACE cxx_std_17)

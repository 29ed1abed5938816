find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# gpuvet_add_library(NAME [USES libraries...]): gpuvet_NAME from every .cpp in the folder NAME,
# except those that only some builds have, which are listed with EXCEPT and added below.
function(gpuvet_add_library folder)
  cmake_parse_arguments(arg "" "" "USES;EXCEPT" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  list(TRANSFORM arg_EXCEPT PREPEND ${folder}/)
  list(REMOVE_ITEM sources ${arg_EXCEPT})
  string(REPLACE / _ name gpuvet_${folder})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_USES}
                        PRIVATE gpuvet_warnings fmt::fmt-header-only nlohmann_json::nlohmann_json)
  # The host sweeps crawl unoptimised. Little else is hot, and builds twice as fast at -O1.
  if(folder STREQUAL memory/host)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Debug>:-O1>)
  else()
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

gpuvet_add_library(model)
gpuvet_add_library(plan USES gpuvet_model)
gpuvet_add_library(memory USES gpuvet_plan)
gpuvet_add_library(memory/host USES gpuvet_memory Threads::Threads
                   EXCEPT cpu_x86_64.cpp cpu_portable.cpp)
gpuvet_add_library(memory/simulated USES gpuvet_memory)
gpuvet_add_library(coverage USES gpuvet_plan)
gpuvet_add_library(engine USES gpuvet_memory)
gpuvet_add_library(report USES Threads::Threads gpuvet_model)
gpuvet_add_library(render USES gpuvet_report gpuvet_plan gpuvet_coverage)
gpuvet_add_library(supervisor USES gpuvet_model rt)
gpuvet_add_library(worker USES gpuvet_engine gpuvet_memory_host gpuvet_health
                   EXCEPT gpu.cpp without_cuda.cpp)
gpuvet_add_library(cli USES gpuvet_render gpuvet_supervisor gpuvet_worker CLI11::CLI11
                   EXCEPT main.cpp)
gpuvet_add_library(cli/classic USES gpuvet_cli)

# A merge of thousands of reports spends half of its time in the parser.
set_source_files_properties(report/json_parser.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# The HTML report carries its style sheet.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS render/html_style.css)
file(READ render/html_style.css style_sheet)
configure_file(render/html_style.hpp.in generated/render/html_style.hpp @ONLY)
target_include_directories(gpuvet_render SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_sources(gpuvet_memory_host PRIVATE memory/host/cpu_x86_64.cpp)
else()
  target_sources(gpuvet_memory_host PRIVATE memory/host/cpu_portable.cpp)
endif()

# What stands between the libraries above and a real GPU. Tests link fakes in its place, so a
# program links gpuvet_hardware itself.
add_library(gpuvet_hardware INTERFACE)

if(GPUVET_HAS_CUDA)
  set(features "CUDA ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
  gpuvet_add_library(memory/cuda USES gpuvet_memory gpuvet::check CUDA::toolkit)
  gpuvet_add_library(onchip USES gpuvet_memory_cuda)
  target_sources(gpuvet_worker PRIVATE worker/gpu.cpp)
  target_link_libraries(gpuvet_worker PUBLIC gpuvet_onchip)

  add_library(gpuvet_kernels STATIC memory/cuda/kernels.cu memory/cuda/sweep.cu onchip/kernels.cu)
  # Patterns and selections are plain constexpr C++, which nvcc runs on the device only if told.
  target_compile_options(gpuvet_kernels PRIVATE
                         --expt-relaxed-constexpr --threads=0 -Xfatbin=-compress-all)
  target_link_libraries(gpuvet_kernels PUBLIC gpuvet_memory gpuvet::check PRIVATE gpuvet_warnings)
  target_link_libraries(gpuvet_hardware INTERFACE
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,gpuvet_kernels>" CUDA::cudart_static)
else()
  set(features "without CUDA: host memory only")
  target_sources(gpuvet_worker PRIVATE worker/without_cuda.cpp)
endif()

if(GPUVET_HAS_NVML)
  string(APPEND features ", NVML")
  gpuvet_add_library(health USES gpuvet_model EXCEPT without_nvml.cpp)
  target_include_directories(gpuvet_health SYSTEM PUBLIC ${GPUVET_NVML_INCLUDE_DIR})
  # NVML 13 deprecates calls whose successors older drivers lack.
  target_compile_options(gpuvet_health PRIVATE -Wno-deprecated-declarations)
  target_link_libraries(gpuvet_hardware INTERFACE ${GPUVET_NVML_STUB} ${CMAKE_DL_LIBS})
else()
  string(APPEND features ", without NVML: no health readings")
  gpuvet_add_library(health USES gpuvet_model EXCEPT listing.cpp reading.cpp watch.cpp)
endif()

set_source_files_properties(cli/version.cpp PROPERTIES COMPILE_DEFINITIONS
  "GPUVET_VERSION=\"${PROJECT_VERSION}\";GPUVET_FEATURES=\"${features}\"")

add_library(gpuvet_main OBJECT cli/main.cpp)
target_link_libraries(gpuvet_main PUBLIC gpuvet_cli_classic PRIVATE gpuvet_warnings)

add_executable(gpuvet)
target_link_libraries(gpuvet PRIVATE gpuvet_main gpuvet_hardware)
set_target_properties(gpuvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(CREATE_LINK gpuvet ${PROJECT_BINARY_DIR}/cuda_memtest SYMBOLIC)
if(NOT GPUVET_SANITIZE)
  target_link_options(gpuvet PRIVATE -static-libstdc++ -static-libgcc)
endif()

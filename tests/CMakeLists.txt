find_package(GTest REQUIRED)
include(GoogleTest)

# gpuvet_add_tests(NAME SOURCES ... LIBRARIES ... [LABEL label]): one GoogleTest program.
function(gpuvet_add_tests name)
  cmake_parse_arguments(arg "" LABEL "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
  # Tests are compiled far more often than they loop.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(arg_LABEL STREQUAL gpu)
    set(properties LABELS gpu RESOURCE_LOCK gpu)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES ${properties})
endfunction()

if(GPUVET_HAS_CUDA)
  add_subdirectory(check)
endif()
if(GPUVET_HAS_NVML)
  add_subdirectory(fake)
endif()
add_subdirectory(cli)

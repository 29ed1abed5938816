# gpuvet::check, the header-only library. It needs nothing of the tester, and links nothing: the
# user's own choice of CUDA runtime brings the toolkit's headers.
add_library(gpuvet_check INTERFACE)
add_library(gpuvet::check ALIAS gpuvet_check)
set_target_properties(gpuvet_check PROPERTIES EXPORT_NAME check)
target_include_directories(gpuvet_check INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(gpuvet_check INTERFACE cxx_std_17)

option(GPUVET_INSTALL "Install gpuvet::check and its CMake package" ${PROJECT_IS_TOP_LEVEL})
if(NOT GPUVET_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/gpuvet)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gpuvet TYPE INCLUDE COMPONENT check)
install(TARGETS gpuvet_check EXPORT gpuvet INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# With no dependency to find, the exported target is the whole package.
install(EXPORT gpuvet FILE gpuvetConfig.cmake NAMESPACE gpuvet:: DESTINATION ${package_dir}
        COMPONENT check)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/gpuvetConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/gpuvetConfigVersion.cmake DESTINATION ${package_dir}
        COMPONENT check)

# The package for `find_package(segkit)`. Its targets have the same names as under `add_subdirectory`.
include(CMakePackageConfigHelpers)

set_target_properties(segkit_headers PROPERTIES EXPORT_NAME headers)
set_target_properties(segkit_descriptors PROPERTIES EXPORT_NAME descriptors)
set_target_properties(segkit_emulated PROPERTIES EXPORT_NAME emulated)
install(TARGETS segkit_headers segkit_descriptors segkit_emulated EXPORT segkit
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(SEGKIT_GPU)
  install(TARGETS segkit EXPORT segkit)
endif()
install(DIRECTORY include/segkit TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/segkit)
install(EXPORT segkit NAMESPACE segkit:: FILE segkit-targets.cmake DESTINATION ${package})
file(CONFIGURE OUTPUT segkit-config.cmake @ONLY CONTENT [[
if(@SEGKIT_GPU@)
  include(CMakeFindDependencyMacro)
  find_dependency(CUDAToolkit)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/segkit-targets.cmake)
]])
write_basic_package_version_file(segkit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/segkit-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/segkit-config-version.cmake
  DESTINATION ${package})

# `cmake --install`: the command, the libraries, the headers and the CMake package. The prefix can be
# moved as a whole. The build tree has the same layout.

set_target_properties(tilewright_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS tilewright_command DESTINATION bin)
set_target_properties(tilewright_acl PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS tilewright tilewright_acl DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include
  PATTERN .clang-tidy EXCLUDE REGEX /tilewright/detail$ EXCLUDE)
# The others in that folder serve only the command and the Python module.
install(FILES ${PROJECT_SOURCE_DIR}/include/tilewright/detail/recording.h
  DESTINATION include/tilewright/detail)

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Tilewright)
if(TILEWRIGHT_SANITIZE)
  set(tilewright_link_options -fsanitize=address,undefined)
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/TilewrightConfig.cmake.in ${package}/TilewrightConfig.cmake
  @ONLY)
# A release keeps the programs working that were written for earlier ones.
write_basic_package_version_file(${package}/TilewrightConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${package} DESTINATION lib/cmake)

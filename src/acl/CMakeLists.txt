tilewright_layer(acl
  SOURCES binaries.cpp calls.cpp driver.cpp launch.cpp memory.cpp order.cpp page_dumper.cpp
  USES report toolchain)

# A library of its own, so that a program can have libtilewright.so beside CANN's ACL.
add_library(tilewright_acl SHARED $<TARGET_OBJECTS:tw_acl>)
add_library(Tilewright::acl ALIAS tilewright_acl)
# The main library comes first, so that the exception types are its and not copies.
target_link_libraries(tilewright_acl PRIVATE tilewright tw_report tw_native)
target_include_directories(tilewright_acl SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/compat>)
target_link_options(tilewright_acl PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(TARGET tilewright_acl APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

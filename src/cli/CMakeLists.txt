# It sees the library as any program does, and the layers below MLIR besides.
tilewright_layer(cli
  SOURCES arrays.cpp check.cpp child.cpp compile.cpp devices.cpp inputs.cpp ptoas.cpp run.cpp
  USES chip report support
  LINKS tilewright)

add_executable(tilewright_command main.cpp)
set_target_properties(tilewright_command PROPERTIES OUTPUT_NAME tilewright)
# The library comes first, so that the exception types are its and not copies from tw_support.
target_link_libraries(tilewright_command PRIVATE tilewright tw_cli CLI11::CLI11)
target_compile_definitions(tilewright_command PRIVATE TILEWRIGHT_VERSION="${PROJECT_VERSION}")
# What `tilewright cc` builds needs it.
add_dependencies(tilewright_command tilewright_acl)

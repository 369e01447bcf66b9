# It sees the library as any program does, and the layers below MLIR besides.
tilewright_layer(cli
  SOURCES arrays.cpp check.cpp child.cpp compile.cpp devices.cpp inputs.cpp outputs.cpp ptoas.cpp
    run.cpp selftest/examples.cpp selftest/instructions.cpp selftest/pto_writer.cpp
    selftest/selftest.cpp signals.cpp
  USES chip report support
  LINKS tilewright)
target_link_libraries(tw_cli PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(tw_cli PUBLIC TILEWRIGHT_VERSION="${PROJECT_VERSION}")

# The self-test has the examples' kernels built in.
file(GLOB examples CONFIGURE_DEPENDS selftest/examples/*.mlir ${PROJECT_SOURCE_DIR}/examples/pto/*.pto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${examples})
set(texts "")
foreach(path IN LISTS examples)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND texts "{\"${name}\", R\"text(${text})text\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/example_texts.inc CONTENT "@texts@" @ONLY)
target_include_directories(tw_cli SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(tilewright_command main.cpp)
set_target_properties(tilewright_command PROPERTIES OUTPUT_NAME tilewright)
# The library comes first, so that the exception types are its and not copies from tw_support.
target_link_libraries(tilewright_command PRIVATE tilewright tw_cli CLI11::CLI11)
# What `tilewright cc` builds needs it.
add_dependencies(tilewright_command tilewright_acl)

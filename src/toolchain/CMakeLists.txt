llvm_map_components_to_libnames(llvm_libraries DebugInfoDWARF Object Support)

tilewright_layer(toolchain MLIR
  SOURCES
    binary.cpp
    build_identity.cpp
    cc.cpp
    compiler.cpp
    device_build.cpp
    disk_cache.cpp
    encoding.cpp
    flags.cpp
    image.cpp
    references.cpp
    shared_object.cpp
    source.cpp
    source_kernel.cpp
    tensors.cpp
    tokens.cpp
  USES native
  LINKS ${llvm_libraries})
target_include_directories(tw_toolchain PRIVATE ${PROJECT_SOURCE_DIR}/include)

# The library looks for the headers beside its own folder, as it does once it is installed.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

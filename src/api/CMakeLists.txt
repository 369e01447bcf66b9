tilewright_layer(api MLIR
  SOURCES autotune.cpp buffer.cpp check.cpp kernel.cpp local.cpp npu.cpp operations.cpp
    recording.cpp report.cpp revising.cpp stream.cpp
  USES frontend runtime
  PUBLIC_HEADERS autotune.h check.h control.h local.h report.h stream.h)

# The one library that programs load. It shows them none of MLIR's headers or symbols.
add_library(tilewright SHARED $<TARGET_OBJECTS:tw_api> immortal_statics.cpp)
add_library(Tilewright::tilewright ALIAS tilewright)
target_link_libraries(tilewright PRIVATE tw_frontend tw_runtime)
# Only kernels and commands call these, so nothing else would pull them out of their archives.
target_sources(tilewright PRIVATE $<TARGET_OBJECTS:tw_native> $<TARGET_OBJECTS:tw_toolchain>
  $<TARGET_OBJECTS:tw_npu>)
target_include_directories(tilewright INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(tilewright INTERFACE cxx_std_20)
# It is bound at once, since a later binding can take the loader's lock: see support/loader_lock.h.
target_link_options(tilewright PRIVATE LINKER:-z,now
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--build-id=sha1 LINKER:-Bsymbolic-functions
  LINKER:--wrap=__cxa_atexit,--wrap=__cxa_thread_atexit LINKER:-z,nodelete)
set_target_properties(tilewright PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The readers are compiled a second time, with counters for libFuzzer. Their objects come before the
# layers' archives in the link, so they take the place of the plain ones.
set(readers
  ir/pto/attributes ir/pto/module ir/pto/normalize ir/pto/syntax_instruction ir/pto/syntax_memory
  ir/pto/syntax_sync ir/pto/types ir/pto/verify_instruction ir/pto/verify_memory
  ir/pto/verify_rearranging ir/pto/verify_sync ir/pto/verify_transfer
  ir/early_uses ir/local/verify ir/source_text ir/tile/kernel ir/tile/types
  ir/tile/verify_compute ir/tile/verify_memory ir/tile/verify_shape
  runtime/kernel_file runtime/npu_section
  support/npy support/npy_header support/source_file
  toolchain/source toolchain/tokens)
list(TRANSFORM readers REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
add_library(tw_counted_readers OBJECT EXCLUDE_FROM_ALL ${readers})
target_compile_options(tw_counted_readers PRIVATE
  -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
set_target_properties(tw_counted_readers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(tw_fuzz OBJECT EXCLUDE_FROM_ALL main.cpp mutators.cpp readers.cpp)
foreach(objects tw_counted_readers tw_fuzz)
  target_link_libraries(${objects} PUBLIC tw_runtime)
  target_include_directories(${objects} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  tilewright_use_mlir(${objects})
endforeach()

# Without the sanitizers it finds less, several times as fast, and is built only on request.
add_executable(tilewright-fuzz EXCLUDE_FROM_ALL)
target_link_libraries(tilewright-fuzz PRIVATE tw_counted_readers tw_fuzz)
target_link_options(tilewright-fuzz PRIVATE -fsanitize=fuzzer)

if(TILEWRIGHT_SANITIZE)
  set_target_properties(tilewright-fuzz PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME fuzz COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    --build ${PROJECT_BINARY_DIR} --mutations 1000)
endif()

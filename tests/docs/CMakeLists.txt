# `make docs` refreshes the generated parts of docs/, and these tests fail when they are stale.

list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
set(records ${CMAKE_CURRENT_BINARY_DIR}/tile_ops.json)
add_custom_command(OUTPUT ${records}
  COMMAND llvm-tblgen --dump-json ${includes} -I${PROJECT_SOURCE_DIR}/src
          ${PROJECT_SOURCE_DIR}/src/ir/tile/ops.td -o ${records} -d ${records}.d
  DEPFILE ${records}.d
  COMMENT "Generating tile_ops.json")
add_custom_target(tw_tile_records ALL DEPENDS ${records})

set(refresh ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/tile_ir_doc.py
            ${records} ${PROJECT_SOURCE_DIR}/docs/tile-ir.md)
set(refresh_stages ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/example_stages.py
                   $<TARGET_FILE:softmax_tile> ${PROJECT_SOURCE_DIR}/examples/softmax_tile.stages)
set(refresh_calls ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/ascend_c_doc.py
                  ${PROJECT_SOURCE_DIR}/include/compat/tw/asc ${PROJECT_SOURCE_DIR}/docs/ascend-c.md)
set(refresh_pto_cpp ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/pto_cpp_doc.py)
set(refresh_ir ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/example_ir.py
               ${PROJECT_BINARY_DIR}/examples ${PROJECT_SOURCE_DIR}/src/cli/selftest/examples)
add_custom_target(tilewright_docs COMMAND ${refresh} COMMAND ${refresh_stages}
                  COMMAND ${refresh_calls} COMMAND ${refresh_pto_cpp} COMMAND ${refresh_ir}
                  DEPENDS tw_tile_records tilewright_demo)
add_test(NAME docs.ascend-c COMMAND ${refresh_calls} --check)
add_test(NAME docs.example-ir COMMAND ${refresh_ir} --check)
add_test(NAME docs.pto-cpp COMMAND ${refresh_pto_cpp} --check)
add_test(NAME docs.stages COMMAND ${refresh_stages} --check)
add_test(NAME docs.tile-ir COMMAND ${refresh} --check)

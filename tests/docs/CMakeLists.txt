# `make docs` refreshes the generated parts of docs/, and these tests fail when they are stale.

list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
set(records ${CMAKE_CURRENT_BINARY_DIR}/tile_ops.json)
add_custom_command(OUTPUT ${records}
  COMMAND llvm-tblgen --dump-json ${includes} -I${PROJECT_SOURCE_DIR}/src
          ${PROJECT_SOURCE_DIR}/src/ir/tile/ops.td -o ${records} -d ${records}.d
  DEPFILE ${records}.d
  COMMENT "Generating tile_ops.json")
add_custom_target(tw_tile_records ALL DEPENDS ${records})

add_executable(tilewright-instruction-table instruction_table.cpp)
target_link_libraries(tilewright-instruction-table PRIVATE tw_chip nlohmann_json::nlohmann_json)

# generated(<test> <script> <argument>...): a step of `make docs`, and its test.
function(generated test script)
  set(command ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
              ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/scripts/docs/${script} ${ARGN})
  set(steps ${steps} COMMAND ${command} PARENT_SCOPE)
  add_test(NAME docs.${test} COMMAND ${command} --check)
endfunction()

generated(ascend-c ascend_c_doc.py ${PROJECT_SOURCE_DIR}/include/compat/tw/asc)
generated(chips chip_doc.py $<TARGET_FILE:tilewright_command>)
generated(cpp-reference cpp_reference_doc.py)
generated(example-ir example_ir.py
          ${PROJECT_BINARY_DIR}/examples ${PROJECT_SOURCE_DIR}/src/cli/selftest/examples)
generated(instructions instruction_doc.py $<TARGET_FILE:tilewright-instruction-table>)
generated(pto-cpp pto_cpp_doc.py)
generated(stages example_stages.py
          $<TARGET_FILE:softmax_tile> ${PROJECT_SOURCE_DIR}/examples/softmax_tile.stages)
generated(tile-ir tile_ir_doc.py ${records})

# These use the build as a user does, from a Python and a GCC that lack the sanitizers.
if(NOT TILEWRIGHT_SANITIZE)
  generated(python-reference python_reference_doc.py)
  tilewright_pytest(docs.pages)
endif()

add_custom_target(tilewright_docs ${steps}
  DEPENDS tw_tile_records tilewright_demo tilewright_package tilewright-instruction-table)

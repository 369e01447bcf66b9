# Where fuzz/tools.py finds the programs that it runs.
file(GENERATE OUTPUT tools.json CONTENT "{
  \"run_cases\": \"$<TARGET_FILE:tilewright-run-cases>\",
  \"emit_object\": \"$<TARGET_FILE:tilewright-emit-object>\",
  \"aarch64_runner\": \"${PROJECT_BINARY_DIR}/tests/tools/cases/aarch64_runner.o\",
  \"compiler\": \"${CMAKE_CXX_COMPILER}\",
  \"llvm\": \"${LLVM_TOOLS_BINARY_DIR}\"
}\n")

tilewright_pytest(random.portable -m "not (host or avx2 or neon or model)")

# A device that this machine lacks skips all its tests, and nothing else skips.
foreach(device host avx2 neon model)
  tilewright_pytest(random.${device} -rs -m ${device})
  set_tests_properties(random.${device} PROPERTIES
    LABELS long SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped, [0-9]+ deselected")
endforeach()

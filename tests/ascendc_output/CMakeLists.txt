tilewright_pytest(ascendc_output)

# The cases of tests/instructions, as the Ascend C that the compiler prints for them.
add_test(NAME ascendc_output.instructions
  COMMAND ${Python3_EXECUTABLE} -B -m pytest -q --tb=short ${PROJECT_SOURCE_DIR}/tests/instructions
          --through-ascendc 100)
set_tests_properties(ascendc_output.instructions PROPERTIES
  ENVIRONMENT "TILEWRIGHT_BUILD_DIR=${PROJECT_BINARY_DIR};TILEWRIGHT_CXXFLAGS=-O0")
set_tests_properties(ascendc_output ascendc_output.instructions PROPERTIES LABELS long)

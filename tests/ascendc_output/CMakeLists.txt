tilewright_pytest(ascendc_output)
set_property(TEST ascendc_output APPEND PROPERTY ENVIRONMENT TILEWRIGHT_TEST_PRELOAD=${python_preload})

# The cases of tests/instructions, as the Ascend C that the compiler prints for them.
add_test(NAME ascendc_output.instructions
  COMMAND ${Python3_EXECUTABLE} -B -m pytest -q --tb=short ${PROJECT_SOURCE_DIR}/tests/instructions
          --through-ascendc 100)
set_tests_properties(ascendc_output.instructions PROPERTIES
  ENVIRONMENT "TILEWRIGHT_BUILD_DIR=${PROJECT_BINARY_DIR};TILEWRIGHT_CXXFLAGS=-O0")
set_tests_properties(ascendc_output ascendc_output.instructions PROPERTIES LABELS long)

# Those for the forms of the cube's instructions and of queues that the compiler itself never makes.
string(JOIN " or " forms ragged_shapes a_row_times go_back_to_l1 scales_sums by_columns_as_nz
       stored_as_nz passes_parts lends odd_split "(every_direction and 3-left_right)")
add_test(NAME ascendc_output.cube_forms
  COMMAND ${Python3_EXECUTABLE} -B -m pytest -q --tb=short ${PROJECT_SOURCE_DIR}/tests/instructions
          --through-ascendc 1 -k ${forms})
set_tests_properties(ascendc_output.cube_forms PROPERTIES
  ENVIRONMENT "TILEWRIGHT_BUILD_DIR=${PROJECT_BINARY_DIR};TILEWRIGHT_CXXFLAGS=-O0")

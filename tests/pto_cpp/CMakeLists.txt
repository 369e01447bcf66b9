tilewright_pytest(pto_cpp)

# The cases of tests/instructions, as the C++ that the compiler prints for them.
set(through_cpp ${Python3_EXECUTABLE} -B -m pytest -q --tb=short ${PROJECT_SOURCE_DIR}/tests/instructions)
add_test(NAME pto_cpp.instructions COMMAND ${through_cpp} --through-cpp 100)
set_tests_properties(pto_cpp.instructions PROPERTIES
  ENVIRONMENT "TILEWRIGHT_BUILD_DIR=${PROJECT_BINARY_DIR};TILEWRIGHT_CXXFLAGS=-O0")
set_tests_properties(pto_cpp pto_cpp.instructions PROPERTIES LABELS long)

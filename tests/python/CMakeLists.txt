add_test(NAME python
  COMMAND ${Python3_EXECUTABLE} -B -m pytest -q --tb=short .
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)

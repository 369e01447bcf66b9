set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
if(TILEWRIGHT_SANITIZE)
  list(APPEND environment LD_PRELOAD=${python_preload} ASAN_OPTIONS=detect_leaks=0)
  set(selection -m "not foreign")
endif()

# The random programs stand apart, so that a long run repeats only those.
tilewright_pytest(python --ignore=ops -k "not test_random_programs" ${selection})
tilewright_pytest(python.random --ignore=ops -k test_random_programs)
set_property(TEST python python.random APPEND PROPERTY ENVIRONMENT ${environment})
set_tests_properties(python.random PROPERTIES LABELS long)

add_subdirectory(ops)

set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
if(TILEWRIGHT_SANITIZE)
  # Python is not built with the sanitizers, so their runtime is loaded into it first, with the C++
  # library whose exceptions it intercepts. Python frees little at exit, so leaks go unchecked.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER}
                          -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment LD_PRELOAD=${runtime}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0)
  set(selection -m "not foreign")
endif()

# The random programs stand apart, so that a long run repeats only those.
tilewright_pytest(python --ignore=ops -k "not test_random_programs" ${selection})
tilewright_pytest(python.random --ignore=ops -k test_random_programs)
set_property(TEST python python.random APPEND PROPERTY ENVIRONMENT ${environment})
set_tests_properties(python.random PROPERTIES LABELS long)

add_subdirectory(ops)

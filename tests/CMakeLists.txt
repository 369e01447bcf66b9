find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

if(TILEWRIGHT_SANITIZE)
  # Python is not built with the sanitizers, so their runtime is loaded into it first, with the C++
  # library whose exceptions it intercepts. Python frees little at exit, so leaks go unchecked.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER}
                          -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(python_preload ${runtime}:libstdc++.so.6)
endif()

# tilewright_pytest(<name> [<argument of pytest>...])
#
# Adds the pytest suite of the calling folder to CTest. Our own plugin is off, as it would import the
# package into suites that are not set up for a sanitized one.
function(tilewright_pytest name)
  add_test(NAME ${name}
    COMMAND ${Python3_EXECUTABLE} -B -m pytest -q --tb=short -p no:tilewright.pytest_plugin ${ARGN} .
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TILEWRIGHT_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()

add_subdirectory(tools)
add_subdirectory(api)
add_subdirectory(ascendc)
add_subdirectory(ascendc_output)
add_subdirectory(check)
add_subdirectory(docs)
add_subdirectory(formats)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(inputs)
add_subdirectory(instructions)
add_subdirectory(lit)
add_subdirectory(model)
add_subdirectory(npu)
add_subdirectory(package)
add_subdirectory(plan)
add_subdirectory(process)
add_subdirectory(pto_cpp)
add_subdirectory(python)
add_subdirectory(random)
add_subdirectory(report)
add_subdirectory(source)
add_subdirectory(sync)
add_subdirectory(tsan)
add_subdirectory(unit)

# The runtime's tests under ThreadSanitizer, which `make test-full` builds and runs.
#
# Only the files in which threads meet are compiled again. The linker takes the others from the
# plain archives, so this needs no second build of the compiler.

if(TILEWRIGHT_SANITIZE)
  return()
endif()

add_compile_options(-fsanitize=thread -gline-tables-only)
add_link_options(-fsanitize=thread)
# The linters read each file once, as its own target compiles it.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)

# The plain one does not fit these flags.
add_library(tsan_mlir_pch OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/cmake/precompiled.cpp)
target_link_libraries(tsan_mlir_pch PRIVATE tw_mlir_headers)
target_precompile_headers(tsan_mlir_pch PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)

# instrument(<layer> <regex of its sources> [MLIR])
function(instrument layer pattern)
  get_target_property(folder tw_${layer} SOURCE_DIR)
  get_target_property(sources tw_${layer} SOURCES)
  list(TRANSFORM sources REPLACE "^${folder}/" "")
  list(FILTER sources INCLUDE REGEX "^(${pattern}).*\\.cpp$")
  list(TRANSFORM sources PREPEND ${folder}/)
  add_library(tsan_${layer} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(tsan_${layer} PRIVATE tw_${layer})
  target_include_directories(tsan_${layer} PRIVATE $<TARGET_PROPERTY:tw_${layer},INCLUDE_DIRECTORIES>)
  if(ARGV2)
    target_precompile_headers(tsan_${layer} REUSE_FROM tsan_mlir_pch)
  endif()
  target_sources(tsan_library INTERFACE $<TARGET_OBJECTS:tsan_${layer}>)
endfunction()

add_library(tsan_library INTERFACE)
target_include_directories(tsan_library INTERFACE ${PROJECT_SOURCE_DIR}/include ../unit)
find_package(GTest REQUIRED)
target_link_libraries(tsan_library INTERFACE $<LINK_ONLY:tw_api> GTest::gmock GTest::gtest_main)
# The disk cache goes by it.
target_link_options(tsan_library INTERFACE LINKER:--build-id=sha1)

instrument(support "fiber|interrupts|leftovers|pages|progress|thread_pool")
instrument(model "core|launch|machine/|checks/(finding_log|global_races)|timing/timeline")
instrument(cpu "executable|loader|services/" MLIR)
instrument(interpreter "run" MLIR)
instrument(npu "card|launcher|stream" MLIR)
set(running_half "allocation|compiled_kernel|device|model_|npu_code|npu_stream|program|queue|stream")
instrument(runtime "${running_half}|finish|kept_inputs|page|pto_file|tuning/search|view_copy" MLIR)
instrument(api "autotune|buffer|kernel|recording|report|stream" MLIR)
# Its functions are entered on one stack and left on another.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/support/fiber.cpp PROPERTIES
  COMPILE_OPTIONS -fno-sanitize-thread-func-entry-exit)

add_executable(runtime_tsan_test EXCLUDE_FROM_ALL
  ../unit/runtime/autotune_test.cpp ../unit/runtime/lifetime_test.cpp
  ../unit/runtime/model_test.cpp ../unit/runtime/stream_test.cpp ../unit/runtime/blocks_test.cpp
  ../unit/runtime/kernel_file_test.cpp ../unit/support/long_work_test.cpp)
target_include_directories(runtime_tsan_test PRIVATE $<TARGET_PROPERTY:tw_support,INCLUDE_DIRECTORIES>)
add_library(tsan_canary OBJECT EXCLUDE_FROM_ALL canary_test.cpp)
target_include_directories(tsan_canary PRIVATE ${PROJECT_SOURCE_DIR}/include ../unit)
target_compile_options(tsan_canary PRIVATE -O0)
target_link_libraries(tsan_canary PRIVATE GTest::gmock)
set_target_properties(tsan_canary PROPERTIES EXPORT_COMPILE_COMMANDS ON)
target_link_libraries(runtime_tsan_test PRIVATE tsan_canary)
add_executable(npu_tsan_test EXCLUDE_FROM_ALL ../npu/classes_test.cpp)
target_link_libraries(npu_tsan_test PRIVATE stand_in_acl_rt)
foreach(test runtime_tsan_test npu_tsan_test)
  target_compile_options(${test} PRIVATE -O0)
  target_link_libraries(${test} PRIVATE tsan_library)
  set_target_properties(${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
add_custom_target(tilewright_tsan DEPENDS runtime_tsan_test npu_tsan_test tilewright_command)

# Only `ctest -C tsan` has these. ThreadSanitizer cannot follow threads that start after a fork.
add_test(NAME tsan.runtime CONFIGURATIONS tsan
  COMMAND runtime_tsan_test --gtest_brief=1 --gtest_filter=-Fork.*:*Processes*)
set_tests_properties(tsan.runtime PROPERTIES TIMEOUT 1800)
set_property(TEST tsan.runtime PROPERTY ENVIRONMENT
  TILEWRIGHT_THREADS=4 TILEWRIGHT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
  "TSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/suppressions.txt'")

add_test(NAME tsan.npu CONFIGURATIONS tsan
  COMMAND ${Python3_EXECUTABLE} -B -m pytest -q --tb=short test_classes.py -k classes_of_cpp
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/npu)
set_property(TEST tsan.npu PROPERTY ENVIRONMENT
  TILEWRIGHT_BUILD_DIR=${PROJECT_BINARY_DIR} TILEWRIGHT_TEST_CLANG=${CMAKE_CXX_COMPILER}
  TILEWRIGHT_TEST_CLASSES=$<TARGET_FILE:npu_tsan_test> GTEST_FILTER=-*Forked*)

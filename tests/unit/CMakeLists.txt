find_package(GTest REQUIRED)

# tilewright_test(<name> [SOURCES ...] LINKS <target>... [MLIR] [LONG])
#
# Builds <name>_test from SOURCES, or from <name>_test.cpp, and runs it as unit.<name> with a kernel
# cache of its own. MLIR gives it the precompiled header. LONG labels a test that does more when
# TILEWRIGHT_TEST_LONG is set, which `make test-full` runs again that way.
function(tilewright_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MLIR;LONG" "" "SOURCES;LINKS")
  if(NOT arg_SOURCES)
    set(arg_SOURCES ${name}_test.cpp)
  endif()
  add_library(${name}_test_objects OBJECT ${arg_SOURCES})
  target_include_directories(${name}_test_objects PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_link_libraries(${name}_test_objects PUBLIC ${arg_LINKS} GTest::gmock GTest::gtest_main)
  if(arg_MLIR)
    tilewright_use_mlir(${name}_test_objects)
  endif()

  add_executable(${name}_test)
  target_link_libraries(${name}_test PRIVATE ${name}_test_objects)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  add_test(NAME unit.${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(unit.${name} PROPERTIES
    ENVIRONMENT TILEWRIGHT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache/${name})
  if(arg_LONG)
    set_tests_properties(unit.${name} PROPERTIES LABELS long)
  endif()
endfunction()

tilewright_test(chip LINKS tw_chip)
tilewright_test(disk_cache LINKS tw_toolchain MLIRIR)
tilewright_test(model LONG LINKS tw_model SOURCES
  model/interleavings.cpp model/interleavings_test.cpp model/memory_test.cpp model/races_test.cpp
  model/region_test.cpp model/sync_test.cpp model/vector_test.cpp)
tilewright_test(profile LINKS tw_model SOURCES model/profile_test.cpp)
target_compile_options(profile_test_objects PRIVATE -O0)
tilewright_test(pto MLIR LINKS tw_ascend)
tilewright_test(report LINKS tw_report nlohmann_json::nlohmann_json)
tilewright_test(support LONG LINKS tw_support SOURCES
  support/element_type_test.cpp support/environment_test.cpp support/error_test.cpp
  support/files_test.cpp support/long_work_test.cpp support/npy_test.cpp)
tilewright_test(tile_kernel MLIR LINKS tw_ir SOURCES ir/tile_kernel_test.cpp)
tilewright_test(timeline LINKS tw_model)

# These use nothing but the public headers and the library. Optimising them only slows the build.
tilewright_test(language LINKS tilewright SOURCES
  language/arithmetic_test.cpp language/composites_test.cpp language/control_test.cpp
  language/formats_test.cpp language/memory_test.cpp
  language/mistakes_test.cpp language/numerics_test.cpp language/ordering_test.cpp
  language/tiles_test.cpp language/windows_test.cpp)
tilewright_test(runtime LINKS tilewright SOURCES
  runtime/arguments_test.cpp runtime/autotune_test.cpp runtime/blocks_test.cpp
  runtime/cache_test.cpp runtime/kernel_file_test.cpp runtime/leaks_test.cpp
  runtime/lifetime_test.cpp runtime/model_test.cpp runtime/stream_test.cpp)
tilewright_test(ops LINKS tilewright)
tilewright_test(local LONG LINKS tilewright SOURCES
  local/emitted_test.cpp local/faults_test.cpp local/known_faults_test.cpp
  local/operations_test.cpp local/programs_test.cpp local/random_test.cpp)
# The faults of tails and numerics must not arise on a chip either.
foreach(soc Ascend910B1 Ascend950PR_9599)
  add_test(NAME unit.language.${soc} COMMAND language_test --gtest_brief=1
    --gtest_filter=Tails.*:Parts.*:Composites.*:While.*:Numerics.*:Rules.*:Loads.*)
  set_tests_properties(unit.language.${soc} PROPERTIES
    ENVIRONMENT "TILEWRIGHT_DEVICE=model;TILEWRIGHT_SOC=${soc}")
endforeach()
target_compile_options(language_test_objects PRIVATE -O0)
target_compile_options(local_test_objects PRIVATE -O0)
target_compile_options(ops_test_objects PRIVATE -O0)
target_compile_options(runtime_test_objects PRIVATE -O0)
# A deadlock should fail, not hang.
set_tests_properties(unit.language unit.runtime PROPERTIES TIMEOUT 900)

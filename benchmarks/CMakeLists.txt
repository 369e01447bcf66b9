find_package(hwy REQUIRED CONFIG)

# A module, so that run.py times every contender in one process, on the same arrays.
add_library(contenders MODULE contenders.cpp highway.cpp model.cpp scalar.cpp)
target_link_libraries(contenders PRIVATE Tilewright::tilewright hwy::hwy Threads::Threads)
# Highway 1.0.3 refuses to build for the newest AVX-512 unless it is told not to dispatch.
set_source_files_properties(highway.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native"
                                                   COMPILE_DEFINITIONS HWY_COMPILE_ONLY_STATIC)
set_source_files_properties(scalar.cpp PROPERTIES COMPILE_OPTIONS "-fno-vectorize;-fno-slp-vectorize")

add_executable(overheads overheads.cpp)
target_link_libraries(overheads PRIVATE Tilewright::tilewright)

set_target_properties(contenders overheads PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(tilewright_benchmarks)
add_dependencies(tilewright_benchmarks contenders overheads tilewright_package tilewright-random-sync)

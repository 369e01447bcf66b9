cmake_minimum_required(VERSION 3.25)
if(SKBUILD)
  include(cmake/PipToolchain.cmake)
endif()
project(Tilewright VERSION 0.1.0 LANGUAGES C CXX)

option(TILEWRIGHT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILEWRIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CompilerSettings)
include(Layers)
include(Libraries)
include(Mlir)
enable_testing()

# In dependency order; docs/architecture.md gives each layer's job.
add_subdirectory(src/support)
add_subdirectory(src/chip)
add_subdirectory(src/model)
add_subdirectory(src/report)
add_subdirectory(src/native)
add_subdirectory(src/ir)
add_subdirectory(src/frontend)
add_subdirectory(src/cpu)
add_subdirectory(src/ascend)
add_subdirectory(src/interpreter)
add_subdirectory(src/runtime)
add_subdirectory(src/api)
add_subdirectory(src/cli)

include(Install)

add_subdirectory(examples)

if(SKBUILD OR TILEWRIGHT_BUILD_TESTS)
  add_subdirectory(python)
endif()

if(TILEWRIGHT_BUILD_TESTS)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()

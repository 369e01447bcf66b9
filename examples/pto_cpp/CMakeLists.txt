# A project of its own: copy this folder anywhere. run.sh builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(FusedInPtoCpp CXX)

# Reads RUN_MODE (sim or npu) and SOC_VERSION.
find_package(Tilewright REQUIRED)

# The compiler's version of the kernel, as PTO C++ too.
add_custom_command(OUTPUT compiled.inc
  COMMAND Tilewright::command compile ${CMAKE_CURRENT_SOURCE_DIR}/compiled.mlir --emit pto-cpp
          --soc ${SOC_VERSION} -o compiled.inc
  DEPENDS compiled.mlir)

tilewright_add_kernel(fused_kernels kernels.cpp ${CMAKE_CURRENT_BINARY_DIR}/compiled.inc)
target_include_directories(fused_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
if(SOC_VERSION MATCHES "950|910_9599")
  target_compile_definitions(fused_kernels PUBLIC HAS_LARGE_TILES)
endif()

add_executable(fused main.cpp)
target_compile_features(fused PRIVATE cxx_std_17)
target_link_libraries(fused PRIVATE fused_kernels)

# Two programs that run the cases of tests/random: one through the library, one for an emulator.

add_executable(tilewright-run-cases case.cpp library_runner.cpp)
target_link_libraries(tilewright-run-cases PRIVATE tilewright tw_support)

# Compiled for this machine too, so that it is always built and linted.
add_library(tw_bare_runner OBJECT bare_runner.cpp)
target_include_directories(tw_bare_runner PRIVATE ${PROJECT_BINARY_DIR}/layers/cpu)
target_link_libraries(tw_bare_runner PRIVATE tw_support)

set(cross_compile ${CMAKE_CXX_COMPILER} --target=aarch64-linux-gnu)
execute_process(COMMAND ${cross_compile} -print-file-name=libstdc++.a
                OUTPUT_VARIABLE cross_library OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${cross_library}" OR NOT cross_library MATCHES aarch64)
  return()
endif()

# Everything of an Arm program but its kernels, as one object.
file(GLOB services CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cpu/services/*.cpp)
set(objects)
set(support diagnostic environment error files leftovers progress source_file)
list(TRANSFORM support REPLACE ".+" ${PROJECT_SOURCE_DIR}/src/support/\\0.cpp)
foreach(source bare_runner.cpp case.cpp ${services} ${support})
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source STEM stem)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.aarch64.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${cross_compile} -std=c++20 -O1
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
            -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building ${stem} for AArch64")
  list(APPEND objects ${object})
endforeach()

set(runner ${CMAKE_CURRENT_BINARY_DIR}/aarch64_runner.o)
add_custom_command(OUTPUT ${runner}
  COMMAND ${cross_compile} -fuse-ld=lld -r ${objects} -o ${runner}
  DEPENDS ${objects})
add_custom_target(tw_aarch64_runner ALL DEPENDS ${runner})

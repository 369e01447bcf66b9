# Written for release 0.1. Later ones must build it as it is.
cmake_minimum_required(VERSION 3.20)
project(User CXX)
find_package(Tilewright 0.1 REQUIRED)

add_executable(user main.cc)
target_link_libraries(user PRIVATE Tilewright::tilewright)
target_compile_options(user PRIVATE -Wall -Wextra -Wpedantic -Werror)
tilewright_add_kernel_file(negate negate.mlir)

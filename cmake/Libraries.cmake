# What the product needs beside MLIR.

# Static where there is a choice, so that our library brings no dependency. conda-forge has only
# the shared one.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 QUIET CONFIG COMPONENTS context)
if(NOT TARGET Boost::context)
  set(Boost_USE_STATIC_LIBS OFF)
  find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
endif()

find_package(CLI11 2 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED CONFIG)
# Part of glibc, but a conda environment has a header and a library of its own.
find_package(Iconv REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED CONFIG)
find_package(Threads REQUIRED)

# Under pip nothing has chosen a compiler, so this finds MLIR 22 and its clang as `make` does.

execute_process(COMMAND bash -c "source scripts/common.sh && find_mlir"
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/..
  OUTPUT_VARIABLE mlir OUTPUT_STRIP_TRAILING_WHITESPACE)

if(NOT "$ENV{MLIR_ROOT}" STREQUAL "" AND NOT mlir STREQUAL "$ENV{MLIR_ROOT}")
  set(cause "MLIR_ROOT is $ENV{MLIR_ROOT}, which does not hold it")
elseif(NOT mlir)
  set(cause "it is not installed")
elseif(NOT EXISTS ${mlir}/bin/clang++ OR NOT EXISTS ${mlir}/bin/ld.lld)
  set(cause "${mlir} lacks clang or lld")
endif()
if(cause)
  message(FATAL_ERROR
    "Building Tilewright needs MLIR 22 with clang and lld, but ${cause}. Do one of these:\n"
    "  - install a wheel, which needs none of them\n"
    "  - on Debian 12, run scripts/setup.sh of a checkout as root\n"
    "  - create and activate the conda environment of a checkout's environment.yml\n"
    "  - set MLIR_ROOT to an installation of MLIR 22\n")
endif()

list(PREPEND CMAKE_PREFIX_PATH ${mlir})
set(CMAKE_C_COMPILER ${mlir}/bin/clang CACHE FILEPATH "" FORCE)
set(CMAKE_CXX_COMPILER ${mlir}/bin/clang++ CACHE FILEPATH "" FORCE)

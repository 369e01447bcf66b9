#!/usr/bin/env bash
# Runs a command with MLIR 22 and the clang beside it ahead of any other version.
set -euo pipefail
source "$(dirname "$0")/common.sh"

prefix=$(find_mlir)
export PATH=${prefix:?MLIR 22 is not installed; run make setup}/bin:$PATH
export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
if [[ -d $prefix/conda-meta ]]; then
  # Programs need its C++ library, which is newer than the system's compiler has.
  export CONDA_PREFIX=$prefix CXX=${CXX:-clang++}
fi
exec "$@"

#!/usr/bin/env bash
# Usage: build.sh FOLDER TARGET [CMAKE OPTION...]
#
# Builds a target. A new folder leaves the tests out; an old one keeps the options that it has.
set -euo pipefail
folder=$1 target=$2
shift 2

if [[ ! -f $folder/build.ninja ]]; then
  cmake --fresh -S . -B "$folder" -G Ninja --log-level=WARNING \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DTILEWRIGHT_BUILD_TESTS=OFF "$@"
elif (($# > 0)); then
  cmake -S . -B "$folder" --log-level=WARNING "$@"
fi
cmake --build "$folder" --target "$target" --parallel "${JOBS:-$(scripts/jobs.sh)}"

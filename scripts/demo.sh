#!/usr/bin/env bash
# The main job: run kernels written in C++ on this CPU, and print one of them as PTO.
set -euo pipefail
cd "$(dirname "$0")/.."

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

for example in hello vector_add softmax_tile softmax_double_buffer fused_add_relu_mul; do
  show "build/examples/$example"
done
show build/examples/softmax_tile --emit pto

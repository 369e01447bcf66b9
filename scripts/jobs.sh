#!/usr/bin/env bash
# Prints how many compilers fit: one to a core, if each can have 1.5 GB of memory.
set -euo pipefail

megabytes=$(awk '/^MemAvailable:/ { print int($2 / 1024) }' /proc/meminfo)
container_bytes=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
if [[ $container_bytes =~ ^[0-9]+$ ]] && ((container_bytes >> 20 < megabytes)); then
  megabytes=$((container_bytes >> 20))
fi

cores=$(env -u OMP_NUM_THREADS nproc)
fit=$((megabytes / 1500))
echo $((fit < 1 ? 1 : fit < cores ? fit : cores))

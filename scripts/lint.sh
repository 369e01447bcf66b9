#!/usr/bin/env bash
# Usage: lint.sh [--format]
#
# Runs every linter and fails if any does. With --format, rewrites the layout instead.
set -euo pipefail

mapfile -t cpp_files < <(find * \( -path 'build*' -o -name '*.stages' \) -prune -o -type f \
                              \( -name '*.cpp' -o -name '*.h' -o -name '*.hpp' \) -print | sort)

# Runs Deno on the scripts of the report's page.
deno() { (cd src/report/page && DENO_NO_UPDATE_CHECK=1 ../../../.venv/bin/deno --quiet "$@"); }

if [[ ${1:-} == --format ]]; then
  clang-format -i "${cpp_files[@]}"
  deno fmt
  .venv/bin/ruff check --quiet --select I --fix
  exec .venv/bin/ruff format --quiet
fi

failed=()
clang-format --dry-run --Werror "${cpp_files[@]}" || failed+=("clang-format (run make format)")
.venv/bin/ruff format --check || failed+=("ruff format (run make format)")
.venv/bin/ruff check || failed+=("ruff check")
.venv/bin/mypy || failed+=("mypy")
deno fmt --check || failed+=("deno fmt (run make format)")
deno lint || failed+=("deno lint")
deno check main.js || failed+=("deno check")
.venv/bin/python scripts/tidy.py --jobs "${JOBS:-$(scripts/jobs.sh)}" "${cpp_files[@]}" ||
  failed+=("clang-tidy")

if ((${#failed[@]} > 0)); then
  printf 'lint failed: %s\n' "${failed[@]}" >&2
  exit 1
fi

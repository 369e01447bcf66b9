#!/usr/bin/env bash
# Usage: package.sh link | package.sh wheel FOLDER
#
# Packages what build/ holds, and compiles nothing. `link` installs it in .venv, where it follows
# later edits and builds. `wheel` writes a manylinux wheel to the folder, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/.venv/bin:$PATH
prebuilt=(--quiet --python .venv/bin/python --no-build-isolation -Cwheel.cmake=false
          -Cwheel.platlib=true -Csdist.inclusion-mode=manual)

if [[ $1 == link ]]; then
  uv pip install "${prebuilt[@]}" --no-deps --editable . -Ceditable.mode=inplace \
    -Cwheel.packages=build/python/tilewright
  # Its import hook would win over PYTHONPATH, by which the tests pick a build. The path is enough.
  sed -i '/^import /d' .venv/lib/python*/site-packages/*tilewright.pth
  exit
fi

stage=$(mktemp -d build/wheel.XXXXXX)
trap 'rm -rf "$stage"' EXIT
cp -r python/tilewright "$stage"
for component in Unspecified python; do
  cmake --install build --component $component --strip --prefix "$stage/tilewright/sdk" >/dev/null
done
uv build "${prebuilt[@]}" --wheel --out-dir "$stage" -Cwheel.packages="$stage/tilewright"
# This bundles the libraries that a Linux may lack, and names the oldest glibc that will do.
auditwheel repair --wheel-dir "$stage/repaired" "$stage"/*.whl 2>"$stage/log" ||
  { cat "$stage/log" >&2; exit 1; }
mkdir -p "$2"
cp "$stage"/repaired/*.whl "$2"
echo "$2/$(basename "$stage"/repaired/*.whl)"

#!/usr/bin/env bash
# Builds this project and runs it.
set -euo pipefail

usage() {
  cat <<'END'
usage: run.sh [--sim | --npu] [--soc NAME] [--debug] [--clean] [LENGTH...]

  --sim    Run on Tilewright's model, whose cycles are estimates. This is the default.
  --npu    Build with CANN, and run on a card.
  --soc    The chip. The default is Ascend910B1; `tilewright devices` lists them.
  --debug  Build for a debugger.
  --clean  Remove what has been built, and stop.

TILEWRIGHT names the tilewright command if it is not on the PATH, and BUILD_DIR the folder to build in.
END
}

fail() {
  echo "run.sh: $1" >&2
  exit 2
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
builds=${BUILD_DIR:-$here/build}
mode=sim soc=Ascend910B1 type=Release lengths=()
while (($#)); do
  case $1 in
    --sim | --npu) mode=${1#--} ;;
    --soc) soc=${2:-} && shift || fail "--soc needs the name of a chip" ;;
    --debug) type=Debug ;;
    --clean) rm -rf "$builds"/{sim,npu}-*-{Release,Debug} && exit ;;
    -h | --help) usage && exit ;;
    *[!0-9]* | '') fail "unknown argument '$1'; see --help" ;;
    *) lengths+=("$1") ;;
  esac
  shift || true
done

tilewright=${TILEWRIGHT:-$(command -v tilewright || echo "$here/../../build/bin/tilewright")}
[[ -x $tilewright ]] || fail "cannot find tilewright; install it, or name it in TILEWRIGHT"
clock=$("$tilewright" devices | awk -v soc="$soc" '$1 == soc { print $6 }')
[[ -n $clock ]] || fail "unknown chip '$soc'; \`tilewright devices\` lists them"

build=$builds/$mode-$soc-$type
cmake -S "$here" -B "$build" -DRUN_MODE="$mode" -DSOC_VERSION="$soc" -DCMAKE_BUILD_TYPE="$type" \
  -DCMAKE_PREFIX_PATH="$(dirname "$(realpath "$tilewright")")/.." >&2
cmake --build "$build" >&2
[[ $mode == npu ]] || echo "The model's cycles are estimates."
"$build/fused" "$clock" "${lengths[@]}"

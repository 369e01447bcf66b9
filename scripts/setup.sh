#!/usr/bin/env bash
# Usage: setup.sh [--tests]
#
# Installs what the build lacks: Debian's packages when run as root, else conda-forge's under
# build/. It never calls sudo or removes a package, and does nothing when all is there.
set -euo pipefail
source "$(dirname "$0")/common.sh"

llvm_packages=(libmlir-22-dev mlir-22-tools llvm-22-dev clang-22 lld-22)
packages=(cmake ninja-build zlib1g-dev libzstd-dev libboost-context-dev libeigen3-dev libcli11-dev
          nlohmann-json3-dev)
# Without these the build is slower, or a test is skipped.
optional_packages=(ccache)
if [[ ${1:-} == --tests ]]; then
  llvm_packages+=(llvm-22-tools clang-format-22 clang-tidy-22 libclang-rt-22-dev)
  packages+=(g++ python3-dev python3-venv ca-certificates libgtest-dev libgmock-dev libhwy-dev)
  optional_packages+=(chromium)
  if [[ $(uname -m) == x86_64 ]]; then
    optional_packages+=(qemu-user libstdc++-12-dev-arm64-cross)
  fi
fi

# Prints those of its arguments that are not installed.
missing_from_debian() {
  comm -23 <(printf '%s\n' "$@" | sort) \
           <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
               sed -n 's/^installed //p' | sort -u)
}

install_from_debian() {
  (($# > 0)) || return 0
  ((EUID == 0)) || return 1
  echo "Installing $*"
  # One unreachable source need not stop the others from serving.
  apt-get update -qq || true
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

install_from_conda_forge() {
  local stamp=$own_conda_prefix/environment.yml conda
  cmp -s "$root/environment.yml" "$stamp" && return
  conda=$(type -P "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}" | head -n 1)
  [[ -n $conda ]] || return 1
  echo "Installing environment.yml into $own_conda_prefix"
  # Without its build.ninja, a folder is configured anew and forgets the old toolchain.
  rm -rf "$own_conda_prefix" "$root"/build{,/sanitize}/build.ninja
  # Not quietly: micromamba would then hide why it cannot solve the environment.
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$conda" env create --prefix "$own_conda_prefix" --file "$root/environment.yml" &&
    cp "$root/environment.yml" "$stamp"
}

give_up() {
  cat >&2 <<END
error: Tilewright needs MLIR 22 and a few libraries, and could not install them. Do one of these:
  - on Debian 12, as root: apt-get install ${missing[*]:-${llvm_packages[*]} ${packages[*]}}
  - put micromamba, mamba or conda on PATH and run make again, which installs them under build/
  - set MLIR_ROOT to an installation of MLIR 22 with clang and lld
END
  exit 1
}

mlir=$(find_mlir)
missing=()
if [[ $mlir == "$own_conda_prefix" ]]; then
  install_from_conda_forge || give_up
elif [[ -n $mlir && -d $mlir/conda-meta ]]; then
  : # The user's own environment is theirs to update.
elif command -v dpkg-query >/dev/null; then
  [[ -z $mlir || $mlir == "$debian_prefix" ]] || llvm_packages=()
  mapfile -t missing < <(missing_from_debian "${llvm_packages[@]}" "${packages[@]}")
  if install_from_debian "${missing[@]}"; then
    mapfile -t missing < <(missing_from_debian "${optional_packages[@]}")
    install_from_debian "${missing[@]}" || echo "note: going on without ${missing[*]}"
  elif ! install_from_conda_forge; then
    [[ -n $mlir ]] || give_up
    # They may have come from somewhere other than a package.
    echo "note: if the build fails, run as root: apt-get install ${missing[*]}"
  fi
elif [[ -z $mlir ]]; then
  install_from_conda_forge || give_up
fi

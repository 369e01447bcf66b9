# Sourced by the scripts that need to know where MLIR is.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
own_conda_prefix=$root/build/conda
debian_prefix=/usr/lib/llvm-22

# Prints the prefix of the first installation of MLIR 22, or nothing.
find_mlir() {
  local prefix
  for prefix in "${MLIR_ROOT:-}" "$own_conda_prefix" "${CONDA_PREFIX:-}" "$debian_prefix" \
                "$(llvm-config --prefix 2>/dev/null)"; do
    # conda-forge leaves MLIR's PACKAGE_VERSION empty, so read that of the LLVM beside it.
    if [[ -n $prefix ]] && compgen -G "$prefix/lib*/cmake/mlir/MLIRConfig.cmake" >/dev/null &&
       grep -qs 'PACKAGE_VERSION "22\.' "$prefix"/lib*/cmake/llvm/LLVMConfigVersion.cmake; then
      echo "$prefix"
      return
    fi
  done
}

// Content hashes, for cache keys and checksums.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <string>
#include <string_view>

namespace tw::toolchain {

inline constexpr size_t digest_length = 32;

/// 128 bits of BLAKE3, in hexadecimal. Moving the border between two parts changes it.
inline std::string digest(std::initializer_list<std::string_view> parts) {
  llvm::BLAKE3 hash;
  for (const std::string_view part : parts) {
    hash.update(std::to_string(part.size()) + ":");
    hash.update(part);
  }
  return llvm::toHex(hash.final<digest_length / 2>(), /*LowerCase=*/true);
}

}  // namespace tw::toolchain

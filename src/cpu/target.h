// The processor that code is generated for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tw::cpu {

enum class Isa : uint8_t { Avx512, Avx2, Neon };

struct Target {
  Isa isa;
  // In LLVM's spelling.
  std::string triple;
  std::string cpu;
  std::string features;

  /// This machine, held to an older vector unit if TILEWRIGHT_CPU_ISA names one. Throws UsageError
  /// if it has none of ours, or not the one named.
  static Target host();
  /// The oldest processor with this vector unit.
  static Target baseline(Isa isa);

  int vector_bytes() const;
  int vector_registers() const { return isa == Isa::Avx2 ? 16 : 32; }
  bool has_bf16_dot_product() const {
    return isa == Isa::Avx512 && features.find("+avx512bf16") != std::string::npos;
  }
  /// "AVX-512", "AVX2" or "NEON".
  std::string_view isa_name() const;
};

}  // namespace tw::cpu

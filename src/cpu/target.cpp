#include "cpu/target.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include "support/environment.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::cpu {
namespace {

Target detect() {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  const auto has = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::all_of(names, [&](llvm::StringRef name) { return features.lookup(name); });
  };
  Isa isa = Isa::Neon;
  if (!llvm::Triple(llvm::sys::getProcessTriple()).isAArch64()) {
    if (!has({"avx2", "fma", "f16c", "bmi2"})) {
      throw UsageError("the cpu device needs AVX2, AVX-512 or NEON, and this processor has none");
    }
    isa = has({"avx512f", "avx512bw", "avx512dq", "avx512vl"}) ? Isa::Avx512 : Isa::Avx2;
  }

  std::vector<std::string> list;
  for (const auto& [name, is_present] : features)
    list.push_back((is_present ? "+" : "-") + name.str());
  llvm::sort(list);
  return {isa, Target::baseline(isa).triple, llvm::sys::getHostCPUName().str(),
          list_text(list, ",")};
}

}  // namespace

Target Target::host() {
  static const Target& native = *new Target(detect());
  const auto setting = environment_variable("TILEWRIGHT_CPU_ISA");
  if (!setting) return native;

  const std::string wanted = llvm::StringRef(*setting).lower();
  const std::string_view names[] = {"avx512", "avx2", "neon"};
  const std::string_view best = names[static_cast<int>(native.isa)];
  if (wanted == best) return native;
  if (wanted == "avx2" && native.isa == Isa::Avx512) return baseline(Isa::Avx2);
  throw UsageError(cat("TILEWRIGHT_CPU_ISA is '", *setting, "', but this processor takes ", best,
                       native.isa == Isa::Avx512 ? " or avx2" : ""));
}

Target Target::baseline(Isa isa) {
  if (isa == Isa::Neon) return {isa, "aarch64-unknown-linux-gnu", "generic", "+neon"};
  return {isa, "x86_64-unknown-linux-gnu", isa == Isa::Avx512 ? "x86-64-v4" : "x86-64-v3", ""};
}

int Target::vector_bytes() const {
  constexpr int bytes[] = {64, 32, 16};
  return bytes[static_cast<int>(isa)];
}

std::string_view Target::isa_name() const {
  constexpr std::string_view names[] = {"AVX-512", "AVX2", "NEON"};
  return names[static_cast<int>(isa)];
}

}  // namespace tw::cpu

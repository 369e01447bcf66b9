// Compiles tile kernels for the oldest processor with a vector unit, which need not be this one.

#include <iostream>
#include <map>

#include "cpu/pipeline.h"
#include "ir/tile/kernel.h"
#include "support/files.h"
#include "tilewright/error.h"

int main(int argc, char** argv) {
  using tw::cpu::Isa;
  const std::map<std::string_view, Isa> isas = {{"avx512", Isa::Avx512},
                                                {"avx512bf16", Isa::Avx512},
                                                {"avx2", Isa::Avx2},
                                                {"neon", Isa::Neon}};
  if (argc < 2 || !isas.contains(argv[1])) {
    std::cerr << "usage: tilewright-emit-object avx512|avx512bf16|avx2|neon FILE.mlir...\n"
                 "Writes the first kernel of each file to FILE.o.\n";
    return 2;
  }
  auto target = tw::cpu::Target::baseline(isas.at(argv[1]));
  if (std::string_view(argv[1]).ends_with("bf16")) target.features = "+avx512bf16";
  try {
    for (std::filesystem::path path : std::span(argv + 2, argv + argc)) {
      const auto context = tw::tile::make_context();
      auto module = tw::tile::parse(*context, tw::read_file(path), path.string());
      auto kernel = *module->getOps<mlir::func::FuncOp>().begin();
      tw::write_file(path.replace_extension("o"), tw::cpu::emit_object(kernel, target));
    }
  } catch (const tw::Error& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
  return 0;
}

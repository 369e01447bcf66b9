#include <iostream>

#include "chip/chip.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "support/files.h"

namespace tw::cli {

void compile(const CompileOptions& options) {
  if (!options.soc.empty()) chip::find_chip(options.soc);
  protect_input(options.file, options.output);
  const bool prints = options.output.empty() || options.output == "-";
  if (options.stage == "kernel") {
    if (prints) throw UsageError("--emit kernel writes a file; name it with -o");
    save_kernels(options.output, read_kernels(options.file, options.kernel));
    return;
  }

  Stage stage = Stage::Tile;
  if (options.stage == "pto") stage = Stage::Pto;
  if (options.stage == "llvm") stage = Stage::Llvm;
  const std::string text = read_kernel(options.file, options.kernel).emit(stage, options.soc);
  if (prints) {
    std::cout << text;
  } else {
    write_file(options.output, text);
  }
}

}  // namespace tw::cli

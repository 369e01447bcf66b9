#include <iostream>

#include "chip/chip.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/outputs.h"
#include "support/extension.h"
#include "support/source_file.h"
#include "tilewright/detail/npu.h"
#include "tilewright/detail/ptoas.h"

namespace tw::cli {

void compile(const CompileOptions& options) {
  if (!options.soc.empty()) chip::find_chip(options.soc);
  protect_input(options.file, options.output);
  const bool prints = options.output.empty() || options.output == "-";
  const EmitOptions how{options.insert_sync, options.may_alias};
  if (options.stage == "kernel") {
    if (prints) throw UsageError("--emit kernel writes a file; name it with -o");
    for (const std::string& line : detail::build_kernels(
             options.output, read_kernels(options.file, options.kernel), options.soc, how)) {
      std::cerr << line << "\n";
    }
    return;
  }

  Stage stage = Stage::Tile;
  if (options.stage == "pto") stage = Stage::Pto;
  if (options.stage == "pto-cpp") stage = Stage::PtoCpp;
  if (options.stage == "ascendc") stage = Stage::AscendC;
  if (options.stage == "llvm") stage = Stage::Llvm;
  // A whole .pto file need not be one kernel, nor one that the model can run.
  const bool is_finished = stage == Stage::PtoCpp || stage == Stage::AscendC ||
                           (stage == Stage::Pto && options.insert_sync);
  const bool is_whole_file =
      is_finished && options.kernel.empty() && extension_of(options.file) == ".pto";
  write_output(
      options.output,
      is_whole_file
          ? detail::compile_pto(read_source(options.file), options.file, stage, options.soc, how)
          : AnyKernel::load(options.file, options.kernel).emit(stage, options.soc, how));
}

}  // namespace tw::cli

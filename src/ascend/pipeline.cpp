// The steps from a tile kernel to PTO text, in order. docs/pto.md describes the result.

#include "ascend/pipeline.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/Verifier.h>

#include "ascend/dead_tiles.h"
#include "ascend/legalize.h"
#include "ascend/lowering.h"
#include "ir/diagnostics.h"
#include "ir/tile/kernel.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

/// Whether all tiles fit at once depends on a memory plan. That each fits alone does not.
void check_tile_sizes(mlir::func::FuncOp function, const chip::Chip& chip) {
  const int64_t capacity = chip.architecture->buffers.unified;
  pto::AllocTileOp too_large;
  function.walk([&](pto::AllocTileOp tile) {
    if (!too_large && pto::spec_of(tile).bytes() > capacity) too_large = tile;
  });
  if (!too_large) return;
  const pto::TileSpec spec = pto::spec_of(too_large);
  throw CompileError(
      cat("a ", pto::to_string(spec.shape), " tile of ", tile::describe(spec.element), " takes ",
          spec.bytes(), " bytes, but the unified buffer of ", chip.name, " holds ", capacity,
          "; use smaller tiles"),
      ir::to_location(too_large.getLoc()));
}

}  // namespace

mlir::OwningOpRef<mlir::ModuleOp> compile_to_pto(mlir::func::FuncOp kernel,
                                                 const chip::Chip& chip) {
  if (!chip.has_pto()) {
    throw CompileError(
        cat(chip.name, " has no PTO instructions; choose a 910B, 910_93 or 950 chip"),
        ir::to_location(kernel.getLoc()));
  }
  mlir::MLIRContext* context = kernel.getContext();
  context->loadDialect<pto::PtoDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(kernel.getLoc());
  (*module)->setAttr(pto::target_arch_attribute, mlir::StringAttr::get(context, chip.pto_arch));

  tile::simplify(kernel);  // First, so that an unused operation is never refused.
  legalize(kernel, chip.family());
  tile::simplify(kernel);

  mlir::func::FuncOp function = lower_kernel(kernel, chip, *module);
  remove_dead_tiles(function);
  check_tile_sizes(function, chip);

  ir::ErrorCollector errors(context);
  errors.check(mlir::verify(*module));
  return module;
}

std::string emit_pto(mlir::func::FuncOp kernel, const chip::Chip& chip) {
  mlir::OwningOpRef<mlir::ModuleOp> module = compile_to_pto(kernel, chip);
  std::string text =
      cat("// ", kernel.getName().str(), " for ", chip.name, ", compiled by Tilewright.\n",
          "// Each tensor is a pointer, then an index for each size and each stride (in elements) "
          "that\n"
          "// is left to run time. An innermost stride is not passed: it must be 1.\n"
          "// Tiles have no addresses and there is no sync, so give ptoas --enable-insert-sync.\n");
  llvm::raw_string_ostream stream(text);
  module->print(stream, mlir::OpPrintingFlags().assumeVerified().printNameLocAsPrefix());
  return text;
}

}  // namespace tw::ascend

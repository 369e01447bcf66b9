#include "runtime/pto_output.h"

#include "ascend/check/addresses.h"
#include "ascend/pipeline.h"
#include "ir/diagnostics.h"
#include "ir/pto/cores.h"
#include "ir/pto/kernels.h"
#include "ir/pto/ops.h"
#include "support/text.h"

namespace tw::runtime {
namespace {

using Addresses = detail::PtoasOptions::Addresses;

/// What is wrong with the operation by the rules of ptoas's levels. Empty if nothing is.
std::string_view fault_at_level(mlir::Operation* op, bool must_give, bool inserts_sync) {
  if (llvm::isa<pto::TAssignOp>(op)) {
    if (!must_give) return "only --pto-level=level3 allows it";
    if (inserts_sync) return "it cannot be combined with inserted sync";
  }
  if (auto buffer = llvm::dyn_cast<pto::ReserveBufferOp>(op)) {
    if (must_give && (buffer.getAutoAlloc() || !buffer.getBaseAttr())) {
      return "--pto-level=level3 requires 'auto = false' and a 'base'";
    }
    if (!must_give && (!buffer.getAutoAlloc() || buffer.getBaseAttr())) {
      return "unexpected 'base'; write 'auto = true' without one, or give --pto-level=level3";
    }
  }
  auto single = llvm::dyn_cast<pto::AllocTileOp>(op);
  auto several = llvm::dyn_cast<pto::AllocMultiTileOp>(op);
  if (!single && !several) return "";
  const bool is_given = static_cast<bool>(single ? single.getAddress() : several.getAddress());
  if (is_given == must_give) return "";
  return must_give ? "requires 'addr' operand when --pto-level=level3"
                   : "unexpected 'addr' operand: only supported when --pto-level=level3";
}

void check_level(mlir::ModuleOp module, bool must_give, bool inserts_sync) {
  mlir::Operation* faulty = nullptr;
  std::string_view fault;
  module.walk([&](mlir::Operation* op) {
    if (!fault.empty()) return;
    faulty = op;
    fault = fault_at_level(op, must_give, inserts_sync);
  });
  if (fault.empty()) return;
  throw CompileError(cat(faulty->getName().stripDialect().str(), ": ", fault),
                     ir::to_location(faulty->getLoc()));
}

}  // namespace

void require_real_cores(llvm::ArrayRef<mlir::func::FuncOp> parts, const chip::Chip& chip) {
  if (pto::cores_for(parts) != pto::Cores::Unsplit || !chip.has_pto()) return;
  throw CompileError(
      "a card has separate cube and vector cores, and this kernel does not say which does what; "
      "put its work in pto.section.cube and pto.section.vector",
      ir::to_location(parts.front()->getLoc()));
}

void refuse_pto(const chip::Chip& chip, const Location& location) {
  throw CompileError(cat(chip.name, " has no PTO instructions; emit ascendc for it, or choose a ",
                         "910B, 910_93 or 950 chip"),
                     location);
}

std::string finish_and_print(mlir::ModuleOp module, std::string_view name, Stage stage,
                             const chip::Chip& chip, const EmitOptions& options,
                             const detail::PtoasOptions& ptoas) {
  if (stage == Stage::Tile || stage == Stage::Llvm) {
    throw UsageError(cat("'", name, "' is written in PTO, so it has no tile IR or LLVM IR"));
  }
  if (!chip.has_pto() && stage != Stage::AscendC) {
    refuse_pto(chip, {ir::to_location(module.getLoc()).file});
  }
  if (module.getBody()->empty()) {
    throw UsageError("the file holds no function", {ir::to_location(module.getLoc()).file});
  }
  if (ptoas.addresses != Addresses::Any) {
    check_level(module, ptoas.addresses == Addresses::All, options.insert_sync);
  }
  const ascend::Options how{.inserts_sync = options.insert_sync,
                            .may_alias = options.may_alias,
                            .barriers_only = ptoas.barriers_only};
  if (stage == Stage::Pto) {
    ascend::finish(module, name, chip, how);
    return ascend::print(module);
  }
  // ptoas, which alone gives a level, prints any kernel.
  if (ptoas.addresses == Addresses::Any) {
    ascend::require_legal_addresses(module, chip);
    // Half of a pair will do, as it states its core.
    const mlir::SymbolTable symbols(module);
    for (const std::string& kernel : pto::kernel_names(module)) {
      require_real_cores(symbols.lookup<mlir::func::FuncOp>(kernel), chip);
    }
  }
  return ascend::finish_as_cpp(
      module, name, chip, how,
      {.language = language_of(stage),
       .forbids_overlap = options.insert_sync && !ptoas.barriers_only && !options.may_alias,
       .infers_layouts = ptoas.infers_layouts});
}

}  // namespace tw::runtime

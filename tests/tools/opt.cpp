// tilewright-opt: mlir-opt with our dialects, and each step of the compiler as a pass of its own.

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include "ascend/check/check.h"
#include "ascend/emit/cpp.h"
#include "ascend/legalize.h"
#include "ascend/pipeline.h"
#include "ascend/plan/multi_buffer.h"
#include "ascend/plan/planner.h"
#include "ascend/plan/scratch.h"
#include "ascend/sync/insert_sync.h"
#include "cpu/schedule.h"
#include "ir/diagnostics.h"
#include "ir/local/ops.h"
#include "ir/pto/ops.h"
#include "ir/tile/kernel.h"
#include "ir/tile/ops.h"

namespace tw {
namespace {

/// The compiler's steps are plain functions. This gives one a flag.
struct Step {
  llvm::StringRef flag;
  llvm::StringRef description;
  mlir::LogicalResult (*run)(mlir::ModuleOp);
};

mlir::LogicalResult simplify_kernels(mlir::ModuleOp module) {
  for (auto kernel : module.getOps<mlir::func::FuncOp>()) tile::simplify(kernel);
  return mlir::success();
}

/// Runs an Ascend step on each kernel, for the chip that TILEWRIGHT_SOC names.
template <void (*step)(mlir::func::FuncOp, const chip::Chip&)>
mlir::LogicalResult for_default_chip(mlir::ModuleOp module) {
  try {
    for (auto kernel : llvm::to_vector(module.getOps<mlir::func::FuncOp>())) {
      step(kernel, chip::default_chip());
    }
    return mlir::success();
  } catch (const Error& error) {
    return mlir::emitError(ir::to_mlir(module.getContext(), error.location()), error.message());
  }
}

/// Runs an Ascend step on the whole module, for the same chip.
template <void (*step)(mlir::ModuleOp, const chip::Chip&)>
mlir::LogicalResult on_module(mlir::ModuleOp module) {
  try {
    step(module, chip::default_chip());
    return mlir::success();
  } catch (const Error& error) {
    return mlir::emitError(ir::to_mlir(module.getContext(), error.location()), error.message());
  }
}

void multi_buffer(mlir::ModuleOp module, const chip::Chip& chip) {
  ascend::multi_buffer(module, chip);
}

template <bool keeps_sync>
void plan_memory(mlir::ModuleOp module, const chip::Chip& chip) {
  ascend::plan_memory(module, chip, {.keeps_sync = keeps_sync});
}

template <ascend::SyncOptions options>
void insert_sync(mlir::ModuleOp module, const chip::Chip& chip) {
  ascend::insert_sync(module, chip, options);
}

void print_cpp(mlir::ModuleOp module, const chip::Chip& chip) {
  llvm::outs() << ascend::emit_cpp(module, chip);
}

void check_as_compiled(mlir::ModuleOp module, const chip::Chip& chip) {
  ascend::CheckOptions options{.strict = true};
  module.walk([&](pto::AllocTileOp tile) { options.planned.insert(tile); });
  const ascend::CheckResult result = ascend::check(module, chip, options);
  ascend::require_no_bug(result, /*owns_sync=*/true);
  if (result.is_proved()) return;
  const Finding& first = (result.findings.empty() ? result.undecided : result.findings).front();
  throw CompileError(first.message, first.location);
}

mlir::LogicalResult print_plan(mlir::ModuleOp module) {
  llvm::outs() << ascend::describe_plan(module);
  return mlir::success();
}

void legalize(mlir::func::FuncOp kernel, const chip::Chip& chip) {
  ascend::legalize(kernel, chip.family());
}

void replace_by_pto(mlir::func::FuncOp kernel, const chip::Chip& chip) {
  mlir::OwningOpRef<mlir::ModuleOp> lowered = ascend::lower_to_pto(kernel, chip);
  kernel->getParentOp()->setAttrs((*lowered)->getAttrDictionary());
  for (mlir::Operation& function : llvm::make_early_inc_range(*lowered->getBody())) {
    function.moveBefore(kernel);
  }
  kernel.erase();
}

mlir::LogicalResult print_schedules(mlir::ModuleOp module) {
  if (failed(tile::verify_kernels(module))) return mlir::failure();
  for (auto kernel : module.getOps<mlir::func::FuncOp>()) {
    llvm::outs() << kernel.getName() << "\n" << cpu::Schedule(kernel).describe() << "\n";
  }
  return mlir::success();
}

constexpr Step steps[] = {
    {"ascend-legalize", "Rewrite what has no instruction", for_default_chip<legalize>},
    {"cpu-print-schedule", "Print the loop nests and kept tiles of each kernel", print_schedules},
    {"pto-add-scratch", "Give instructions the scratch tiles that they need",
     on_module<ascend::add_scratch>},
    {"pto-check", "Prove the plan and the sync, as if the compiler had made both",
     on_module<check_as_compiled>},
    {"pto-insert-barriers", "Drain all pipes before each instruction",
     on_module<insert_sync<{.barriers_only = true}>>},
    {"pto-insert-sync", "Add the flags and barriers that are missing", on_module<insert_sync<{}>>},
    {"pto-insert-sync-may-alias", "The same, for pointers that may overlap",
     on_module<insert_sync<{.may_alias = true}>>},
    {"pto-multi-buffer", "Unroll loops so that their trips overlap", on_module<multi_buffer>},
    {"pto-plan-memory", "Give tiles addresses", on_module<plan_memory<false>>},
    {"pto-plan-memory-keeping-sync", "The same, for a file that gets no more sync",
     on_module<plan_memory<true>>},
    {"pto-print-cpp", "Print finished PTO as C++", on_module<print_cpp>},
    {"pto-print-plan", "Print the address of each tile", print_plan},
    {"tile-to-pto", "Lower tile kernels to PTO with no addresses and no sync",
     for_default_chip<replace_by_pto>},
    {"tile-verify-kernels", "Check that every function is a tile kernel", tile::verify_kernels},
    {"tile-simplify", "Merge repeated operations and drop unused ones", simplify_kernels},
};

class StepPass : public mlir::OperationPass<mlir::ModuleOp> {
 public:
  StepPass(const Step& step, mlir::TypeID id) : OperationPass(id), step_(step) {}

  llvm::StringRef getName() const override { return step_.flag; }
  llvm::StringRef getArgument() const override { return step_.flag; }
  llvm::StringRef getDescription() const override { return step_.description; }

  void getDependentDialects(mlir::DialectRegistry& dialects) const override {
    dialects.insert<pto::PtoDialect, mlir::scf::SCFDialect>();
  }

  void runOnOperation() override {
    if (failed(step_.run(getOperation()))) signalPassFailure();
  }

 protected:
  std::unique_ptr<Pass> clonePass() const override { return std::make_unique<StepPass>(*this); }

 private:
  Step step_;
};

}  // namespace
}  // namespace tw

int main(int argc, char** argv) {
  mlir::TypeIDAllocator ids;
  for (const tw::Step& step : tw::steps) {
    mlir::registerPass(
        [step, id = ids.allocate()] { return std::make_unique<tw::StepPass>(step, id); });
  }

  mlir::DialectRegistry dialects;
  dialects.insert<mlir::arith::ArithDialect, mlir::func::FuncDialect, mlir::scf::SCFDialect>();
  dialects.insert<tw::tile::TileDialect, tw::local::LocalDialect, tw::pto::PtoDialect>();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Tilewright's passes\n", dialects));
}

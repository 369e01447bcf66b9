// The steps from a tile kernel to finished PTO, in order. docs/compiler.md describes them.

#include "ascend/pipeline.h"

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Verifier.h>

#include "ascend/cube/access.h"
#include "ascend/cube/cube.h"
#include "ascend/dead_tiles.h"
#include "ascend/emit/asc/reserved_flags.h"
#include "ascend/emit/asc/spare.h"
#include "ascend/legalize.h"
#include "ascend/limits_310p.h"
#include "ascend/local/lower_local.h"
#include "ascend/plan/multi_buffer.h"
#include "ascend/plan/planner.h"
#include "ascend/plan/scratch.h"
#include "ascend/strips.h"
#include "ascend/sync/insert_sync.h"
#include "ir/diagnostics.h"
#include "ir/local/ops.h"
#include "ir/pto/atomic_extreme.h"
#include "ir/tile/as_bits.h"
#include "ir/tile/kernel.h"
#include "support/environment.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

void dump(std::string_view name, std::string_view stage, mlir::ModuleOp module) {
  if (is_dumping()) dump_stage(name, stage, print(module));
}

void verify(mlir::ModuleOp module) {
  ir::ErrorCollector errors(module.getContext());
  errors.check(mlir::verify(module));
}

/// A fault among flags that the module came with may be its author's.
bool has_flags(mlir::ModuleOp module) {
  const auto visit = [](mlir::Operation* op) {
    using namespace pto;
    return llvm::isa<SetFlagOp, WaitFlagOp, SetFlagDynOp, WaitFlagDynOp>(op)
               ? mlir::WalkResult::interrupt()
               : mlir::WalkResult::advance();
  };
  return module.walk(visit).wasInterrupted();
}

mlir::Operation* find_atomic_extreme(mlir::ModuleOp module) {
  mlir::Operation* found = nullptr;
  module.walk([&](mlir::Operation* op) {
    if (found == nullptr && pto::atomic_extreme_of(op)) found = op;
  });
  return found;
}

struct Lowered {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The text of the stage before, if that is wanted.
  std::string legal;
};

Lowered lower_copy(mlir::func::FuncOp original, const chip::Chip& chip, const Options& options,
                   Thrift thrift) {
  const mlir::OwningOpRef<mlir::func::FuncOp> kernel = original.clone();
  Lowered lowered{mlir::ModuleOp::create(original.getLoc())};
  mlir::ModuleOp module = *lowered.module;
  module->setAttr(pto::target_arch_attribute,
                  mlir::StringAttr::get(module.getContext(), chip.pto_arch));
  if (cube::has_matmul(*kernel)) {
    if (mlir::Operation* op = local::find_first(*kernel)) {
      throw CompileError(
          "a buffer-level kernel runs on a vector core, and cannot have a matmul; move that to a "
          "kernel of its own",
          ir::to_location(op->getLoc()));
    }
    cube::lower_with_cube(*kernel, chip, module, options.may_alias, thrift);
  } else {
    legalize(*kernel, chip.family(), thrift);
    tile::simplify(*kernel);
    if (is_dumping()) lowered.legal = tile::print(*kernel, tile::Locations::Omit);
    lower_kernel(*kernel, chip, module, cube::find_changing(*kernel, options.may_alias),
                 lower_local);
    if (options.syncs_local_buffers || asks_for_sync(*kernel)) end_manual_sync(module);
  }
  for (auto function : module.getOps<mlir::func::FuncOp>()) remove_dead_tiles(function);
  verify(module);
  return lowered;
}

bool fits(mlir::ModuleOp module, const chip::Chip& chip, const Options& options) {
  const mlir::OwningOpRef<mlir::ModuleOp> trial = module.clone();
  add_scratch(*trial, chip);
  multi_buffer(*trial, chip, options.may_alias);
  try {
    plan_memory(*trial, chip);
  } catch (const CapacityError&) {
    return false;
  }
  return true;
}

/// The quickest form that fits. If none does it is the first, whose tiles are most like the user's.
Lowered lower_to_fit(mlir::func::FuncOp kernel, const chip::Chip& chip, const Options& options) {
  Lowered quickest = lower_copy(kernel, chip, options, Thrift::None);
  bool has_large_tiles = false;
  kernel.walk(
      [&](mlir::Operation* op) { has_large_tiles |= llvm::any_of(op->getResults(), is_large); });
  if (!has_large_tiles || fits(*quickest.module, chip, options)) return quickest;
  for (const Thrift thrift : {Thrift::HandOvers, Thrift::Strips}) {
    if (thrift == Thrift::HandOvers && !cube::has_matmul(kernel)) continue;
    Lowered smaller = lower_copy(kernel, chip, options, thrift);
    if (fits(*smaller.module, chip, options)) return smaller;
  }
  return quickest;
}

CheckOptions quick_look() { return {.strict = true, .is_quick = true}; }

/// Ends with the verifiers, as `look` says. A quick look is only for the passes' own work.
CheckResult run_passes(mlir::ModuleOp module, std::string_view name, const chip::Chip& chip,
                       const Options& options, CheckOptions look, bool is_for_ascend_c = false) {
  const bool owns_sync = options.inserts_sync && !has_flags(module) && !has_manual_sync(module);
  refuse_beyond_310p(module, chip);
  add_scratch(module, chip);
  dump(name, "3-scratch.pto", module);

  // It changes which bytes instructions use, for which a file's own sync would be wrong.
  if (options.inserts_sync) multi_buffer(module, chip, options.may_alias);
  dump(name, "4-buffered.pto", module);

  look.planned = unplaced_buffers(module);
  look.may_alias = options.may_alias;
  plan_memory(module, chip, {.keeps_sync = !options.inserts_sync});
  dump(name, "5-planned.pto", module);

  if (options.inserts_sync) {
    insert_sync(module, chip, {options.may_alias, options.barriers_only, is_for_ascend_c});
    end_manual_sync(module);
    dump(name, "6-synced.pto", module);
  }

  if (look.is_quick && !owns_sync && look.planned.empty()) return {};
  CheckResult result = check(module, chip, look);
  require_no_bug(result, owns_sync);
  return result;
}

}  // namespace

mlir::OwningOpRef<mlir::ModuleOp> lower_to_pto(mlir::func::FuncOp kernel, const chip::Chip& chip,
                                               const Options& options) {
  kernel.getContext()->loadDialect<pto::PtoDialect>();
  tile::simplify(kernel);  // First, so that an unused operation is never refused.
  tile::hold_float8_as_bits(kernel);
  tile::hold_f64_as_bits(kernel);
  refuse_beyond_310p(kernel, chip);
  Lowered lowered = lower_to_fit(kernel, chip, options);
  if (!lowered.legal.empty()) dump_stage(kernel.getName(), "1-legal.mlir", lowered.legal);
  dump(kernel.getName(), "2-lowered.pto", *lowered.module);
  return std::move(lowered.module);
}

void finish(mlir::ModuleOp module, std::string_view name, const chip::Chip& chip,
            const Options& options) {
  run_passes(module, name, chip, options, quick_look());
}

CheckResult finish_and_check(mlir::ModuleOp module, std::string_view name, const chip::Chip& chip,
                             const Options& options, bool strict) {
  return run_passes(module, name, chip, options, {.strict = strict});
}

mlir::OwningOpRef<mlir::ModuleOp> compile_to_pto(mlir::func::FuncOp kernel, const chip::Chip& chip,
                                                 Options options) {
  options.inserts_sync = true;
  mlir::OwningOpRef<mlir::ModuleOp> module = lower_to_pto(kernel, chip, options);
  finish(*module, kernel.getName(), chip, options);
  verify(*module);
  return module;
}

std::string emit_pto(mlir::func::FuncOp kernel, const chip::Chip& chip, const Options& options) {
  const mlir::OwningOpRef<mlir::ModuleOp> module = compile_to_pto(kernel, chip, options);
  if (mlir::Operation* store = find_atomic_extreme(*module)) {
    throw CompileError(
        "atomic: ptoas has no max or min; for a card, emit pto-cpp, which sets the chip's mode "
        "itself",
        ir::to_location(store->getLoc()));
  }
  return cat(
      "// ", kernel.getName().str(), " for ", chip.name, ", compiled by Tilewright.\n",
      "// Each tensor is a pointer, then an index for each size and each stride (in "
      "elements) that\n"
      "// is left to run time. An innermost stride is not passed: it must be 1.\n"
      "// Every tile has its address and its sync, so give ptoas --pto-level=level3 alone.\n",
      options.may_alias ? "" : "// Different pointers must not reach the same bytes.\n",
      cube::describe_hidden_parameters(*module, chip), print(*module));
}

std::string finish_as_cpp(mlir::ModuleOp module, std::string_view name, const chip::Chip& chip,
                          const Options& options, const CppOptions& how) {
  const auto print_finished = [&](mlir::ModuleOp each) {
    run_passes(each, name, chip, options, quick_look(), how.language == CppOptions::AscendC);
    emit::asc::give_back(each);
    verify(each);
    return emit_cpp(each, chip, how);
  };
  const mlir::OwningOpRef<mlir::ModuleOp> unplanned =
      how.language == CppOptions::AscendC ? module.clone() : nullptr;
  if (unplanned) emit::asc::warn_of_reserved_flags(*unplanned);
  std::string text;
  try {
    text = print_finished(module);
  } catch (const emit::asc::NoRoom& lack) {
    const std::exception_ptr cause = std::current_exception();
    emit::asc::set_aside(*unplanned, chip, lack.bytes());
    try {
      text = print_finished(*unplanned);
    } catch (const CapacityError&) {
      std::rethrow_exception(cause);
    }
  }
  dump_stage(name, how.language == CppOptions::Pto ? "7-pto.cpp" : "7-ascendc.asc", text);
  return text;
}

std::string compile_to_cpp(mlir::func::FuncOp kernel, const chip::Chip& chip,
                           CppOptions::Library language, Options options) {
  options.inserts_sync = true;
  return finish_as_cpp(
      *lower_to_pto(kernel, chip, options), kernel.getName(), chip, options,
      {.language = language, .is_tile_kernel = true, .forbids_overlap = !options.may_alias});
}

std::string print(mlir::ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, mlir::OpPrintingFlags().assumeVerified().printNameLocAsPrefix());
  return text;
}

}  // namespace tw::ascend

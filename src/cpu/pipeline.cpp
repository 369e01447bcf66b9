// tile -> schedule -> loops over vectors -> the llvm dialect -> LLVM IR -> machine code.

#include "cpu/pipeline.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/LLVMCommon/ConversionTarget.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Conversion/MathToLLVM/MathToLLVM.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlow.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Iterators.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Rewrite/PatternApplicator.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>

#include "cpu/codegen/code.h"
#include "cpu/codegen/lower.h"
#include "cpu/machine.h"
#include "ir/diagnostics.h"
#include "ir/tile/as_bits.h"
#include "ir/tile/kernel.h"
#include "support/environment.h"

namespace tw::cpu {
namespace {

template <class Printable>
std::string to_text(Printable&& printable) {
  std::string text;
  llvm::raw_string_ostream(text) << std::forward<Printable>(printable);
  return text;
}

/// Each loop or branch moves the rest of its block to a new one. From the last to the first, that
/// moves each operation once.
void convert_to_branches(mlir::ModuleOp module) {
  mlir::MLIRContext* context = module.getContext();
  context->loadDialect<mlir::cf::ControlFlowDialect>();
  llvm::SmallVector<mlir::Operation*> constructs;
  module.walk<mlir::WalkOrder::PreOrder, mlir::ReverseIterator>([&](mlir::Operation* op) {
    if (llvm::isa<mlir::scf::ForOp, mlir::scf::IfOp, mlir::scf::WhileOp>(op))
      constructs.push_back(op);
  });
  mlir::RewritePatternSet patterns(context);
  mlir::populateSCFToControlFlowConversionPatterns(patterns);
  const mlir::FrozenRewritePatternSet frozen(std::move(patterns));
  mlir::PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  mlir::PatternRewriter rewriter(context);
  // The conversion that follows reports any that is left.
  for (mlir::Operation* op : constructs) std::ignore = applicator.matchAndRewrite(op, rewriter);
}

mlir::LogicalResult convert_to_llvm_dialect(mlir::ModuleOp module) {
  convert_to_branches(module);
  mlir::MLIRContext* context = module.getContext();
  const mlir::LLVMTypeConverter types(context);
  mlir::RewritePatternSet patterns(context);
  mlir::cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  mlir::arith::populateArithToLLVMConversionPatterns(types, patterns);
  mlir::populateMathToLLVMConversionPatterns(types, patterns);
  mlir::populateVectorToLLVMConversionPatterns(types, patterns);

  mlir::LLVMConversionTarget target(*context);
  target.addLegalOp<mlir::ModuleOp>();
  mlir::ConversionConfig config;
  config.foldingMode = mlir::DialectConversionFoldingMode::Never;
  return mlir::applyFullConversion(module, target, std::move(patterns), config);
}

void return_after_exits(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Block*> blocks;
  module.walk([&](mlir::Operation* op) {
    if (op->removeAttr(exit_attribute)) blocks.push_back(op->getBlock());
  });
  for (mlir::Block* block : blocks) {
    block->getTerminator()->erase();
    auto builder = mlir::OpBuilder::atBlockEnd(block);
    mlir::LLVM::ReturnOp::create(builder, module.getLoc(), mlir::ValueRange());
  }
}

std::unique_ptr<llvm::Module> to_llvm(mlir::func::FuncOp kernel, const Target& target,
                                      Machine& machine, llvm::LLVMContext& llvm_context) {
  mlir::MLIRContext& context = *kernel.getContext();
  ir::ErrorCollector errors(&context);
  const auto dump = [&](std::string_view suffix, auto&& print) {
    if (is_dumping()) dump_stage(kernel.getName(), suffix, print());
  };

  tile::simplify(kernel);
  tile::hold_float8_as_bits(kernel);
  const Schedule schedule(kernel);
  dump("schedule.txt", [&] { return to_text(kernel) + "\n\n" + schedule.describe(); });

  mlir::OwningOpRef<mlir::ModuleOp> module = lower(kernel, schedule, target);
  dump("vector.mlir", [&] { return to_text(*module); });
  errors.check(mlir::verify(*module));

  errors.check(convert_to_llvm_dialect(*module));
  return_after_exits(*module);
  mlir::registerBuiltinDialectTranslation(context);
  mlir::registerLLVMDialectTranslation(context);
  auto result = mlir::translateModuleToLLVMIR(*module, llvm_context, kernel.getName());
  errors.check(mlir::success(result != nullptr));

  machine.optimize(*result);
  dump("ll", [&] { return to_text(*result); });
  return result;
}

}  // namespace

std::string emit_llvm(mlir::func::FuncOp kernel, const Target& target) {
  llvm::LLVMContext context;
  Machine machine(target);
  return to_text(*to_llvm(kernel, target, machine, context));
}

std::string emit_object(mlir::func::FuncOp kernel, const Target& target) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  Machine machine(target);
  std::string object = machine.emit_object(*to_llvm(kernel, target, machine, context));
  dump_stage(kernel.getName(), "o", object);
  return object;
}

}  // namespace tw::cpu

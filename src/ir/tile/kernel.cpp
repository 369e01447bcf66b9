#include "ir/tile/kernel.h"

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Dominance.h>
#include <mlir/IR/Iterators.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Transforms/CSE.h>

#include "ir/diagnostics.h"
#include "ir/local/ops.h"
#include "ir/source_text.h"
#include "ir/tile/limits.h"
#include "ir/tile/ops.h"

namespace tw::tile {
namespace {

using mlir::failure;
using mlir::LogicalResult;
using mlir::success;
namespace scf = mlir::scf;

/// A kernel's name becomes a C symbol and a file name.
bool is_identifier(llvm::StringRef name) {
  const auto is_word = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  return !name.empty() && !llvm::isDigit(name.front()) && llvm::all_of(name, is_word);
}

LogicalResult verify_loop(scf::ForOp loop) {
  if (!loop.getStep().getType().isSignlessInteger(64) || loop.getUnsignedCmp()) {
    return mlir::emitError(loop.getLoc()) << "loop: expected signed i64 bounds";
  }
  if (const int64_t step = constant_integer(loop.getStep()).value_or(1); step < 1) {
    return mlir::emitError(loop.getLoc()) << "loop: expected a positive step, got " << step;
  }
  return success();
}

/// One list of values goes round the loop, as in `scf.for`.
LogicalResult verify_loop(scf::WhileOp loop) {
  if (llvm::equal(loop.getConditionOp().getArgs(), loop.getBeforeArguments())) return success();
  return mlir::emitError(loop.getLoc())
         << "while: expected scf.condition to pass on the arguments of its block, in order";
}

LogicalResult verify_body(mlir::Block& block, int depth, int64_t& operations) {
  for (mlir::Operation& op : block) {
    if (++operations > max_operations) return mlir::emitError(op.getLoc()) << too_many_operations();
    if (llvm::isa_and_present<TileDialect, local::LocalDialect>(op.getDialect()) ||
        llvm::isa<scf::YieldOp, scf::ConditionOp, mlir::func::ReturnOp>(op)) {
      continue;
    }
    if (!llvm::isa<scf::ForOp, scf::WhileOp, scf::IfOp>(op)) {
      return mlir::emitError(op.getLoc()) << op.getName() << " is not part of the tile language; "
                                          << "use the tile dialect, scf.for, scf.while and scf.if";
    }
    if (depth == max_nesting) {
      return mlir::emitError(op.getLoc())
             << "loops and branches are nested more than " << max_nesting << " deep; merge some";
    }
    if (llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>)) {
      return mlir::emitError(op.getLoc())
             << "a loop or branch can carry scalars and tiles, but not a tensor";
    }
    if (llvm::any_of(op.getResults(), local::is_buffer)) {
      return mlir::emitError(op.getLoc())
             << "a loop or branch cannot carry a local buffer; carry an offset into one";
    }
    if (auto loop = llvm::dyn_cast<scf::ForOp>(op); loop && failed(verify_loop(loop))) {
      return failure();
    }
    if (auto loop = llvm::dyn_cast<scf::WhileOp>(op); loop && failed(verify_loop(loop))) {
      return failure();
    }
    for (mlir::Region& region : op.getRegions()) {
      if (!region.empty() && failed(verify_body(region.front(), depth + 1, operations)))
        return failure();
    }
  }
  return success();
}

LogicalResult verify_kernel(mlir::func::FuncOp kernel) {
  const auto error = [&] {
    return mlir::emitError(kernel.getLoc()) << "kernel '" << kernel.getName() << "': ";
  };
  if (!is_identifier(kernel.getName())) {
    return error()
           << "expected a name of letters, digits and underscores that starts with no digit";
  }
  if (!kernel.getBody().hasOneBlock()) return error() << "expected a body of one block";
  if (kernel.getNumResults() != 0) {
    return error() << "a kernel returns nothing; store its results in a tensor";
  }
  for (const auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    if (!llvm::isa<TensorType>(type) && !is_element_type(type)) {
      return error() << "expected parameter " << index << " to be a tensor or a scalar, got "
                     << type;
    }
  }
  int64_t operations = 0;
  return verify_body(kernel.front(), 0, operations);
}

}  // namespace

std::unique_ptr<mlir::MLIRContext> make_context() {
  auto context = std::make_unique<mlir::MLIRContext>(mlir::MLIRContext::Threading::DISABLED);
  context
      ->loadDialect<TileDialect, local::LocalDialect, mlir::func::FuncDialect, scf::SCFDialect>();
  context->printOpOnDiagnostic(false);
  return context;
}

LogicalResult verify_kernels(mlir::ModuleOp module) {
  for (mlir::Operation& op : module) {
    auto kernel = llvm::dyn_cast<mlir::func::FuncOp>(op);
    if (!kernel) {
      return mlir::emitError(op.getLoc()) << "expected a kernel (func.func), got " << op.getName();
    }
    if (failed(verify_kernel(kernel))) return failure();
  }
  return success();
}

mlir::OwningOpRef<mlir::ModuleOp> parse(mlir::MLIRContext& context, std::string_view text,
                                        std::string_view file) {
  const ir::Source source = ir::prepare_source(text, file, "tile IR");
  for (const ir::FunctionOutline& kernel : source.outline) {
    if (kernel.operations <= max_operations) continue;
    throw CompileError(too_many_operations(), {std::string(file), kernel.line, kernel.column});
  }
  ir::ErrorCollector errors(&context);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(source.text, &context, file);
  errors.check(module ? verify_kernels(*module) : failure());
  return module;
}

std::string print(mlir::func::FuncOp kernel, Locations locations) {
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(kernel.getLoc());
  (*module)->setAttr(version_attribute, mlir::Builder(kernel).getI64IntegerAttr(format_version));
  module->push_back(kernel.clone());

  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream,
                mlir::OpPrintingFlags().assumeVerified().printNameLocAsPrefix().enableDebugInfo(
                    locations == Locations::Keep));
  return text;
}

void simplify(mlir::func::FuncOp kernel) {
  mlir::IRRewriter rewriter(kernel);
  mlir::DominanceInfo dominance;
  mlir::eliminateCommonSubExpressions(rewriter, dominance, kernel);
  // Backwards, so that erasing an operation frees its operands in the same sweep.
  kernel->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](mlir::Operation* op) {
    if (mlir::isOpTriviallyDead(op)) op->erase();
  });
}

}  // namespace tw::tile

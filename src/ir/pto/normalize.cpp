#include "ir/pto/normalize.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "ir/pto/ops.h"

namespace tw::pto {
namespace {

using chip::Opcode;
using mlir::LogicalResult;
using mlir::success;
using mlir::func::FuncOp;

/// Where ptoas keeps the destination, for the instructions in which inputs may follow it.
constexpr std::pair<Opcode, unsigned> early_destinations[] = {
    {Opcode::TStore, 1},  {Opcode::TMov, 1},     {Opcode::TExtract, 3},    {Opcode::TInsert, 3},
    {Opcode::TRsqrt, 1},  {Opcode::TPow, 2},     {Opcode::TPowS, 2},       {Opcode::TGather, 1},
    {Opcode::MGather, 2}, {Opcode::TScatter, 1}, {Opcode::StoreScalar, 0}, {Opcode::TSetVal, 0},
};

constexpr llvm::StringLiteral entry_synonyms[] = {"pto.kernel", "pto.aicore", "hacc.entry"};

/// Moves the functions of `nested`, and of the modules in it, to just before `place`.
LogicalResult hoist_functions(mlir::ModuleOp nested, mlir::Operation* place, mlir::Attribute kind) {
  if (const mlir::Attribute own = nested->getAttr(kernel_kind_attribute)) kind = own;
  for (mlir::Operation& op : llvm::make_early_inc_range(nested)) {
    if (auto inner = llvm::dyn_cast<mlir::ModuleOp>(op)) {
      if (failed(hoist_functions(inner, place ? place : &op, kind))) return mlir::failure();
      inner.erase();
    } else if (llvm::isa<FuncOp>(op)) {
      if (kind && !op.hasAttr(kernel_kind_attribute)) op.setAttr(kernel_kind_attribute, kind);
      if (place) op.moveBefore(place);
    } else {
      return mlir::emitError(op.getLoc())
             << "expected a function (func.func), got " << op.getName();
    }
  }
  return success();
}

/// Modules declare the functions that they call in each other. Keeps one function of each name.
LogicalResult merge_declarations(mlir::ModuleOp module) {
  llvm::StringMap<FuncOp> functions;
  for (FuncOp function : llvm::make_early_inc_range(module.getOps<FuncOp>())) {
    FuncOp& kept = functions[function.getName()];
    std::swap(kept, function);
    if (!function) continue;
    if (kept.getFunctionType() != function.getFunctionType() ||
        (!kept.isDeclaration() && !function.isDeclaration())) {
      return unsupported(mlir::emitError(kept.getLoc()))
             << "two modules with different functions named '" << kept.getName()
             << "' are not supported; rename one";
    }
    if (kept.isDeclaration()) std::swap(kept, function);
    function.erase();
  }
  return success();
}

LogicalResult normalize_function(FuncOp function) {
  if (function.getName().empty())
    return mlir::emitError(function.getLoc()) << "expected a name for the function";
  for (const llvm::StringRef synonym : entry_synonyms) {
    if (function->removeAttr(synonym)) {
      function->setAttr(entry_attribute, mlir::UnitAttr::get(function.getContext()));
    }
  }
  const mlir::Attribute kind = function->getAttr(kernel_kind_attribute);
  if (!kind || llvm::isa<KernelKindAttr>(kind)) return success();
  return mlir::emitError(function.getLoc())
         << "expected a kernel kind of #pto.kernel_kind<cube> or <vector>, got " << kind;
}

/// As ptoas does: one row that is as long as all the lists together.
LogicalResult add_merge_scratch(mlir::Operation* merge) {
  const unsigned lists = merge->getNumOperands() - 2;
  TileSpec spec = spec_of(merge->getOperand(lists));
  int64_t length = 0;
  for (const mlir::Value list : merge->getOperands().take_front(lists)) {
    length += spec_of(list).shape.cols;
  }
  spec.shape.cols = std::max(spec.shape.cols, length);
  spec.valid = spec.shape;
  const auto type =
      TileBufType::getChecked([&] { return reject(merge); }, merge->getContext(), spec);
  if (!type) return mlir::failure();
  mlir::OpBuilder builder(merge);
  const mlir::Value none;
  merge->insertOperands(
      lists, AllocTileOp::create(builder, merge->getLoc(), type, none, none, none).getResult());
  return success();
}

/// Clears an attribute that ODS declares, and gives what it held.
mlir::Attribute take_attribute(mlir::Operation* op, llvm::StringRef name) {
  const mlir::Attribute value = op->getInherentAttr(name).value_or(mlir::Attribute());
  if (value) op->setInherentAttr(mlir::StringAttr::get(op->getContext(), name), {});
  return value;
}

}  // namespace

LogicalResult reorder_generic_operands(mlir::Operation* op) {
  const chip::Instruction* row = instruction_of(op);
  if (!row) return success();
  llvm::SmallVector<mlir::Value> operands = op->getOperands();
  // Only the sizes of ptoas's operand segments, which are gone by now, tell these apart.
  const bool has_two_outputs =
      operands.size() > 3 &&
      (row->opcode == Opcode::TMrgSort ||
       (row->opcode == Opcode::TGather && !element_of(operands.back().getType())));
  if (has_two_outputs) {
    return unsupported(reject(op))
           << "the generic form with two outputs is not supported; write ins(...) outs(...)";
  }
  for (const auto& [opcode, position] : early_destinations) {
    if (opcode != row->opcode || position >= operands.size()) continue;
    std::rotate(operands.begin() + position, operands.begin() + position + 1, operands.end());
    op->setOperands(operands);
  }
  return success();
}

LogicalResult normalize(mlir::ModuleOp module) {
  if (failed(hoist_functions(module, nullptr, {})) || failed(merge_declarations(module))) {
    return mlir::failure();
  }
  const mlir::WalkResult result = module.walk([](mlir::Operation* op) -> mlir::WalkResult {
    if (auto function = llvm::dyn_cast<FuncOp>(op)) return normalize_function(function);
    if (const mlir::Attribute mode = take_attribute(op, "sat_mode")) op->setAttr("satmode", mode);
    return take_attribute(op, "no_tmp") ? add_merge_scratch(op) : success();
  });
  return mlir::failure(result.wasInterrupted());
}

}  // namespace tw::pto

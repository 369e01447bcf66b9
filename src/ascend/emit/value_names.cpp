// Names for the scalars that the source has not named.
//
//   before: v = i * 16;          v_2 = min(x_size0 - v, 16)
//   after:  first_row = i * 16;  height = min(x_size0 - first_row, 16)

#include <llvm/ADT/StringSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "ascend/emit/emitter.h"

namespace tw::ascend::emit {
namespace {

/// Names that are built of longer ones would grow without end.
constexpr size_t max_stem_length = 16;

/// The variable that holds an operand, without the number that makes it unique. Empty if none does.
std::string stem_of(const Emitter& to, mlir::Value operand) {
  const auto* scalar = std::get_if<Expr>(&to.meaning(operand));
  if (scalar == nullptr || scalar->binding != Binding::Word || scalar->constant() ||
      scalar->text.size() > max_stem_length || !llvm::isAlpha(scalar->text.front())) {
    return "";
  }
  const auto [stem, number] = llvm::StringRef(scalar->text).rsplit('_');
  return llvm::all_of(number, llvm::isDigit) ? stem.str() : scalar->text;
}

llvm::StringRef name_in_window(pto::PartitionViewOp window, mlir::Value value) {
  const mlir::ValueRange offsets = window.getOffsets();
  const mlir::ValueRange sizes = window.getSizes();
  if (sizes.size() == 1) return offsets[0] == value ? "first" : "length";
  if (offsets.back() == value) return "first_col";
  if (llvm::is_contained(offsets, value)) return "first_row";
  return sizes.back() == value ? "width" : "height";
}

llvm::StringRef name_by_use(mlir::Value value) {
  for (mlir::Operation* user : value.getUsers()) {
    if (auto window = llvm::dyn_cast<pto::PartitionViewOp>(user)) {
      return name_in_window(window, value);
    }
    if (auto loop = llvm::dyn_cast<mlir::scf::ForOp>(user)) {
      if (loop.getLowerBound() == value) return "begin";
      if (loop.getUpperBound() == value) return "end";
      if (loop.getStep() == value) return "step";
    }
    if (auto tile = llvm::dyn_cast<pto::AllocTileOp>(user)) {
      if (tile.getAddress() == value) return "address";
      return tile.getValidRows() == value ? "rows" : "cols";
    }
  }
  return "";
}

std::string name_of_comparison(const Emitter& to, mlir::arith::CmpIOp op) {
  using enum mlir::arith::CmpIPredicate;
  const std::string stem = stem_of(to, op.getLhs());
  const auto about = [&](const std::string& claim) {
    return stem.empty() ? claim : stem + "_" + claim;
  };
  const bool is_with_zero = to[op.getRhs()].is(0);
  switch (op.getPredicate()) {
    case eq: return about(is_with_zero ? "is_zero" : "is_equal");
    case ne: return about(is_with_zero ? "is_nonzero" : "differs");
    case slt: return about(is_with_zero ? "is_negative" : "is_below");
    case ult: return about("is_inside");
    case sle:
    case ule: return about("fits");
    case sgt:
    case ugt: return about(is_with_zero ? "is_positive" : "is_above");
    default: return about("is_enough");
  }
}

std::string name_by_maker(const Emitter& to, mlir::Operation* op) {
  if (auto comparison = llvm::dyn_cast<mlir::arith::CmpIOp>(op)) {
    return name_of_comparison(to, comparison);
  }
  const mlir::Type type = op->getResult(0).getType();
  const llvm::StringRef name = op->getName().stripDialect();
  if (llvm::isa<mlir::CastOpInterface>(op)) {
    const std::string stem = stem_of(to, op->getOperand(0));
    llvm::StringRef kind = "int";
    if (type.isFloat()) kind = type.isF32() ? "float" : "half";
    return (stem.empty() ? "as_" : stem + "_as_") + kind.str();
  }
  if (type.isInteger(1)) {
    return llvm::StringSwitch<const char*>(name)
        .Case("andi", "both_hold")
        .Case("ori", "either_holds")
        .Default("holds");
  }
  return llvm::StringSwitch<std::string>(name)
      .StartsWith("add", "sum")
      .StartsWith("sub", "difference")
      .StartsWith("mul", "product")
      .StartsWith("div", "quotient")
      .EndsWith("divsi", "quotient")
      .StartsWith("rem", "rest")
      .StartsWith("min", "smaller")
      .StartsWith("max", "larger")
      .StartsWith("sh", "shifted")
      .Cases({"andi", "ori", "xori"}, "bits")
      .Case("select", "chosen")
      .Default("value");
}

}  // namespace

std::string describe(const Emitter& to, mlir::Value value) {
  if (const llvm::StringRef name = name_by_use(value); !name.empty()) return name.str();
  mlir::Operation* maker = value.getDefiningOp();
  return maker == nullptr ? "value" : name_by_maker(to, maker);
}

}  // namespace tw::ascend::emit

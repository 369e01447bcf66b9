// What the legalize*.cpp files share: a builder of tile operations that legalizes all it makes.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "chip/instructions.h"
#include "ir/tile/op_maker.h"

namespace tw::ascend {

class Legalizer : public tile::OpMaker {
 public:
  Legalizer(mlir::Operation* op, chip::Family family) : OpMaker(op), family_(family) {}

  /// Replaces an operation of one result if need be, and returns what stands for that result.
  Value legalize(mlir::Operation* op);

  /// The same operation on other operands. It is not legalized.
  mlir::Operation* copy_with(mlir::Operation* op, mlir::ValueRange operands, mlir::Type type);
  /// The same operation on operands that are cast to `wide`, with its result cast back.
  Value widened(mlir::Operation* op, ElementType wide);

  bool is_a5() const { return family_ == chip::Family::A5; }
  bool is_310p() const { return family_ == chip::Family::Ascend310P; }
  bool has(chip::Opcode opcode, ElementType type) const {
    return chip::instruction(opcode).types(family_).contains(type);
  }

 private:
  Value result_of(mlir::Operation* op) override { return legalize(op); }

  chip::Family family_;
};

// These leave operations that are yet to be legalized, and unused ones.
void narrow_comparisons(mlir::func::FuncOp kernel);
void avoid_short_rows(mlir::func::FuncOp kernel);

// Each gives the replacement of an operation on tiles, or null if it is fine as it is.

mlir::Value rewrite_on_integers(Legalizer& to, mlir::Operation* op);
/// tanh, erf, sin and cos of f32.
mlir::Value rewrite_function(Legalizer& to, mlir::Operation* op);

/// Unsigned integers as signed ones in the same order, or those back as `unsigned_type`.
mlir::Value to_signed_order(Legalizer& to, mlir::Value value);
mlir::Value from_signed_order(Legalizer& to, mlir::Value value, ElementType unsigned_type);

}  // namespace tw::ascend

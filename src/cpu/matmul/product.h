// What the ways to multiply have in common.
#pragma once

#include "cpu/codegen/evaluator.h"

namespace tw::cpu {

class Product {
 public:
  Product(Frame& frame, tile::MatmulOp op);

  /// An operand at a position, as that type. It is a vector if the position is one.
  Value read(Value operand, const Position& position, ElementType type);
  /// sum + a * b, in the type of the sums.
  Value multiply_add(Value a, Value b, Value sum) const;
  /// One register along an axis, of which so many lanes count.
  Lanes register_along(int axis, int64_t active) const;

  /// Covers an axis from `first` to at least `end` with parts of `size`, and a shorter one where
  /// the extent leaves it. `first` is a multiple of `size`.
  void cover(Value first, Value end, int64_t extent, int64_t size,
             llvm::function_ref<void(Value start, int64_t count)> emit_part) const;

  Frame& frame;
  Code& code;
  Value lhs;
  Value rhs;
  Value acc;
  ElementType sum_type;
  int64_t rows;
  int64_t depth;
  int64_t columns;
  /// The sums in a register.
  int width;
  Memory result;
  // How far each axis must be computed: see extents.h.
  Value live_rows;
  Value live_depth;
  Value live_columns;

 private:
  Evaluator evaluator_;
};

void emit_packed(Product& product);
void emit_scaled_rows(Product& product);
void emit_dot_products(Product& product);

}  // namespace tw::cpu

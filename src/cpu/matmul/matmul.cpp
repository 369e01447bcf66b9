#include "cpu/matmul/matmul.h"

#include "cpu/matmul/product.h"

namespace tw::cpu {

void emit_matmul(Frame& frame, tile::MatmulOp op) {
  Product product(frame, op);
  const auto transpose = op.getRhs().getDefiningOp<tile::TransposeOp>();
  if (product.columns == 1 || (transpose && is_read_along_depth(transpose))) {
    emit_dot_products(product);
  } else if (product.rows <= max_thin_rows) {
    emit_scaled_rows(product);
  } else {
    emit_packed(product);
  }
  frame.set_memory(op, product.result);
}

}  // namespace tw::cpu

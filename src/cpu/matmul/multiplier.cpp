#include "cpu/matmul/multiplier.h"

#include <mlir/Dialect/Vector/IR/VectorOps.h>

namespace tw::cpu {
namespace {

ElementType packed_element(const Product& product) {
  using enum ElementType;
  const Target& target = product.code.target();
  const ElementType element = tile::element_type_of(product.lhs);
  if (element == BF16 && target.has_bf16_dot_product()) return BF16;
  const bool fits_i16 = element == I8 || element == U8 || element == I16;
  return fits_i16 && target.isa != Isa::Neon ? I16 : product.sum_type;
}

}  // namespace

Multiplier::Multiplier(const Product& product)
    : product_(product), element_(packed_element(product)) {}

Value Multiplier::join(const Values& elements) const {
  if (depth() == 1) return elements[0];
  Code& code = product_.code;
  const Value low = code.resize(elements[0], 32, false);
  if (elements.size() == 1) return low;
  return code.bit_or(low, code.make<mlir::arith::ShLIOp>(code.resize(elements[1], 32, false), 16));
}

Value Multiplier::step(Value a, Value b, Value sums) const {
  if (depth() == 1) return product_.multiply_add(a, b, sums);
  Code& code = product_.code;
  const bool is_bf16 = element_ == ElementType::BF16;
  const auto pairs = [&](Value words) -> Value {
    const mlir::Type half = is_bf16 ? mlir::Type(code.getBF16Type()) : code.getI16Type();
    return mlir::vector::BitCastOp::create(code, mlir::VectorType::get(2L * product_.width, half),
                                           code.spread(words, product_.width));
  };
  const Value left = pairs(a);
  const Value right = pairs(b);
  if (is_bf16) {
    return code.intrinsic("llvm.x86.avx512bf16.dpbf16ps.512", sums.getType(), {sums, right, left});
  }
  const char* name =
      code.target().isa == Isa::Avx512 ? "llvm.x86.avx512.pmaddw.d.512" : "llvm.x86.avx2.pmadd.wd";
  return code.add(code.intrinsic(name, sums.getType(), {left, right}), sums);
}

}  // namespace tw::cpu

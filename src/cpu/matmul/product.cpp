#include "cpu/matmul/product.h"

#include "cpu/codegen/casts.h"
#include "cpu/matmul/extents.h"

namespace tw::cpu {

Product::Product(Frame& frame, tile::MatmulOp op)
    : frame(frame),
      code(frame.code()),
      lhs(op.getLhs()),
      rhs(op.getRhs()),
      acc(op.getAcc()),
      sum_type(tile::element_type_of(acc)),
      rows(tile::shape_of(lhs)[0]),
      depth(tile::shape_of(lhs)[1]),
      columns(tile::shape_of(rhs)[1]),
      width(code.target().vector_bytes() / size_of(sum_type)),
      result(frame.home_for(op)),
      live_rows(visible_extent(frame, op, 0)),
      live_depth(filled_depth(frame, op)),
      live_columns(visible_extent(frame, op, 1)),
      evaluator_(frame) {}

Value Product::read(Value operand, const Position& position, ElementType type) {
  const Value value = cast(code, evaluator_.evaluate(operand, position),
                           tile::element_type_of(operand), type, tile::Rounding::NearestEven);
  return position.lanes.axis == Lanes::none ? value : code.spread(value, position.lanes.width);
}

Value Product::multiply_add(Value a, Value b, Value sum) const {
  return is_float(sum_type) ? code.fma(a, b, sum) : code.add(code.mul(a, b), sum);
}

Lanes Product::register_along(int axis, int64_t active) const {
  return {axis, width, static_cast<int>(std::min<int64_t>(active, width))};
}

void Product::cover(Value first, Value end, int64_t extent, int64_t size,
                    llvm::function_ref<void(Value, int64_t)> emit_part) const {
  const int64_t rest = extent % size;
  const int64_t whole = extent - rest;
  if (whole != 0) {
    const Value length = code.sub(code.make<mlir::arith::MinSIOp>(end, whole), first);
    code.loop(length, size, {}, [&](Value offset, const Values&) {
      emit_part(code.add(first, offset), size);
      return Values();
    });
  }
  if (rest != 0) {
    code.branch(code.test(IntTest::sgt, end, whole), [&] { emit_part(code.index(whole), rest); });
  }
}

}  // namespace tw::cpu

// Rewrites tile operations into those that the vector unit has.
//
//   sum of f16, arithmetic on bf16      the same on f32, between two casts
//   exp of a scalar                     item(exp(splat))
//   splat(a) + splat(b)                 splat(a + b)
//   iota                                broadcast(iota along one axis)
//   a long iota                         the sum of a short row and a short column
//   sum of all of a ragged matrix       the sum of its rows' sums
//   take of bytes                       the same on i16, between two casts
//   sort along another axis             the same along the last, between two transposes
//
// The other legalize_*.cpp files hold the rest. A large tile whose rewriting
// would need wider or many temporaries is only marked, for strips.h.

#include "ascend/legalize.h"

#include "ascend/legalizer.h"
#include "ascend/partial_reductions.h"
#include "ascend/strips.h"
#include "ir/tile/kernel.h"
#include "ir/tile/term.h"

namespace tw::ascend {
namespace {

using namespace tile;
using enum ElementType;
using mlir::Operation;
using mlir::Value;
using tile::element_type_of;
using tile::Rounding;

bool is_function(Operation* op) { return llvm::isa<TanhOp, ErfOp, SinOp, CosOp>(op); }

/// Whether the scalar unit cannot do it.
bool needs_vector_unit(Operation* op) {
  if (auto cast = llvm::dyn_cast<CastOp>(op)) {
    const ElementType from = element_type_of(cast.getSource());
    const ElementType to = element_type_of(cast.getType());
    const Rounding rounding = cast.getEffectiveRounding();
    return is_float(from) && (to == F16 || to == BF16) && from != to &&
           rounding != Rounding::NearestEven && (rounding != Rounding::Odd || to == F16);
  }
  return is_function(op) || llvm::isa<ExpOp, LogOp, SqrtOp, RsqrtOp, FloorOp, CeilOp>(op);
}

/// Whether an operation on tiles is done in f32, which holds its operands exactly.
bool works_in_f32(Operation* op) {
  if (!is_function(op) &&
      !llvm::isa<AddOp, SubOp, MulOp, DivOp, MaxOp, MinOp, NegOp, AbsOp, ReluOp, FloorOp, CeilOp,
                 ExpOp, LogOp, SqrtOp, RsqrtOp, CmpOp, ReduceOp, ArgReduceOp>(op)) {
    return false;
  }
  const ElementType type = element_type_of(op->getOperand(0));
  if (type == BF16) return true;
  if (llvm::isa<CmpOp, ArgReduceOp>(op)) return type == I8 || type == U8 || type == I16;
  auto reduce = llvm::dyn_cast<ReduceOp>(op);
  const bool accumulates =
      reduce && (reduce.getKind() == Combiner::Add || reduce.getKind() == Combiner::Mul);
  // In f16, the precise rsqrt would round twice.
  return type == F16 && (accumulates || is_function(op) || llvm::isa<FloorOp, CeilOp, RsqrtOp>(op));
}

Value on_one_lane(Legalizer& to, Operation* op) {
  const auto one_lane = [](Value scalar) { return TileType::get({1}, scalar.getType()); };
  // Not a splat, whose arithmetic would go back to the scalar unit.
  const Value splat = to.make<SplatOp>(one_lane(op->getOperand(0)), op->getOperand(0));
  const Value lane = to.make<ReshapeOp>(splat.getType(), splat);
  const Value result = to.legalize(to.copy_with(op, lane, one_lane(op->getResult(0))));
  return to.make<ItemOp>(op->getResult(0).getType(), result);
}

bool is_uniform(Operation* op) {
  return is_lanewise(op) && !needs_vector_unit(op) &&
         llvm::all_of(op->getOperands(), [](Value v) { return v.getDefiningOp<SplatOp>(); });
}

Value on_scalars(Legalizer& to, Operation* op) {
  const auto scalars = llvm::map_to_vector(
      op->getOperands(), [](Value v) -> Value { return v.getDefiningOp<SplatOp>().getSource(); });
  const mlir::Type type = op->getResult(0).getType();
  return to.make<SplatOp>(type, to.copy_with(op, scalars, element_of(type))->getResult(0));
}

Value rewrite(Legalizer& to, CastOp op) {
  const Value source = op.getSource();
  const ElementType from = element_type_of(source);
  const ElementType target = element_type_of(op.getType());
  if (from == target) return source;
  if (target == Mask) return to.compare(Predicate::Ne, source, to.number_like(source, 0));

  // No instruction converts u16, but i32 holds it.
  if (from == U16 && (is_float(target) || size_of(target) > 2)) {
    const Value wide = to.cast(to.bitcast(source, I16), I32);
    const Value exact = to.make<AndOp>(wide, to.number_like(wide, 0xffff));
    return to.legalize(to.copy_with(op, exact, op.getType()));
  }
  // Nor u32, but both its halves are exact, so their sum rounds once.
  if (from == U32 && target == F32 && op.getEffectiveRounding() == Rounding::NearestEven) {
    const Term<OpMaker> word(to, source);
    const auto high = word >> 16;
    const auto low = word - (high << 16);
    const auto large = high.bits_as(I32).as(F32) * 0x1p16;
    return large + low.bits_as(I32).as(F32);
  }
  if (target == U16 && is_float(from)) {
    const Value wide = to.legalize(to.copy_with(op, source, with_element(op.getType(), I32)));
    return to.cast(to.make<MinOp>(to.make<ReluOp>(wide), to.number_like(wide, 0xffff)), U16);
  }
  return {};
}

/// `tci` writes one lane at a time, so it makes only one row and one column of a table of sums.
Value count_in_rows(Legalizer& to, TileType type, size_t axis) {
  constexpr int64_t width = 64;
  const int64_t length = type.getShape()[axis];
  const int64_t height = llvm::divideCeilSigned(length, width);
  const auto matrix = [&](int64_t rows, int64_t cols) {
    return TileType::get({rows, cols}, type.getElementType());
  };
  const auto spread = [&](Value line) { return to.make<BroadcastOp>(matrix(height, width), line); };
  const Value rows = to.make<IotaOp>(matrix(height, 1), 0);
  const Value starts = spread(to.make<MulOp>(rows, to.number_like(rows, width)));
  const Value table = to.make<AddOp>(spread(to.make<IotaOp>(matrix(1, width), 1)), starts);
  Value line = to.make<ReshapeOp>(matrix(1, height * width), table);
  if (length % width != 0) {
    const Value zero = to.make<ConstantOp>(to.ops().getI64IntegerAttr(0));
    line = to.make<SliceOp>(matrix(1, length), line, mlir::ValueRange{zero, zero});
  }
  return to.make<ReshapeOp>(type, line);
}

/// Whether it is, or is a term of, the last index of a gather or a scatter. That moves whole rows
/// only if the lowering still sees an iota there.
bool counts_columns(Value indices, int depth = 0) {
  constexpr int max_depth = 6;
  return llvm::any_of(indices.getUsers(), [&](Operation* user) {
    if (auto gather = llvm::dyn_cast<GatherOp>(user)) return gather.getIndices().back() == indices;
    if (auto scatter = llvm::dyn_cast<ScatterOp>(user))
      return scatter.getIndices().back() == indices;
    return depth < max_depth && llvm::isa<BroadcastOp, AddOp>(user) &&
           counts_columns(user->getResult(0), depth + 1);
  });
}

Value rewrite(Legalizer& to, IotaOp op) {
  const TileType type = op.getType();
  llvm::SmallVector<int64_t> shape(type.getRank(), 1);
  shape[op.getAxis()] = type.getShape()[op.getAxis()];
  const bool stays = size_of(element_type_of(type)) >= 4 && counts_columns(op);
  if (type.getShape() != llvm::ArrayRef(shape)) {
    auto line = to.create<IotaOp>(TileType::get(shape, type.getElementType()), op.getAxis());
    return to.make<BroadcastOp>(type, stays ? line.getResult() : to.legalize(line));
  }
  if (stays) return {};
  if (const int size = size_of(element_type_of(type)); size > 1) {
    // The table takes room, which the longest cannot spare.
    const bool is_long = type.getNumElements() >= 256 && type.getNumElements() <= 4 * strip_lanes;
    return is_long && size < 8 ? count_in_rows(to, type, op.getAxis()) : Value();
  }
  return to.cast(to.make<IotaOp>(with_element(type, I16), op.getAxis()), element_type_of(type));
}

/// The 310P rounds only on the way to an integer. From 2^23 on, every f32 is whole.
Value round_through_integers(Legalizer& to, Operation* op) {
  const Value x = op->getOperand(0);
  const Rounding direction = llvm::isa<FloorOp>(op) ? Rounding::Down : Rounding::Up;
  const Value integers = to.make<CastOp>(with_element(x.getType(), I32), x,
                                         RoundingAttr::get(op->getContext(), direction));
  const Value whole = to.cast(integers, F32);
  const Value zero = to.number_like(x, 0);
  const Value with_sign =
      to.make<SelectOp>(to.compare(Predicate::Ne, whole, zero), whole, to.make<MulOp>(x, zero));
  const Value is_small = to.compare(Predicate::Lt, to.make<AbsOp>(x), to.real_like(x, 0x1p23));
  return to.make<SelectOp>(is_small, with_sign, x);
}

/// Rows that end inside a block would have to move lane by lane to become one.
Value reduce_rows_first(Legalizer& to, ReduceOp op) {
  auto joined = op.getSource().getDefiningOp<ReshapeOp>();
  if (!joined || op.getType().getNumElements() != 1) return {};
  const ElementType type = element_type_of(op.getType());
  auto shape = llvm::to_vector(shape_of(joined.getSource()));
  const int64_t cols = std::exchange(shape.back(), 1);
  const int64_t rows = llvm::product_of(shape);
  if (rows == 1 || cols == 1 || cols * size_of(type) % chip::block_bytes == 0) return {};

  const Value source = to.cast(joined.getSource(), is_float(type) ? F32 : type);
  const auto shaped = [&](llvm::ArrayRef<int64_t> extents) {
    return TileType::get(extents, element_of(source.getType()));
  };
  const Value column = to.make<ReduceOp>(shaped(shape), source, op.getKind(), shape.size() - 1);
  const Value line = to.make<ReshapeOp>(shaped({rows}), column);
  const Value all = to.make<ReduceOp>(shaped({1}), line, op.getKind(), 0);
  return to.make<ReshapeOp>(op.getType(), to.cast(all, type));
}

/// `tgather` moves no bytes. A large source stays as it is, as it would take twice the room.
Value rewrite(Legalizer& to, TakeOp op) {
  const ElementType type = element_type_of(op.getSource());
  if ((type != I8 && type != U8) || shape_of(op.getSource())[0] > 4 * strip_lanes) return {};
  const Value wide = to.cast(op.getSource(), I16);
  return to.cast(to.make<TakeOp>(with_element(op.getType(), I16), wide, op.getIndices()), type);
}

Value rewrite_on_masks(Legalizer& to, Operation* op) {
  const Value a = op->getOperand(0);
  if (llvm::isa<NotOp>(op)) return to.compare(Predicate::Eq, a, to.number_like(a, 0));
  return llvm::isa<XorOp>(op) ? to.compare(Predicate::Ne, a, op->getOperand(1)) : Value();
}

/// Null if the operation is fine as it is.
Value rewrite(Legalizer& to, Operation* op) {
  if (!is_tile(op->getResult(0))) return needs_vector_unit(op) ? on_one_lane(to, op) : Value();
  if (is_uniform(op)) return on_scalars(to, op);
  if (auto reduce = llvm::dyn_cast<ReduceOp>(op)) {
    if (const Value result = reduce_rows_first(to, reduce)) return result;
  }
  if (works_in_f32(op)) return to.widened(op, F32);
  if (is_function(op)) return rewrite_function(to, op);
  if (llvm::isa<FloorOp, CeilOp>(op) && to.is_310p()) return round_through_integers(to, op);
  if (auto cast = llvm::dyn_cast<CastOp>(op)) return rewrite(to, cast);
  if (auto iota = llvm::dyn_cast<IotaOp>(op)) return rewrite(to, iota);
  if (auto take = llvm::dyn_cast<TakeOp>(op)) return rewrite(to, take);
  if (!is_lanewise(op) && !llvm::isa<ReduceOp, ArgReduceOp>(op)) return {};
  const ElementType type = element_type_of(op->getOperands().back());
  if (type == Mask) return rewrite_on_masks(to, op);
  return is_integer(type) ? rewrite_on_integers(to, op) : Value();
}

/// The vector unit sorts along rows, by keys that f32 holds, and moves lanes of 16 or 32 bits.
void legalize_sort(Legalizer& to, SortOp op) {
  const llvm::ArrayRef<int64_t> shape = shape_of(op.getSource());
  const ElementType type = element_type_of(op.getSource());
  const size_t last = shape.size() - 1;
  if (is_integer(type) && size_of(type) > 2) return;

  auto order = llvm::to_vector(llvm::seq<int64_t>(std::ssize(shape)));
  std::swap(order[op.getAxis()], order[last]);
  const auto turned = [&](Value value) -> Value {
    if (op.getAxis() == last) return value;
    const auto extents = llvm::map_to_vector(order, [&](int64_t i) { return shape_of(value)[i]; });
    return to.make<TransposeOp>(TileType::get(extents, element_of(value.getType())), value, order);
  };
  Value source = op.getSource();
  if (type == U16) source = to_signed_order(to, source);
  source = turned(to.cast(source, size_of(type) == 1 ? I16 : element_type_of(source)));
  auto sort = to.create<SortOp>(source, last, op.getDescending());
  const Value values = turned(sort.getValues());
  op.getValues().replaceAllUsesWith(type == U16 ? from_signed_order(to, values, U16)
                                                : to.cast(values, type));
  op.getIndices().replaceAllUsesWith(turned(sort.getIndices()));
}

/// Whether the rewriting of an operation, which stands after `earlier`, takes too much room.
bool needs_strips(Operation* op, Operation* earlier) {
  const auto type = llvm::dyn_cast<TileType>(op->getResult(0).getType());
  if (!type || !is_lanewise(op) || llvm::isa<CastOp, CmpOp, SelectOp>(op)) return false;
  const int64_t limit = llvm::isa<SinOp, CosOp>(op) ? 2 * strip_lanes : 4 * strip_lanes;
  if (type.getNumElements() <= limit) return false;
  bool widens = false;
  for (Operation* made = op->getPrevNode(); made != earlier; made = made->getPrevNode()) {
    const Value result = made->getResult(0);
    widens |= is_tile(result) && size_of(element_type_of(result)) > size_of(element_type_of(type));
  }
  return widens || is_function(op);
}

void legalize_or_mark(Legalizer& to, Operation* op) {
  Operation* earlier = op->getPrevNode();
  const Value replacement = rewrite(to, op);
  if (!replacement) return;
  if (needs_strips(op, earlier)) {
    op->setAttr(strips_attribute, to.ops().getUnitAttr());
  } else {
    op->getResult(0).replaceAllUsesWith(replacement);
  }
}

}  // namespace

Value Legalizer::legalize(Operation* op) {
  const Value replacement = rewrite(*this, op);
  if (!replacement) return op->getResult(0);
  op->getResult(0).replaceAllUsesWith(replacement);
  return replacement;
}

Operation* Legalizer::copy_with(Operation* op, mlir::ValueRange operands, mlir::Type type) {
  Operation* copy = ops().clone(*op);
  copy->setOperands(operands);
  copy->getResult(0).setType(type);
  return copy;
}

Value Legalizer::widened(Operation* op, ElementType wide) {
  const mlir::Type type = op->getResult(0).getType();
  const auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return element_type_of(operand) == Mask ? operand : cast(operand, wide);
  });
  const bool keeps_type = llvm::isa<CmpOp, ArgReduceOp>(op);
  const Value result =
      legalize(copy_with(op, operands, keeps_type ? type : with_element(type, wide)));
  return cast(result, element_type_of(type));
}

void legalize(mlir::func::FuncOp kernel, chip::Family family, Thrift thrift) {
  narrow_comparisons(kernel);
  avoid_short_rows(kernel);
  if (thrift == Thrift::Strips) {
    reduce_in_parts(kernel);
    tile::simplify(kernel);
    mark_chains(kernel);
  }
  // New operations stand before the one that they replace, so the walk does not meet them.
  kernel.walk([&](Operation* op) {
    Legalizer to(op, family);
    if (auto sort = llvm::dyn_cast<SortOp>(op)) {
      legalize_sort(to, sort);
    } else if (op->getNumResults() == 1 && !goes_in_strips(op)) {
      legalize_or_mark(to, op);
    }
  });
}

}  // namespace tw::ascend

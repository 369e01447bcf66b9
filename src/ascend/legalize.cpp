// Rewrites tile operations into those that the vector unit has.
//
//   sum of f16, arithmetic on bf16      the same on f32, between two casts
//   exp of a scalar                     item(exp(splat))
//   a < b on i32, for A2/A3             max(a, b) != a
//   a << n                              n within the width ? a << clamp(n) : 0
//   iota                                broadcast(iota along one axis)
//
// Afterwards, the count of a shift of tiles lies within the width.

#include "ascend/legalize.h"

#include <llvm/ADT/TypeSwitch.h>

#include "chip/instructions.h"
#include "ir/tile/ops.h"

namespace tw::ascend {
namespace {

using namespace tile;
using enum ElementType;
using mlir::Operation;
using mlir::Value;
using tile::element_type_of;

/// Whether a scalar operation exists only on the vector unit.
bool needs_vector_unit(Operation* op) {
  if (auto cast = llvm::dyn_cast<CastOp>(op)) {
    const ElementType from = element_type_of(cast.getSource());
    const ElementType to = element_type_of(cast.getType());
    const Rounding usual = is_float(to) ? Rounding::NearestEven : Rounding::TowardZero;
    return from != Mask && to != Mask && (is_float(from) || is_float(to)) &&
           cast.getEffectiveRounding() != usual;
  }
  return llvm::isa<ExpOp, LogOp, SqrtOp, RsqrtOp, FloorOp, CeilOp>(op);
}

/// Whether an operation on tiles is done in f32, which holds its operands exactly.
bool works_in_f32(Operation* op) {
  if (!llvm::isa<AddOp, SubOp, MulOp, DivOp, MaxOp, MinOp, NegOp, AbsOp, ReluOp, FloorOp, CeilOp,
                 ExpOp, LogOp, SqrtOp, RsqrtOp, CmpOp, ReduceOp, ArgReduceOp>(op)) {
    return false;
  }
  const ElementType type = element_type_of(op->getOperand(0));
  if (type == BF16) return true;
  if (llvm::isa<CmpOp, ArgReduceOp>(op)) return type == I8 || type == U8 || type == I16;
  auto reduce = llvm::dyn_cast<ReduceOp>(op);
  const bool accumulates =
      reduce && (reduce.getKind() == Combiner::Add || reduce.getKind() == Combiner::Mul);
  return type == F16 && (accumulates || llvm::isa<FloorOp, CeilOp>(op));
}

class Legalizer {
 public:
  Legalizer(Operation* op, chip::Family family)
      : ops_(op),
        location_(ops_.getFusedLoc(op->getLoc(), ops_.getStringAttr(op->getName().stripDialect()))),
        family_(family) {}

  /// Replaces an operation of one result if need be, and returns what stands for that result.
  Value legalize(Operation* op) {
    const Value replacement = rewrite(op);
    if (!replacement) return op->getResult(0);
    op->getResult(0).replaceAllUsesWith(replacement);
    return replacement;
  }

 private:
  /// Null if the operation is fine as it is.
  Value rewrite(Operation* op) {
    if (!is_tile(op->getResult(0))) return needs_vector_unit(op) ? on_one_lane(op) : Value();
    if (works_in_f32(op)) return in_f32(op);
    return llvm::TypeSwitch<Operation*, Value>(op)
        .Case<CastOp, CmpOp, NotOp, XorOp, AbsOp, ReluOp, IotaOp>(
            [&](auto typed) { return rewrite(typed); })
        .Case<ShlOp, ShrOp>([&](auto) { return guard_shift(op); })
        .Default(Value());
  }

  template <class Op, class... Arguments>
  Value make(Arguments... arguments) {
    return legalize(Op::create(ops_, location_, arguments...));
  }

  Operation* copy_with(Operation* op, mlir::ValueRange operands, mlir::Type type) {
    Operation* copy = ops_.clone(*op);
    copy->setOperands(operands);
    copy->getResult(0).setType(type);
    return copy;
  }

  bool has(chip::Opcode opcode, ElementType type) const {
    return chip::instruction(opcode).types(family_).contains(type);
  }

  /// A number with the type and shape of `model`.
  Value number_like(Value model, int64_t number) {
    const mlir::Type type = element_of(model.getType());
    mlir::TypedAttr value;
    if (type.isFloat()) {
      value = ops_.getFloatAttr(type, static_cast<double>(number));
    } else {
      value = ops_.getIntegerAttr(
          type, llvm::APInt(64, number, true).trunc(type.getIntOrFloatBitWidth()));
    }
    const Value scalar = make<ConstantOp>(value);
    return is_tile(model) ? make<SplatOp>(model.getType(), scalar) : scalar;
  }

  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return make<CmpOp>(mask_like(lhs.getType()), predicate, lhs, rhs);
  }

  Value reinterpret(Value value, ElementType element) {
    if (element_type_of(value) == element) return value;
    return make<BitcastOp>(with_element(value.getType(), element), value);
  }

  /// Casts before repeating, so that the repetition can still be folded into its user.
  Value cast(Value value, ElementType element) {
    const mlir::Type type = with_element(value.getType(), element);
    if (type == value.getType()) return value;
    Operation* maker = value.getDefiningOp();
    if (llvm::isa_and_present<SplatOp, BroadcastOp>(maker)) {
      return copy_with(maker, cast(maker->getOperand(0), element), type)->getResult(0);
    }
    return make<CastOp>(type, value, RoundingAttr());
  }

  Value on_one_lane(Operation* op) {
    const auto one_lane = [](Value scalar) { return TileType::get({1}, scalar.getType()); };
    const Value lane = make<SplatOp>(one_lane(op->getOperand(0)), op->getOperand(0));
    const Value result = legalize(copy_with(op, lane, one_lane(op->getResult(0))));
    return make<ItemOp>(op->getResult(0).getType(), result);
  }

  Value in_f32(Operation* op) {
    const mlir::Type type = op->getResult(0).getType();
    const auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value v) { return cast(v, F32); });
    const bool keeps_type = llvm::isa<CmpOp, ArgReduceOp>(op);
    Operation* wide = copy_with(op, operands, keeps_type ? type : with_element(type, F32));
    return cast(wide->getResult(0), element_type_of(type));
  }

  Value rewrite(CastOp op) {
    if (element_type_of(op.getType()) != Mask) return {};
    const Value source = op.getSource();
    if (element_type_of(source) == Mask) return source;
    return compare(Predicate::Ne, source, number_like(source, 0));
  }

  Value rewrite(CmpOp op) {
    const Predicate predicate = op.getPredicate();
    const Value a = op.getLhs();
    const Value b = op.getRhs();
    if (predicate == Predicate::Eq || predicate == Predicate::Ne) {
      if (element_type_of(a) != U16) return {};
      return compare(predicate, reinterpret(a, I16), reinterpret(b, I16));
    }
    if (family_ == chip::Family::A5 || element_type_of(a) != I32) return {};
    // a > b unless min(a, b) is a, and a < b unless max(a, b) is a.
    const bool by_min = predicate == Predicate::Gt || predicate == Predicate::Le;
    const bool is_strict = predicate == Predicate::Gt || predicate == Predicate::Lt;
    const Value picked = by_min ? make<MinOp>(a, b) : make<MaxOp>(a, b);
    return compare(is_strict ? Predicate::Ne : Predicate::Eq, picked, a);
  }

  Value rewrite(NotOp op) {
    const Value a = op.getSource();
    const ElementType type = element_type_of(a);
    if (type == Mask) return compare(Predicate::Eq, a, number_like(a, 0));
    if (has(chip::Opcode::TNot, type) || !has(chip::Opcode::TXor, type)) return {};
    return make<XorOp>(a, number_like(a, -1));
  }

  Value rewrite(XorOp op) {
    if (element_type_of(op.getType()) != Mask) return {};
    return compare(Predicate::Ne, op.getLhs(), op.getRhs());
  }

  Value rewrite(AbsOp op) {
    const Value a = op.getSource();
    const ElementType type = element_type_of(a);
    if (is_unsigned(type)) return a;
    return type == I16 || type == I32 ? make<MaxOp>(a, make<NegOp>(a)) : Value();
  }

  Value rewrite(ReluOp op) {
    const Value a = op.getSource();
    const ElementType type = element_type_of(a);
    if (is_unsigned(type)) return a;
    if (has(chip::Opcode::TRelu, type) || !has(chip::Opcode::TMax, type)) return {};
    return make<MaxOp>(a, number_like(a, 0));
  }

  Value rewrite(IotaOp op) {
    const TileType type = op.getType();
    llvm::SmallVector<int64_t> shape(type.getRank(), 1);
    shape[op.getAxis()] = type.getShape()[op.getAxis()];
    if (type.getShape() == llvm::ArrayRef(shape)) return {};
    const Value line = make<IotaOp>(TileType::get(shape, type.getElementType()), op.getAxis());
    return make<BroadcastOp>(type, line);
  }

  Value guard_shift(Operation* op) {
    const Value a = op->getOperand(0);
    const ElementType type = element_type_of(a);
    if (size_of(type) == 8) return {};
    // One count for all lanes is tested as a scalar, and a constant one costs nothing.
    auto splat = op->getOperand(1).getDefiningOp<SplatOp>();
    const auto spread = [&](Value value) {
      if (!splat) return value;
      return make<SplatOp>(with_element(a.getType(), element_type_of(value)), value);
    };
    // As signed, a huge count is negative, and so still outside.
    const ElementType signed_type = size_of(type) == 1 ? I8 : (size_of(type) == 2 ? I16 : I32);
    const Value count = reinterpret(splat ? splat.getSource() : op->getOperand(1), signed_type);
    const Value last_bit = number_like(count, (8 * size_of(type)) - 1);
    const Value not_negative = make<MaxOp>(count, number_like(count, 0));
    const Value is_inside = compare(Predicate::Eq, make<MinOp>(not_negative, last_bit), count);

    const Value clamped = reinterpret(make<SelectOp>(is_inside, count, last_bit), type);
    const Value shifted = copy_with(op, {a, spread(clamped)}, a.getType())->getResult(0);
    if (llvm::isa<ShrOp>(op) && !is_unsigned(type)) return shifted;
    return make<SelectOp>(spread(is_inside), shifted, number_like(a, 0));
  }

  mlir::OpBuilder ops_;
  mlir::Location location_;
  chip::Family family_;
};

}  // namespace

llvm::StringRef written_name(Operation* op) {
  const auto origin = llvm::dyn_cast<mlir::FusedLocWith<mlir::StringAttr>>(op->getLoc());
  return origin ? origin.getMetadata().getValue() : op->getName().stripDialect();
}

void legalize(mlir::func::FuncOp kernel, chip::Family family) {
  // New operations stand before the one that they replace, so the walk does not meet them.
  kernel.walk([&](Operation* op) {
    if (op->getNumResults() == 1) Legalizer(op, family).legalize(op);
  });
}

}  // namespace tw::ascend

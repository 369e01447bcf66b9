//   before: %x = tile.load %t[...] -> !tile<8xf8E5M2>
//           %y = tile.cast %x : !tile<8xf8E5M2> -> !tile<8xf16>
//   after:  %x = tile.load %t[...] -> !tile<8xui8>
//           %y = tile.bitcast (tile.shl (tile.cast %x to i16), 8) to f16
//
// The conversions give what those of tilewright/float8.h give on the host.

#include "ir/tile/as_bits.h"

#include "ir/diagnostics.h"
#include "ir/tile/kernel.h"
#include "ir/tile/op_maker.h"
#include "support/text.h"
#include "tilewright/float8.h"

namespace tw::tile {
namespace {

using enum ElementType;
using mlir::Operation;
using mlir::Value;
using mlir::func::FuncOp;
using Lanes = Term<OpMaker>;
using Choice = bool (*)(ElementType);

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr int32_t f32_infinity = 0x7f800000;
constexpr int f32_fraction_bits = 23;
/// 2^-127, the least f8e8m0, as the subnormal f32 that it is.
constexpr int32_t least_scale = 0x400000;

/// Exactly, as f16 or f32. It is the one that is `wanted`, where that saves a cast.
Lanes decode(Lanes x, ElementType wanted) {
  if (x.type() == F8E8M0) {
    const Lanes bits = (x.bits_as(U8).as(I32) << f32_fraction_bits).max(least_scale);
    return bits.is_not(f32_infinity).choose(bits.bits_as(F32), not_a_number);
  }
  const Lanes word = x.bits_as(I8).as(I16);
  if (x.type() == F8E5M2) return (word << 8).bits_as(F16);
  // With one more bit of exponent, the fields are those of an f16 that is 256 times too small.
  const Lanes small = ((word << 7) & ~0x4000).bits_as(F16);
  const Lanes value = small.as(wanted == F16 ? F16 : F32) * 256;
  return (value.abs() < 480).choose(value, not_a_number);
}

/// The code of an f32, as an i32.
Lanes encode(Lanes x, const tw::detail::Float8Format& format) {
  const int dropped = f32_fraction_bits - format.fraction_bits;
  const int32_t lowest = format.widened(1 << format.fraction_bits);
  const Lanes word = x.bits_as(I32);
  const Lanes bounded = (word & 0x7fffffff).min(format.widened(format.overflow));
  const Lanes binade = (bounded & f32_infinity).max(lowest);
  const Lanes anchor = binade + (dropped << f32_fraction_bits);
  const Lanes sum = bounded.bits_as(F32) + anchor.bits_as(F32);
  const Lanes steps = sum.bits_as(I32) - anchor;
  Lanes code = steps + ((binade + -lowest) >> dropped);
  if (format.nan != format.overflow) code = x.is(x).choose(code, format.nan);
  return code + ((word >> 24) & 0x80);
}

Lanes encode_scale(Lanes x) {
  const Lanes word = x.bits_as(I32);
  const Lanes nearest = (word.min(f32_infinity) + least_scale) >> f32_fraction_bits;
  const Lanes code = (word >= least_scale + (least_scale / 2)).choose(nearest, 0);
  return (word > 0).choose(code, 0xff);
}

Value encode(Lanes x, ElementType target) {
  // Where f32 does not hold the source, a first rounding to odd cannot make a tie. A large integer
  // overflows every type but f8e8m0 either way.
  const bool rounds_twice =
      x.type() == F64 || (target == F8E8M0 && is_integer(x.type()) && size_of(x.type()) >= 4);
  const auto odd = RoundingAttr::get(Value(x).getContext(), Rounding::Odd);
  x = x.with(x.maker().cast(x, F32, rounds_twice ? odd : RoundingAttr()));
  const Lanes code = target == F8E8M0
                         ? encode_scale(x)
                         : encode(x, target == F8E4M3 ? tw::detail::e4m3 : tw::detail::e5m2);
  return code.as(U8).bits_as(target);
}

/// A comparison or a print gets wider operands. A cast may be left unused.
void expand_float8(Operation* op) {
  OpMaker make(op);
  auto cast = llvm::dyn_cast<CastOp>(op);
  const ElementType target = cast ? element_type_of(cast.getType()) : F32;
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    const ElementType type = element_type_of(operand.get());
    if (is_float8(type) && type != target) operand.set(decode({make, operand.get()}, target));
  }
  if (!cast) return;
  const Lanes source(make, cast.getSource());
  if (source.type() == target) {
    cast.getResult().replaceAllUsesWith(source);
  } else if (is_float8(target)) {
    cast.getResult().replaceAllUsesWith(encode(source, target));
  }
}

/// A local buffer is not a type of this dialect, and never holds one of these.
bool holds(Value value, Choice is_chosen) {
  return is_element_type(element_of(value.getType())) && is_chosen(element_type_of(value));
}

bool touches(Operation* op, Choice is_chosen) {
  const auto is_hit = [&](Value value) { return holds(value, is_chosen); };
  return llvm::any_of(op->getOperands(), is_hit) || llvm::any_of(op->getResults(), is_hit);
}

/// Whether it needs to know what the bits of its operands mean.
bool reads_numbers(Operation* op) {
  return (is_lanewise(op) && !llvm::isa<SelectOp, BitcastOp>(op)) ||
         llvm::isa<ReduceOp, ArgReduceOp, SortOp, MatmulOp, AtomicOp, PrintOp>(op);
}

llvm::SmallVector<Operation*> find_readers(FuncOp kernel, Choice is_chosen) {
  llvm::SmallVector<Operation*> found;
  kernel.walk([&](Operation* op) {
    if (reads_numbers(op) && touches(op, is_chosen)) found.push_back(op);
  });
  return found;
}

void retype(FuncOp kernel, Choice is_chosen, ElementType word) {
  const mlir::Type bits = to_mlir(kernel.getContext(), word);
  bool is_changed = false;
  const auto change = [&](Value value) {
    if (!holds(value, is_chosen)) return;
    is_changed = true;
    auto tensor = llvm::dyn_cast<TensorType>(value.getType());
    value.setType(tensor ? TensorType::get(tensor.getShape(), bits, tensor.getStrides())
                         : with_element(value.getType(), word));
    if (auto constant = value.getDefiningOp<ConstantOp>()) {
      const llvm::APFloat number = llvm::cast<mlir::FloatAttr>(constant.getValue()).getValue();
      constant.setValueAttr(mlir::IntegerAttr::get(bits, number.bitcastToAPInt()));
    }
  };
  kernel.walk([&](mlir::Block* block) {
    llvm::for_each(block->getArguments(), change);
    for (Operation& op : *block) llvm::for_each(op.getResults(), change);
  });
  if (!is_changed) return;
  kernel.walk([](BitcastOp op) {
    if (op.getType() == op.getSource().getType()) op.getResult().replaceAllUsesWith(op.getSource());
  });
  kernel.setType(
      mlir::FunctionType::get(kernel.getContext(), kernel.front().getArgumentTypes(), {}));
  simplify(kernel);
}

}  // namespace

void hold_float8_as_bits(FuncOp kernel) {
  llvm::for_each(find_readers(kernel, is_float8), expand_float8);
  retype(kernel, is_float8, U8);
}

void hold_f64_as_bits(FuncOp kernel) {
  const Choice is_f64 = [](ElementType type) { return type == F64; };
  if (const auto readers = find_readers(kernel, is_f64); !readers.empty()) {
    throw CompileError(cat(readers.front()->getName().stripDialect().str(),
                           ": an Ascend chip can move f64, but not compute with it; convert the "
                           "arrays and numbers to f32 on the host, or run the kernel on the cpu"),
                       ir::to_location(readers.front()->getLoc()));
  }
  retype(kernel, is_f64, U64);
}

}  // namespace tw::tile

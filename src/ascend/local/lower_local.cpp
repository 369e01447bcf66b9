#include "ascend/local/lower_local.h"

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/conversion.h"
#include "ascend/local/lanes.h"
#include "ascend/window.h"
#include "chip/memories.h"
#include "ir/pto/open_ended.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using enum chip::Opcode;
using local::element_type_of;
using local::Function;

struct Rule {
  Function function;
  Opcode on_buffers;
  /// If its last source is one.
  Opcode with_scalar = on_buffers;
  /// The same bits give another result if they are unsigned.
  bool reads_sign = false;
};

constexpr Rule rules[] = {
    {Function::Add, TAdd, TAddS},
    {Function::Sub, TSub, TSubS},
    {Function::Mul, TMul, TMulS},
    {Function::Div, TDiv, TDivS, true},
    {Function::Maximum, TMax, TMaxS, true},
    {Function::Minimum, TMin, TMinS, true},
    {Function::BitAnd, TAnd},
    {Function::BitOr, TOr},
    {Function::ShiftLeft, TShlS},
    {Function::ShiftRight, TShrS, TShrS, true},
    {Function::Neg, TNeg},
    {Function::Abs, TAbs, TAbs, true},
    {Function::Relu, TRelu, TRelu, true},
    {Function::Exp, TExp},
    {Function::Log, TLog},
    {Function::Sqrt, TSqrt},
    {Function::Rsqrt, TRsqrt},
    {Function::Reciprocal, TRecip},
    {Function::BitNot, TNot},
    {Function::Copy, TMov},
    {Function::Fill, TExpands},
};

/// Operands of different types are allocated alike, in blocks of the narrowest.
constexpr int64_t common_granule = chip::block_bytes;

/// How many units of `size` bits hold a bit for each lane.
Value units_for_bits(Lowering& to, Value count, int64_t size) {
  return to.compute<mlir::arith::DivSIOp>(to.add(count, to.index(size - 1)), to.index(size));
}

Value bytes_in_whole_words(Lowering& to, Value count) {
  return to.mul(units_for_bits(to, count, 16), to.index(2));
}

/// A source or the destination of an instruction that reads lanes as `type`.
Value operand_of(Lowering& to, Value value, ElementType type, Value count, int64_t bound) {
  if (!local::is_buffer(value)) return to.scalar_to_lane(to[value], type);
  const Lanes lanes = lanes_of(to, value);
  return named_like(to.bitcast(first(to, lanes, count, bound), to.exact_lane_type(type)), lanes);
}

Value bits_of(Lowering& to, Value mask, Value count, int64_t bound) {
  return first(to, lanes_of(to, mask), units_for_bits(to, count, 8), bound);
}

/// The same as lanes of i16, the narrowest that the vector unit of every chip takes.
Value words_of(Lowering& to, Value mask, Value count, int64_t bound) {
  const Value bytes = first(to, lanes_of(to, mask), bytes_in_whole_words(to, count), bound);
  const Extents shape = {1, bound / 2};
  return to.corner(to.alias(bytes, {to.ops().getI16Type(), shape, shape}), to.index(1),
                   units_for_bits(to, count, 16));
}

void lower(Lowering& to, local::AllocateOp op) {
  const ElementType type = element_type_of(op);
  const bool has_bits = type == ElementType::Mask;
  if (!has_bits && !to.chip().architecture->element_types.contains(type)) {
    refuse_local(op, cat(to.chip().name, " has no ", to_string(type)));
  }
  const mlir::Type element = has_bits ? to.ops().getI8Type() : to.lane_type(type);
  const int64_t most =
      chip::capacity_of(chip::Place::Vec, to.chip()) * 8 / element.getIntOrFloatBitWidth();
  const Value length = to[op.getLength()];
  auto tile = to.create<pto::AllocTileOp>(
      pto::TileBufType::get(to.ops().getContext(), {element, {1, most}, {1, pto::dynamic}}),
      Value(), Value(), has_bits ? bytes_in_whole_words(to, length) : length);
  tile->setAttr(pto::open_ended_attribute, to.ops().getUnitAttr());
  tile->setAttr(pto::manual_sync_attribute, to.ops().getUnitAttr());
  const auto earlier = llvm::make_range(op->getBlock()->begin(), op->getIterator());
  const auto number = llvm::count_if(earlier, llvm::IsaPred<local::AllocateOp>);
  to.bind(op, Lowering::named(tile, cat("buffer", number)));
}

void lower(Lowering& to, local::GetOp op) {
  const Lanes lanes = advanced(to, lanes_of(to, op.getBuffer()), to[op.getIndex()]);
  const Value lane = to.create<pto::TGetValOp>(lanes.element(), lanes.tile, lanes.offset);
  to.bind(op, to.lane_to_scalar(lane, element_type_of(op)));
}

void lower(Lowering& to, local::SetOp op) {
  const Lanes lanes = advanced(to, lanes_of(to, op.getBuffer()), to[op.getIndex()]);
  const Value lane = to.scalar_to_lane(to[op.getValue()], element_type_of(op.getValue()));
  to.emit(TSetVal, {lanes.offset, lane, lanes.tile});
}

template <class Op>
void lower_transfer(Lowering& to, Op op, Opcode opcode) {
  const Tensor& tensor = to.tensor(op.getTensor());
  const auto goes_back = [](Value stride) { return known(stride).value_or(0) < 0; };
  if (known(tensor.strides.back()) != 1 || llvm::any_of(tensor.strides, goes_back)) {
    refuse_local(op,
                 "the kernel fixes strides that a transfer cannot follow; specialize it for a "
                 "row-major view, or not at all");
  }
  const Value count = to[op.getCount()];
  if_any(to, count, [&] {
    Values sizes(tensor.sizes.size(), to.index(1));
    sizes.back() = count;
    Values operands = {Lowering::named(make_window(to, tensor.view, to[op.getIndices()], sizes),
                                       tensor.name + "_window"),
                       first(to, lanes_of(to, op.getBuffer()), count)};
    if (opcode == TStore) std::swap(operands[0], operands[1]);
    to.emit(opcode, operands);
  });
}

void lower(Lowering& to, local::LoadOp op) { lower_transfer(to, op, TLoad); }
void lower(Lowering& to, local::StoreOp op) { lower_transfer(to, op, TStore); }

template <class Op>
void lower_lanewise(Lowering& to, Op op, Function function) {
  const Rule& rule = *std::ranges::find(rules, function, &Rule::function);
  const Opcode opcode =
      local::is_buffer(op.getSources().back()) ? rule.on_buffers : rule.with_scalar;
  const ElementType held = element_type_of(op.getTo());
  const ElementType type = rule.reads_sign ? held : lane_element(held);
  require_instruction(to, op, opcode, type);
  const mlir::Type element = to.lane_type(type);
  const Value count = to[op.getCount()];
  if_any(to, count, [&] {
    if (opcode == TMov) {
      return copy_lanes(to, lanes_of(to, op.getTo()), lanes_of(to, op.getSources()[0]), count);
    }
    const int64_t bound = bound_on(to, count, element, lanes_per_block(element));
    Values operands;
    for (const Value source : op.getSources()) {
      operands.push_back(operand_of(to, source, type, count, bound));
    }
    // Without a scratch tile it would be a coarse estimate.
    if (opcode == TRsqrt) {
      operands.push_back(to.allocate(element, {1, lanes_per_block(element)}, "scratch"));
    }
    operands.push_back(operand_of(to, op.getTo(), type, count, bound));
    to.emit(opcode, operands);
  });
}

/// The vector unit divides only buffers. A scalar is spread over the destination if that is another
/// buffer than the source, and so needs no room of its own.
bool lower_division_by_fill(Lowering& to, local::MapOp op) {
  const bool inverts = op.getFunction() == Function::Reciprocal;
  const bool by_scalar = op.getFunction() == Function::Div && !local::is_buffer(op.getSources()[1]);
  const ElementType type = element_type_of(op.getTo());
  if ((!inverts && !by_scalar) || !is_float(type) || !to.has(TDiv, type)) return false;
  const Lanes source = lanes_of(to, op.getSources()[0]);
  const Lanes target = lanes_of(to, op.getTo());
  if (source.tile == target.tile) return false;
  const Value count = to[op.getCount()];
  if_any(to, count, [&] {
    const Value lanes = first(to, source, count);
    const Value result = first(to, target, count);
    const Value scalar =
        inverts ? to.number(source.element(), 1) : to.scalar_to_lane(to[op.getSources()[1]], type);
    to.emit(TExpands, {scalar, result});
    to.emit(TDiv, {inverts ? result : lanes, inverts ? lanes : result, result});
  });
  return true;
}

void lower(Lowering& to, local::MapOp op) {
  if (!lower_division_by_fill(to, op)) lower_lanewise(to, op, op.getFunction());
}

void lower(Lowering& to, local::CastOp op) {
  const ElementType from = element_type_of(op.getSources()[0]);
  const ElementType target = element_type_of(op.getTo());
  if (from == target || (is_integer(from) && lane_element(from) == lane_element(target))) {
    return lower_lanewise(to, op, Function::Copy);
  }
  if (!is_one_conversion(to, from, target, op.getRounding())) {
    refuse_local(
        op, cat("no one instruction of ", to.chip().name, " converts ", to_string(from), " to ",
                to_string(target), " with this rounding; go by way of f16 or f32"));
  }
  const Value count = to[op.getCount()];
  if_any(to, count, [&] {
    const ElementType wider = size_of(from) > size_of(target) ? from : target;
    const int64_t bound = bound_on(to, count, to.lane_type(wider), common_granule);
    const Value source = operand_of(to, op.getSources()[0], from, count, bound);
    to.emit(TCvt, {source, operand_of(to, op.getTo(), target, count, bound)},
            conversion_settings(to, from, target, op.getRounding()));
  });
}

void lower(Lowering& to, local::CompareOp op) {
  using enum tile::Predicate;
  const bool orders = op.getPredicate() != Eq && op.getPredicate() != Ne;
  const ElementType held = element_type_of(op.getSources()[0]);
  const ElementType type = orders ? held : lane_element(held);
  // The form with a scalar claims more types than it compares rightly.
  require_instruction(to, op, TCmp, type);
  if (orders && is_integer(type) && to.chip().family() != chip::Family::A5) {
    refuse_local(op, cat(to.chip().name, " compares integers only for equality; cast them to f32"));
  }
  const Opcode opcode = local::is_buffer(op.getSources()[1]) ? TCmp : TCmpS;
  require_instruction(to, op, opcode, type);
  // For `ne`, the PTO library of A2/A3 inverts the mask's whole shape, which here is only a bound.
  const bool inverts = op.getPredicate() == Ne && to.chip().family() == chip::Family::A2A3;
  const pto::CmpMode mode = pto::symbolizeCmpMode(stringifyEnum(inverts ? Eq : op.getPredicate()))
                                .value_or(pto::CmpMode());
  const Value count = to[op.getCount()];
  if_any(to, count, [&] {
    // Before the 950 it reads whole repeats, which inserted sync then covers.
    const int64_t repeat = blocks_per_repeat * lanes_per_block(to.lane_type(type));
    const int64_t bound = bound_on(to, count, to.lane_type(type), repeat);
    to.emit(opcode,
            Values{operand_of(to, op.getSources()[0], type, count, bound),
                   operand_of(to, op.getSources()[1], type, count, bound),
                   bits_of(to, op.getTo(), count, bound)},
            to.setting<pto::CmpModeAttr>("cmpMode", mode));
    if (!inverts) return;
    const Value words = words_of(to, op.getTo(), count, bound);
    to.emit(TNot, {words, words});
  });
}

void lower(Lowering& to, local::SelectOp op) {
  const ElementType type = lane_element(element_type_of(op.getTo()));
  require_instruction(to, op, TSel, type);
  const Value count = to[op.getCount()];
  if_any(to, count, [&] {
    const int64_t bound = bound_on(to, count, to.lane_type(type), common_granule);
    to.emit(TSel, Values{bits_of(to, op.getSources()[0], count, bound),
                         operand_of(to, op.getSources()[1], type, count, bound),
                         operand_of(to, op.getSources()[2], type, count, bound),
                         operand_of(to, op.getTo(), type, count, bound)});
  });
}

pto::PipeAttr pipe_of(Lowering& to, local::Pipe pipe) {
  using enum chip::Pipe;
  constexpr std::array pipes = {V, Mte2, Mte3, All};
  return pto::PipeAttr::get(to.ops().getContext(), pipes.at(static_cast<size_t>(pipe)));
}

void lower(Lowering& to, local::BarrierOp op) {
  to.create<pto::BarrierOp>(pipe_of(to, op.getPipe()));
}

template <class Fixed, class Computed, class Op>
void lower_flag(Lowering& to, Op op) {
  const pto::PipeAttr source = pipe_of(to, op.getFrom());
  const pto::PipeAttr target = pipe_of(to, op.getTo());
  if (const std::optional<int64_t> id = tile::constant_integer(op.getId())) {
    to.create<Fixed>(source, target, pto::EventAttr::get(to.ops().getContext(), *id));
  } else {
    to.create<Computed>(source, target, to[op.getId()]);
  }
}

void lower(Lowering& to, local::SetFlagOp op) {
  lower_flag<pto::SetFlagOp, pto::SetFlagDynOp>(to, op);
}

void lower(Lowering& to, local::WaitFlagOp op) {
  lower_flag<pto::WaitFlagOp, pto::WaitFlagDynOp>(to, op);
}

}  // namespace

bool lower_local(Lowering& to, mlir::Operation* op) {
  using namespace local;
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<AllocateOp, GetOp, SetOp, LoadOp, StoreOp, MapOp, CastOp, CompareOp, SelectOp, ReduceOp,
            BarrierOp, SetFlagOp, WaitFlagOp>([&](auto typed) {
        lower(to, typed);
        return true;
      })
      .Default(llvm::isa<FromOp, AutoSyncOp>(op));
}

bool asks_for_sync(mlir::func::FuncOp kernel) {
  return !kernel.getOps<local::AutoSyncOp>().empty();
}

bool has_manual_sync(mlir::ModuleOp module) {
  bool is_found = false;
  module.walk([&](pto::AllocTileOp tile) { is_found |= pto::has_manual_sync(tile); });
  return is_found;
}

void end_manual_sync(mlir::ModuleOp module) {
  module.walk([](pto::AllocTileOp tile) { tile->removeAttr(pto::manual_sync_attribute); });
}

}  // namespace tw::ascend

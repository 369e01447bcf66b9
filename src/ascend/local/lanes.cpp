#include "ascend/local/lanes.h"

#include "chip/memories.h"
#include "ir/diagnostics.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;

/// The last `if_any` of this count, if only pure operations stand between it and the builder.
scf::IfOp last_guard(Lowering& to, Value count) {
  mlir::Block& block = *to.ops().getBlock();
  for (mlir::Operation& op :
       llvm::reverse(llvm::make_range(block.begin(), to.ops().getInsertionPoint()))) {
    if (op.getNumRegions() == 0 && mlir::isPure(&op)) continue;
    auto guard = llvm::dyn_cast<scf::IfOp>(op);
    if (!guard || guard.elseBlock() != nullptr) break;
    // The folder puts the constant on the right.
    auto test = guard.getCondition().getDefiningOp<arith::CmpIOp>();
    const bool is_same = test && test.getPredicate() == arith::CmpIPredicate::sgt &&
                         test.getLhs() == count && known(test.getRhs()) == 0;
    return is_same ? guard : nullptr;
  }
  return nullptr;
}

/// The types of which an instruction writes exactly its count. Before the 950, some take bytes too,
/// but in pairs.
chip::TypeSet exact_types(Opcode opcode, chip::Family family) {
  using enum ElementType;
  const chip::TypeSet all = chip::instruction(opcode).types(family);
  if (family == chip::Family::A5) return all;
  chip::TypeSet words;
  for (const ElementType type : {I16, I32, U16, U32, F16, BF16, F32}) {
    if (all.contains(type)) words = words | chip::TypeSet{type};
  }
  return words;
}

llvm::StringRef name_of(Lanes lanes) {
  return llvm::cast<mlir::NameLoc>(lanes.tile.getLoc()).getName();
}

/// A card checks nothing, so what is sure to leave its buffer is refused here.
void require_inside(Lowering& to, Lanes lanes, Value count) {
  const std::optional<int64_t> length = known(to.valid_of(lanes.tile).cols);
  const std::optional<int64_t> offset = known(lanes.offset);
  const std::optional<int64_t> taken = known(count);
  if (!length || !offset || !taken || (*offset >= 0 && *taken <= *length - *offset)) return;
  throw CompileError(
      cat("this takes ", count_text(*taken, "element"), " of %", name_of(lanes).str(), " from ",
          *offset, " on, but it has ", *length, "; lengthen the buffer, or lower the count"),
      ir::to_location(to.location()));
}

}  // namespace

Lanes lanes_of(Lowering& to, Value buffer) {
  auto rest = buffer.getDefiningOp<local::FromOp>();
  if (!rest) return {to[buffer], to.index(0)};
  return advanced(to, lanes_of(to, rest.getBuffer()), to[rest.getOffset()]);
}

Lanes advanced(Lowering& to, Lanes lanes, Value count) {
  return {lanes.tile, to.add(lanes.offset, count)};
}

int64_t bound_on(Lowering& to, Value count, mlir::Type element, int64_t granule) {
  const int64_t all =
      chip::capacity_of(chip::Place::Vec, to.chip()) * 8 / element.getIntOrFloatBitWidth();
  if (const int64_t fixed = known(count).value_or(0); fixed > all) {
    throw CompileError(cat("a count of ", fixed, " is more than any buffer holds: the UB of ",
                           to.chip().name, " has room for ", all, "; work in smaller pieces"),
                       ir::to_location(to.location()));
  }
  return round_up(std::clamp<int64_t>(to.bounds().max(count), 1, all), granule);
}

Value first(Lowering& to, Lanes lanes, Value count, int64_t bound) {
  require_inside(to, lanes, count);
  const pto::TileSpec spec{lanes.element(), {1, bound}, {1, static_extent(count)}};
  const bool is_whole = spec.valid == spec.shape;
  const Value part = to.create<pto::SubviewOp>(
      pto::TileBufType::get(to.ops().getContext(), spec), lanes.tile, to.index(0), lanes.offset,
      Shape{1, bound}, is_whole ? Value() : to.index(1), is_whole ? Value() : count);
  return named_like(part, lanes);
}

Value named_like(Value part, Lanes lanes) { return Lowering::named(part, name_of(lanes)); }

Value first(Lowering& to, Lanes lanes, Value count) {
  return first(to, lanes, count,
               bound_on(to, count, lanes.element(), lanes_per_block(lanes.element())));
}

void copy_lanes(Lowering& to, Lanes target, Lanes source, Value count) {
  const Value from = first(to, source, count);
  const Value onto = first(to, target, count);
  if (to.chip().family() != chip::Family::A2A3) return to.emit(Opcode::TMov, {from, onto});
  // There the PTO library copies whole blocks, but adds 0 to exactly the count.
  const mlir::Type bits = to.ops().getIntegerType(source.element().getIntOrFloatBitWidth());
  to.emit(Opcode::TAddS, Values{named_like(to.bitcast(from, bits), source), to.number(bits, 0),
                                named_like(to.bitcast(onto, bits), target)});
}

void if_any(Lowering& to, Value count, Lowering::Body body) {
  scf::IfOp guard = last_guard(to, count);
  if (!guard) return to.branch(to.less(to.index(0), count), body);
  const mlir::OpBuilder::InsertionGuard place(to.ops());
  guard->moveBefore(to.ops().getBlock(), to.ops().getInsertionPoint());
  to.ops().setInsertionPoint(guard.thenYield());
  body();
}

void refuse_local(mlir::Operation* op, const std::string& reason) {
  throw CompileError(cat(local::name_of(op), ": ", reason), ir::to_location(op->getLoc()));
}

void require_instruction(const Lowering& to, mlir::Operation* op, Opcode opcode, ElementType type) {
  const chip::TypeSet types = exact_types(opcode, to.chip().family());
  if (types.contains(type)) return;
  if (types.empty()) refuse_local(op, cat(to.chip().name, " has no such instruction"));
  // Unsigned lanes go as signed ones, but the author has not written that.
  const auto buffers = llvm::make_filter_range(op->getOperands(), local::is_buffer);
  const auto is_held_so = [&](Value each) {
    return lane_element(local::element_type_of(each)) == type;
  };
  if (const auto held = llvm::find_if(buffers, is_held_so); held != buffers.end()) {
    type = local::element_type_of(*held);
  }
  refuse_local(op, cat(to.chip().name, " has no instruction for ", to_string(type), ", only for ",
                       types.text(), "; cast the buffer first"));
}

}  // namespace tw::ascend

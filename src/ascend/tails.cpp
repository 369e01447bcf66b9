#include "ascend/tails.h"

#include <mlir/IR/Matchers.h>

#include "ascend/lowering.h"
#include "ascend/strips.h"

namespace tw::ascend {
namespace {

using namespace tile;
using mlir::Operation;

/// How many definitions the searches below look through.
constexpr int max_depth = 8;
/// More edges than this would cost more than they save.
constexpr size_t max_edges = 4;

void join(Reach& reach, const Reach& other) {
  if (!reach) return;
  for (const Edge& edge : other.value_or(*reach)) {
    if (!llvm::is_contained(*reach, edge)) reach->push_back(edge);
  }
  if (!other || reach->size() > max_edges) reach.reset();
}

Reach up_to(Operation* access, bool counts_rows) {
  return Reach::value_type{{access, counts_rows}};
}

//===--- What a tile holds beyond the last column of its tensor ---===//

enum class Filler : uint8_t { Other, Zero, One, Lowest, Highest };

/// Each row holds `filler` beyond `start`, unless the whole row is NaN.
struct Padding {
  Filler filler = Filler::Other;
  Reach start;
};

Filler filler_of(Value scalar) {
  mlir::Attribute value;
  if (!mlir::matchPattern(scalar, mlir::m_Constant(&value))) return Filler::Other;
  if (const auto real = llvm::dyn_cast<mlir::FloatAttr>(value)) {
    const llvm::APFloat number = real.getValue();
    if (number.isInfinity()) return number.isNegative() ? Filler::Lowest : Filler::Highest;
    if (number.isPosZero()) return Filler::Zero;
    return number.isExactlyValue(1) ? Filler::One : Filler::Other;
  }
  const llvm::APInt number = llvm::cast<mlir::IntegerAttr>(value).getValue();
  if (number.isZero()) return Filler::Zero;
  if (number.isOne()) return Filler::One;
  if (!is_signed(tile::element_type_of(scalar))) return Filler::Other;
  if (number.isMinSignedValue()) return Filler::Lowest;
  return number.isMaxSignedValue() ? Filler::Highest : Filler::Other;
}

bool is_positive_number(Value tile) {
  auto splat = tile.getDefiningOp<SplatOp>();
  llvm::APFloat number(0.0);
  return splat && mlir::matchPattern(splat.getSource(), mlir::m_ConstantFloat(&number)) &&
         number.isFiniteNonZero() && !number.isNegative();
}

/// Whether `bound` is at least the maximum of each row of `tile`, and NaN where that is.
bool bounds_rows(Value bound, Value tile, int depth) {
  Operation* op = bound.getDefiningOp();
  if (auto reduce = llvm::dyn_cast_if_present<ReduceOp>(op)) {
    return reduce.getSource() == tile && reduce.getKind() == Combiner::Max &&
           reduce.getAxis() + 1 == shape_of(tile).size();
  }
  return depth < max_depth && llvm::isa_and_present<BroadcastOp, MaxOp>(op) &&
         llvm::any_of(op->getOperands(), [&](Value v) { return bounds_rows(v, tile, depth + 1); });
}

Padding find_padding(Value tile, int depth = 0) {
  Operation* op = tile.getDefiningOp();
  if (llvm::isa_and_present<LoadOp, PrefetchOp>(op)) {
    return {filler_of(op->getOperands().back()), up_to(op, /*counts_rows=*/false)};
  }
  if (depth == max_depth || !is_float(tile::element_type_of(tile)) ||
      !llvm::isa_and_present<CastOp, ExpOp, AbsOp, AddOp, SubOp, MulOp, DivOp>(op) ||
      !is_float(tile::element_type_of(op->getOperand(0)))) {
    return {};
  }
  const Value a = op->getOperand(0);
  const Value b = op->getOperands().back();
  Padding padding = find_padding(a, depth + 1);
  const Filler filler = padding.filler;
  if (llvm::isa<CastOp>(op)) return padding;
  if (llvm::isa<ExpOp>(op))
    return filler == Filler::Lowest ? Padding{Filler::Zero, padding.start} : Padding();
  if (llvm::isa<MulOp, DivOp>(op) && is_positive_number(b) && filler != Filler::One) return padding;
  // Softmax: -inf stays -inf, unless the bound is NaN or -inf, and then every lane becomes NaN.
  if (llvm::isa<SubOp>(op) && filler == Filler::Lowest && bounds_rows(b, a, 0)) return padding;
  if (filler != Filler::Zero || llvm::isa<DivOp>(op)) return {};
  const Padding other = a == b ? padding : find_padding(b, depth + 1);
  join(padding.start, other.start);
  return other.filler == Filler::Zero ? padding : Padding();
}

/// The columns that a reduction along rows has to read.
Reach find_reach(Value source, Combiner kind) {
  constexpr Filler identities[] = {Filler::Zero, Filler::One, Filler::Lowest, Filler::Highest};
  const Padding padding = find_padding(source);
  return padding.filler == identities[static_cast<size_t>(kind)] ? padding.start : Reach();
}

//===--- Where an edge is known ---===//

/// Sees to it that a scalar stands before `op`, if it depends on nothing in between but scalars.
bool hoist(Value scalar, Operation* op, int depth = 0) {
  Operation* maker = scalar.getDefiningOp();
  if (maker == nullptr || maker->getBlock() != op->getBlock() || maker->isBeforeInBlock(op)) {
    return true;
  }
  const bool is_movable =
      is_lanewise(maker) || llvm::isa<ConstantOp, DimOp, ClipOp, BlockIdxOp, BlockNumOp>(maker);
  if (depth == max_depth || !is_movable ||
      !llvm::all_of(maker->getOperands(), [&](Value v) { return hoist(v, op, depth + 1); })) {
    return false;
  }
  maker->moveBefore(op);
  return true;
}

void keep_if_known(Reach& reach, Operation* op) {
  const auto is_known = [&](const Edge& edge) {
    // The tensor, and the offsets.
    return llvm::all_of(edge.access->getOperands().drop_back(),
                        [&](Value operand) { return hoist(operand, op); });
  };
  if (reach && !llvm::all_of(*reach, is_known)) reach.reset();
}

bool is_column(Value tile) { return shape_of(tile).back() == 1; }

}  // namespace

mlir::ValueRange offsets_of(Operation* access) {
  return access->getOperands().drop_front().drop_back();
}

Value tile_of(Operation* access) {
  return writes_tensor(access) ? access->getOperands().back() : access->getResult(0);
}

Repeats find_repeats(BroadcastOp op) {
  const int64_t lanes = op.getSource().getType().getNumElements();
  const int64_t last = shape_of(op.getSource()).back();
  if (lanes == op.getType().getNumElements()) return Repeats::None;
  if (last == 1 && lanes == layout_of(op.getType().getShape()).rows) return Repeats::RowValues;
  if (lanes == 1) return Repeats::Scalar;
  return lanes == last ? Repeats::ColValues : Repeats::None;
}

void Tails::visit(mlir::Block& block) {
  // Backwards, so that all the users of a tile have been seen before its maker.
  for (Operation* op = &block.back(); op != nullptr; op = op->getPrevNode()) {
    for (mlir::Region& region : op->getRegions()) {
      if (!region.empty()) visit(region.front());
    }
    Need need;
    if (op->getNumResults() == 1 && !goes_in_strips(op)) need = this->need(op->getResult(0));
    keep_if_known(need.rows, op);
    keep_if_known(need.cols, op);
    for (const Value result : op->getResults()) needs_.erase(result);
    const bool can_stop_early =
        is_lanewise(op) || llvm::isa<LoadOp, PrefetchOp, SplatOp>(op) ||
        (llvm::isa<BroadcastOp>(op) && find_repeats(llvm::cast<BroadcastOp>(op)) != Repeats::None);
    if (can_stop_early && is_tile(op->getResult(0))) needs_[op->getResult(0)] = need;
    pass_on(op, need);
  }
}

void Tails::pass_on(Operation* op, const Need& need) {
  Need each;
  if (is_lanewise(op)) {
    each = need;
  } else if (llvm::isa<StoreOp, AtomicOp>(op)) {
    each = {up_to(op, /*counts_rows=*/true), up_to(op, /*counts_rows=*/false)};
  } else if (auto broadcast = llvm::dyn_cast<BroadcastOp>(op); broadcast && !is_column(broadcast)) {
    if (find_repeats(broadcast) == Repeats::RowValues) each.rows = need.rows;
    if (find_repeats(broadcast) == Repeats::ColValues) each.cols = need.cols;
  } else if (llvm::isa<ReduceOp, ArgReduceOp>(op)) {
    const Value source = op->getOperand(0);
    const size_t axis = op->getAttrOfType<mlir::IntegerAttr>("axis").getInt();
    // The scalar unit, which reduces 64-bit lanes, takes the whole tile.
    if (axis + 1 == shape_of(source).size() && size_of(tile::element_type_of(source)) < 8) {
      each = {need.rows, find_reach(source, op->getAttrOfType<CombinerAttr>("kind").getValue())};
    }
  } else if (auto reshape = llvm::dyn_cast<ReshapeOp>(op)) {
    // A column that is stored as a row.
    if (is_column(reshape.getSource()) && matrix_of(shape_of(reshape)).rows == 1) {
      each.rows = need.cols;
    }
  }
  for (const Value operand : op->getOperands()) {
    if (is_tile(operand)) demand(op, operand, each);
  }
}

void Tails::demand(Operation* user, Value tile, Need need) {
  const Extents extents = matrix_of(shape_of(tile));
  const bool is_outside = tile.getParentBlock() != user->getBlock() || !tile.getDefiningOp();
  if (is_outside || extents.rows == 1) need.rows.reset();
  if (is_outside || extents.cols == 1) need.cols.reset();
  Need& sum = needs_.try_emplace(tile, need).first->second;
  join(sum.rows, need.rows);
  join(sum.cols, need.cols);
}

}  // namespace tw::ascend

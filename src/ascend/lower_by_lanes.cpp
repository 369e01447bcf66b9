// Lowers the lanewise operations that have no instruction, to a loop on the scalar unit. That is
// slow, but exact. Neighbouring ones share a loop, so that a 64-bit value in between needs no tile.
//
//   before: %wide = tile.cast %x : i32 -> i64;  %y = tile.mul %wide, splat(%k)
//   after:  for i, j { tsetval y[i, j], extsi(tgetval x[i, j]) * k }

#include <llvm/ADT/SetVector.h>

#include "ascend/lowering.h"
#include "ascend/strips.h"

namespace tw::ascend {
namespace {

using mlir::Operation;

bool has_64_bits(Operation* op) {
  return size_of(tile::element_type_of(op->getResult(0))) == 8 ||
         size_of(tile::element_type_of(op->getOperands().back())) == 8;
}

/// Whether every user of the operation's result can compute it in its own loop.
bool can_be_inlined(const Lowering& to, Operation* op, bool goes_by_lanes) {
  return llvm::all_of(op->getUsers(), [&](Operation* user) {
    return user->getBlock() == op->getBlock() && tile::is_lanewise(user) && !goes_in_strips(user) &&
           (!has_instruction(to, user) || (goes_by_lanes && has_64_bits(user)));
  });
}

/// The operation, and the inlined ones that it depends on, in order.
llvm::SmallVector<Operation*> find_steps(Lowering& to, Operation* last) {
  llvm::SetVector<Operation*> found;
  found.insert(last);
  for (size_t next = 0; next < found.size(); ++next) {
    for (const Value operand : found[next]->getOperands()) {
      if (to.inlined().contains(operand)) found.insert(operand.getDefiningOp());
    }
  }
  llvm::SmallVector<Operation*> steps(found.begin(), found.end());
  llvm::sort(steps, [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); });
  return steps;
}

}  // namespace

bool lower_by_lanes(Lowering& to, Operation* op) {
  const Value result = op->getResult(0);
  const bool goes_by_lanes =
      !has_instruction(to, op) ||
      llvm::any_of(op->getOperands(), [&](Value v) { return to.inlined().contains(v); });
  if ((goes_by_lanes || has_64_bits(op)) && can_be_inlined(to, op, goes_by_lanes)) {
    to.inlined().insert(result);
    return true;
  }
  if (!goes_by_lanes) return false;

  const Value buffer = to.define(result);
  Corner valid = to.valid_of(buffer);
  if (tile::shape_of(result).back() == 1) valid.cols = to.needed_of_column(result);
  const Values extents = {valid.rows, valid.cols};
  to.for_each_position(extents, [&](llvm::ArrayRef<Value> at) {
    llvm::DenseMap<Value, Value> scalars;
    const auto scalar_of = [&](Value tile) {
      if (auto splat = tile.getDefiningOp<tile::SplatOp>()) return to[splat.getSource()];
      Value& scalar = scalars[tile];
      if (!scalar) {
        scalar = to.lane_to_scalar(to.get_lane(to[tile], extents, at), tile::element_type_of(tile));
      }
      return scalar;
    };
    for (Operation* step : find_steps(to, op)) {
      const Value scalar =
          compute_scalar(to, step, llvm::map_to_vector(step->getOperands(), scalar_of));
      scalars[step->getResult(0)] = scalar;
    }
    to.set_lane(buffer, extents, at,
                to.scalar_to_lane(scalars[result], tile::element_type_of(result)));
  });
  return true;
}

}  // namespace tw::ascend

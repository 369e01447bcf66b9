#include "ascend/cube/access.h"

#include <mlir/IR/Matchers.h>

namespace tw::ascend::cube {
namespace {

using namespace tile;
using mlir::Operation;
using mlir::scf::ForOp;

/// How many definitions `is_multiple` looks through. Like `is_never_negative` it ignores overflow,
/// for which the cube core tests when it runs.
constexpr int max_depth = 10;

bool is_multiple(Value value, int64_t factor, int depth) {
  if (const std::optional<int64_t> number = constant_integer(value)) return *number % factor == 0;
  if (depth == max_depth) return false;
  const auto holds = [&](Value operand) { return is_multiple(operand, factor, depth + 1); };
  if (ForOp loop = mlir::scf::getForInductionVarOwner(value))
    return holds(loop.getLowerBound()) && holds(loop.getStep());
  Operation* op = value.getDefiningOp();
  // As in `rows / sub_block_num() * sub_block_idx()`.
  if (llvm::isa_and_present<DivOp>(op)) {
    const std::optional<int64_t> dividend = constant_integer(op->getOperand(0));
    const std::optional<int64_t> divisor = constant_integer(op->getOperand(1));
    return dividend && divisor > 0 && (*dividend / *divisor) % factor == 0;
  }
  if (llvm::isa_and_present<MulOp>(op)) return llvm::any_of(op->getOperands(), holds);
  return llvm::isa_and_present<AddOp, SubOp, NegOp, MinOp, MaxOp>(op) &&
         llvm::all_of(op->getOperands(), holds);
}

/// A transfer moves dense rows, with a gap between them that cannot be negative.
bool has_dense_rows(const Access& access) {
  // A view lies in a parameter of rank 1, and its rows are dense if that is.
  const auto root = llvm::cast<TensorType>(root_of(access.tensor).getType());
  const Shape strides = root.getStrides();
  const Shape sizes = root.getShape();
  if (strides.back() != pto::dynamic && strides.back() != 1) return false;
  if (root.getRank() == 1 || strides[*access.row_axis] == pto::dynamic) return true;
  return strides[*access.row_axis] >= std::max<int64_t>(sizes.back(), 1);
}

}  // namespace

bool Access::may_straddle_start(size_t axis) const {
  return shape[axis] != 1 && !is_never_negative(starts[axis]) &&
         !is_multiple(starts[axis], shape[axis], 0);
}

bool Access::starts_at_multiple(size_t axis) const {
  return is_multiple(starts[axis], shape[axis], 0);
}

bool Access::pads_with_zeros() const {
  return writes_tensor(op) || is_zero(op->getOperands().back());
}

bool Access::is_always_direct() const {
  return pads_with_zeros() && llvm::none_of(llvm::seq(shape.size()),
                                            [&](size_t axis) { return may_straddle_start(axis); });
}

std::optional<Access> access_of(Operation* op) {
  if (!llvm::isa_and_present<LoadOp, PrefetchOp, StoreOp, AtomicOp>(op)) return std::nullopt;
  Access access{.op = op,
                .tensor = op->getOperand(0),
                .starts = Values(op->getOperands().drop_front().drop_back()),
                .shape = shape_of(writes_tensor(op) ? op->getOperands().back() : op->getResult(0))};
  for (size_t axis = 0; axis + 1 < access.shape.size(); ++axis) {
    const bool is_found = access.row_axis && access.shape[*access.row_axis] != 1;
    if (is_found && access.shape[axis] != 1) return std::nullopt;
    if (!is_found) access.row_axis = axis;
  }
  return has_dense_rows(access) ? std::optional(access) : std::nullopt;
}

Factor factor_of(Value operand) {
  Factor factor{operand};
  while (llvm::isa_and_present<TransposeOp, ReshapeOp>(factor.source.getDefiningOp())) {
    const Value source = factor.source.getDefiningOp()->getOperand(0);
    const Extents from = matrix_of(shape_of(source));
    const Extents to = matrix_of(shape_of(factor.source));
    bool flips = from != to;
    if (auto transpose = factor.source.getDefiningOp<TransposeOp>()) {
      if (transpose.getOrder().size() != 2) break;
      flips = transpose.getOrder().front() == 1;
    } else if (flips && (std::min(from.rows, from.cols) != 1 || from.rows != to.cols)) {
      break;
    }
    factor = {source, factor.is_transposed != flips};
  }
  return factor;
}

bool is_zero(Value value) {
  while (llvm::isa_and_present<SplatOp, BroadcastOp, ReshapeOp>(value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  return constant_integer(value) == 0 || mlir::matchPattern(value, mlir::m_PosZeroFloat());
}

bool may_change_between(Operation* first, Operation* end, Value tensor, bool may_alias) {
  bool changes = false;
  for (Operation* each = first; each != end; each = each->getNextNode()) {
    each->walk([&](Operation* op) {
      changes |= llvm::isa<BarrierOp>(op) ||
                 (writes_tensor(op) && overlap(op->getOperand(0), tensor, may_alias));
    });
  }
  return changes;
}

bool may_change(Value tensor, bool may_alias) {
  return llvm::any_of(root_of(tensor).getOwner()->getArguments(), [&](Value parameter) {
    return llvm::isa<TensorType>(parameter.getType()) && overlap(parameter, tensor, may_alias) &&
           is_written(parameter);
  });
}

llvm::SmallVector<unsigned> find_changing(mlir::func::FuncOp kernel, bool may_alias) {
  return llvm::filter_to_vector(llvm::seq(kernel.getNumArguments()), [&](unsigned index) {
    const Value parameter = kernel.getArgument(index);
    return llvm::isa<TensorType>(parameter.getType()) && may_change(parameter, may_alias);
  });
}

Value TileOps::number(mlir::Type type, int64_t value) {
  if (type.isFloat()) return make<ConstantOp>(ops.getFloatAttr(type, static_cast<double>(value)));
  const llvm::APInt bits = llvm::APInt(64, value, true).trunc(type.getIntOrFloatBitWidth());
  return make<ConstantOp>(ops.getIntegerAttr(type, bits));
}

Value TileOps::full(mlir::Type tile_type, int64_t value) {
  return make<SplatOp>(tile_type, number(element_of(tile_type), value));
}

Value TileOps::reshape(Value tile, Shape shape) {
  if (shape_of(tile) == shape) return tile;
  return make<ReshapeOp>(TileType::get(shape, element_of(tile.getType())), tile);
}

}  // namespace tw::ascend::cube

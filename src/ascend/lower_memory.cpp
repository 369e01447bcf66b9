// Lowers reads and writes of tensors: whole tiles by transfers (transfer.h), and gathers and
// scatters a row at a time if their last index counts along the rows, else an element at a time.
//
// The scalar unit's cache is coherent neither with transfers nor with other cores. So single
// elements use it only for tensors that the kernel never writes, and are transfers otherwise.

#include <mlir/Dialect/Utils/IndexingUtils.h>

#include "ascend/tile_names.h"
#include "ascend/transfer.h"
#include "ascend/window.h"
#include "ir/pto/atomic_extreme.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using Position = llvm::ArrayRef<Value>;

/// A mask is a byte in memory.
ElementType stored_element(const Tensor& tensor) {
  return tensor.element == ElementType::Mask ? ElementType::I8 : tensor.element;
}

Value scalar_to_stored(Lowering& to, const Tensor& tensor, Value scalar) {
  if (tensor.element != ElementType::Mask) return to.scalar_to_lane(scalar, tensor.element);
  return to.resize(scalar, to.ops().getI8Type(), /*is_unsigned=*/true);
}

Value stored_to_scalar(Lowering& to, const Tensor& tensor, Value stored) {
  if (tensor.element != ElementType::Mask) return to.lane_to_scalar(stored, tensor.element);
  return to.compute<mlir::arith::CmpIOp>(mlir::arith::CmpIPredicate::ne, stored,
                                         to.number(stored.getType(), 0));
}

template <class Op>
void lower_read(Lowering& to, Op op) {
  const Tensor& tensor = to.tensor(op.getTensor());
  const Value pad = scalar_to_stored(to, tensor, to[op.getPad()]);
  const Value lanes = read_tile(to, {tensor, to[op.getIndices()], op.getType().getShape()}, pad,
                                to.needed(op), name_or(op, "").str());
  const bool is_mask = tensor.element == ElementType::Mask;
  to.bind(op, is_mask ? convert(to, lanes, ElementType::I8, ElementType::F16) : lanes);
}

Value read_element(Lowering& to, const Tensor& tensor, Position position, Value pad) {
  const llvm::SmallVector<int64_t> ones(position.size(), 1);
  if (tensor.is_written) {
    const Value lane = read_tile(to, {tensor, position, ones}, scalar_to_stored(to, tensor, pad),
                                 {to.index(1), to.index(1)});
    return stored_to_scalar(to, tensor, to.first_lane(lane));
  }
  const Window window(to, tensor, position, ones);
  const auto load = [&] {
    const Value offset = window.place_in_tensor(Values(position.size(), to.index(0)));
    Value stored = to.create<pto::LoadScalarOp>(pto::element_of(tensor.pointer.getType()),
                                                tensor.pointer, offset);
    if (is_unsigned(tensor.element)) {
      // ptoas's way between unsigned and signless scalars.
      stored = to.create<mlir::UnrealizedConversionCastOp>(to.lane_type(tensor.element), stored)
                   .getResult(0);
    }
    return stored_to_scalar(to, tensor, stored);
  };
  return to.value_if(window.has_any(), load, pad);
}

void write_element(Lowering& to, const Tensor& tensor, Position position, Value scalar) {
  const Value lane = scalar_to_stored(to, tensor, scalar);
  const Value matrix = to.allocate(lane.getType(), {1, 1}, "element");
  to.set_lane(matrix, to.index(1), to.index(0), lane);
  write_tile(to, {tensor, position, llvm::SmallVector<int64_t>(position.size(), 1)}, matrix);
}

/// An iota whose type holds all its lanes, or null.
tile::IotaOp as_iota(Value indices) {
  return size_of(tile::element_type_of(indices)) >= 4 ? indices.getDefiningOp<tile::IotaOp>()
                                                      : nullptr;
}

bool is_same_along_rows(Value indices) {
  if (auto broadcast = indices.getDefiningOp<tile::BroadcastOp>()) {
    return tile::shape_of(broadcast.getSource()).back() == 1 ||
           is_same_along_rows(broadcast.getSource());
  }
  return indices.getDefiningOp<tile::SplatOp>() != nullptr;
}

/// Whether each lane is one more than that on its left, or has wrapped to a negative index.
bool counts_along_rows(Value indices) {
  if (tile::IotaOp iota = as_iota(indices)) {
    const Shape shape = tile::shape_of(indices);
    return iota.getAxis() + 1 == shape.size() && shape.back() > 1;
  }
  if (auto broadcast = indices.getDefiningOp<tile::BroadcastOp>()) {
    return counts_along_rows(broadcast.getSource());
  }
  auto sum = indices.getDefiningOp<tile::AddOp>();
  return sum && is_signed(tile::element_type_of(indices)) &&
         ((is_same_along_rows(sum.getLhs()) && counts_along_rows(sum.getRhs())) ||
          (is_same_along_rows(sum.getRhs()) && counts_along_rows(sum.getLhs())));
}

/// One lane of an index tile, from the smallest tile that holds it. The larger ones may then die.
Value read_index(Lowering& to, Value indices, Position lane, bool starts_row) {
  if (tile::IotaOp iota = as_iota(indices)) return lane[iota.getAxis()];
  if (auto broadcast = indices.getDefiningOp<tile::BroadcastOp>()) {
    Values origin(lane);
    for (const auto [at, extent] : llvm::zip_equal(origin, tile::shape_of(broadcast.getSource()))) {
      if (extent == 1) at = to.index(0);
    }
    return read_index(to, broadcast.getSource(), origin, starts_row);
  }
  if (auto sum = indices.getDefiningOp<tile::AddOp>();
      sum && starts_row && counts_along_rows(sum)) {
    const Value left = read_index(to, sum.getLhs(), lane, starts_row);
    const Value exact = to.add(left, read_index(to, sum.getRhs(), lane, starts_row));
    const mlir::Type type = to.scalar_type(tile::element_type_of(indices));
    return to.resize(to.resize(exact, type), exact.getType());
  }
  auto splat = indices.getDefiningOp<tile::SplatOp>();
  const Value index = splat ? to[splat.getSource()]
                            : to.get_lane(to[indices], to.indices(tile::shape_of(indices)), lane);
  return to.resize(index, to.ops().getIndexType(), is_unsigned(tile::element_type_of(indices)));
}

/// The position in the tensor that one lane of the index tiles names.
Values read_indices(Lowering& to, mlir::ValueRange tiles, Position lane, bool starts_row = false) {
  return llvm::map_to_vector<5>(
      tiles, [&](Value indices) { return read_index(to, indices, lane, starts_row); });
}

/// Whether each row of a gather or a scatter is one of the tensor, or part of one.
bool moves_rows(const Tensor& tensor, mlir::ValueRange indices) {
  return tensor.element != ElementType::Mask && counts_along_rows(indices.back()) &&
         llvm::all_of(indices.drop_back(), is_same_along_rows);
}

/// Sync tells only fixed rows of a buffer apart, and makes any other load wait for the one before.
/// So up to this many are loaded without a loop.
constexpr int64_t max_unrolled_rows = 64;

/// Visits each row of the buffer, in order, with its place in the tensor.
void for_each_row(Lowering& to, Tensor tensor, mlir::ValueRange indices, Value buffer, bool unrolls,
                  llvm::function_ref<void(const Spot&, Value)> visit) {
  const Shape shape = tile::shape_of(indices.back());
  llvm::SmallVector<int64_t> line(indices.size(), 1);
  line.back() = shape.back();
  if (tile::element_type_of(indices.back()) == ElementType::I32) {
    tensor.sizes.back() = to.min(tensor.sizes.back(), to.index(int64_t{1} << 31));
  }
  const Values extents = to.indices(shape.drop_back());
  const auto visit_row = [&](Position row) {
    Values lane(row);
    lane.push_back(to.index(0));
    const Values starts = read_indices(to, indices, lane, /*starts_row=*/true);
    visit({tensor, starts, line},
          to.subview(buffer, to.linearize(row, extents), to.index(0), {1, shape.back()}));
  };
  if (!unrolls) return to.for_each_position(extents, visit_row);
  const llvm::SmallVector<int64_t> strides = mlir::computeStrides(shape.drop_back());
  for (int64_t row = 0; row < matrix_of(shape).rows; ++row) {
    visit_row(to.indices(mlir::delinearize(row, strides)));
  }
}

/// Division cannot overflow, as the product of the sizes could.
Value holds_view(Lowering& to, Value length, Value offset, Position sizes) {
  const Value zero = to.index(0);
  const auto is_within = [&](Value number, Value limit) {
    const Value is_natural = to.at_most(zero, number);
    return to.both(is_natural, to.at_most(number, limit));
  };
  Value holds = is_within(offset, length);
  for (const Value size : sizes) {
    holds = to.both(holds, is_within(size, to.index(tile::max_tensor_extent)));
  }
  Value room = to.sub(length, offset);
  Value is_empty = to.truth(false);
  for (const Value size : sizes.drop_front()) {
    room = to.compute<mlir::arith::DivSIOp>(room, to.max(size, to.index(1)));
    is_empty = to.either(is_empty, to.equal(size, zero));
  }
  return to.both(holds, to.either(is_empty, to.at_most(sizes.front(), room)));
}

}  // namespace

void lower(Lowering& to, tile::ViewOp op) {
  Tensor tensor = to.tensor(op.getSource());
  const Value length = tensor.sizes.front();
  const Value offset = to[op.getOffset()];
  tensor.sizes = to[op.getSizes()];
  Values numbers = tensor.sizes;
  numbers.append({offset, length});
  trap_if(to, to.negation(holds_view(to, length, offset, tensor.sizes)), op.getFailureFormat(),
          numbers);

  for (Value& size : tensor.sizes) {
    to.bounds().narrow(size, 0, tile::max_tensor_extent);
    // This is the size itself, unless the check always fails.
    size = to.max(size, to.index(0));
  }
  tensor.strides.resize(tensor.sizes.size(), tensor.strides.front());
  for (size_t axis = tensor.sizes.size() - 1; axis > 0; --axis) {
    tensor.strides[axis - 1] = to.mul(tensor.strides[axis], tensor.sizes[axis]);
  }
  if (known(offset) != 0) {
    tensor.pointer = to.create<pto::AddPtrOp>(tensor.pointer.getType(), tensor.pointer,
                                              to.mul(offset, tensor.strides.back()));
  }
  tensor.view = Lowering::named(make_view(to, tensor.pointer, tensor.sizes, tensor.strides),
                                tensor.name + "_view");
  to.tensor(op) = std::move(tensor);
}

/// Its windows are smaller, and are still cut from the source's view.
void lower(Lowering& to, tile::ClipOp op) {
  Tensor tensor = to.tensor(op.getSource());
  for (const auto [size, end] : llvm::zip_equal(tensor.sizes, op.getEnds())) {
    size = to.min(size, to.max(to[end], to.index(0)));
  }
  to.tensor(op) = std::move(tensor);
}

void lower(Lowering& to, tile::LoadOp op) { lower_read(to, op); }
void lower(Lowering& to, tile::PrefetchOp op) { lower_read(to, op); }

void lower(Lowering& to, tile::StoreOp op) {
  const Tensor& tensor = to.tensor(op.getTensor());
  write_tile(to, {tensor, to[op.getIndices()], tile::shape_of(op.getValue())},
             convert(to, to[op.getValue()], tensor.element, stored_element(tensor)));
}

void lower(Lowering& to, tile::AtomicOp op) {
  Tensor tensor = to.tensor(op.getTensor());
  const bool adds = op.getKind() == tile::Combiner::Add;
  if (!chip::atomic_add_types().contains(adds ? lane_element(tensor.element) : tensor.element)) {
    Lowering::refuse(op, cat(to.chip().name, " has none for ", to_string(tensor.element),
                             "; use a float, or a signed integer of up to 32 bits. Or give each "
                             "block a place of its own, and combine them after a barrier"));
  }
  const auto extreme =
      op.getKind() == tile::Combiner::Max ? pto::ScatterAtomic::Max : pto::ScatterAtomic::Min;
  if (is_unsigned(tensor.element)) {
    // Only signed lanes are added, and they wrap alike.
    const auto type = pto::PtrType::get(to.ops().getContext(), to.lane_type(tensor.element));
    tensor.pointer = to.create<pto::CastPtrOp>(type, tensor.pointer);
    tensor.view = make_view(to, tensor.pointer, tensor.sizes, tensor.strides);
  }
  write_tile(to, {tensor, to[op.getIndices()], tile::shape_of(op.getValue())}, to[op.getValue()],
             adds ? to.setting<pto::AtomicAttr>("atomicType", pto::Atomic::Add)
                  : to.setting<pto::ScatterAtomicAttr>(pto::atomic_extreme_attribute, extreme));
}

void lower(Lowering& to, tile::LoadScalarOp op) {
  to.bind(op, read_element(to, to.tensor(op.getTensor()), to[op.getIndices()], to[op.getPad()]));
}

void lower(Lowering& to, tile::StoreScalarOp op) {
  write_element(to, to.tensor(op.getTensor()), to[op.getIndices()], to[op.getValue()]);
}

void lower(Lowering& to, tile::GatherOp op) {
  const Tensor& tensor = to.tensor(op.getTensor());
  if (moves_rows(tensor, op.getIndices())) {
    const Value pad = scalar_to_stored(to, tensor, to[op.getPad()]);
    const Value buffer = to.define(op);
    to.fill(buffer, pad);
    for_each_row(to, tensor, op.getIndices(), buffer,
                 matrix_of(op.getType().getShape()).rows <= max_unrolled_rows,
                 [&](const Spot& spot, Value row) { start_row(to, spot, row); });
    for_each_row(to, tensor, op.getIndices(), buffer, /*unrolls=*/false,
                 [&](const Spot& spot, Value row) { finish_row(to, spot, pad, row); });
    return;
  }
  to.set_each_lane(to.define(op), op.getType().getShape(), [&](Position lane) {
    const Values position = read_indices(to, op.getIndices(), lane);
    return to.scalar_to_lane(read_element(to, tensor, position, to[op.getPad()]), tensor.element);
  });
}

void lower(Lowering& to, tile::ScatterOp op) {
  const Tensor& tensor = to.tensor(op.getTensor());
  if (moves_rows(tensor, op.getIndices())) {
    for_each_row(to, tensor, op.getIndices(), to[op.getValue()], /*unrolls=*/false,
                 [&](const Spot& spot, Value row) { write_tile(to, spot, row); });
    return;
  }
  const Values extents = to.indices(tile::shape_of(op.getValue()));
  to.for_each_position(extents, [&](Position lane) {
    const Values position = read_indices(to, op.getIndices(), lane);
    const Value value = to.get_lane(to[op.getValue()], extents, lane);
    write_element(to, tensor, position, to.lane_to_scalar(value, tensor.element));
  });
}

}  // namespace tw::ascend

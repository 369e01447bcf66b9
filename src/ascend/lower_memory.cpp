// Lowers reads and writes of tensors. A transfer moves only the lanes that are inside the tensor:
//
//   before: %x = tile.load %t[%i] pad -inf
//   after:  count = min(size - i, 1024)
//           if (count > 0) { tload t[i : i + count] -> %inside; tfillpad %inside -> %x }
//           else           { texpands -inf -> %x }
//
// and just `tload` where the tile is known to be inside. A valid region is a top left corner, and
// `tfillpad` knows three pad values. Edge tiles that need more are placed lane by lane.
//
// The scalar unit's cache is coherent neither with transfers nor with other cores. So single
// elements use it only for tensors that the kernel never writes, and are transfers otherwise.

#include <mlir/IR/Matchers.h>

#include "ascend/window.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using mlir::Operation;
using Position = llvm::ArrayRef<Value>;

/// The `tfillpad` setting that writes this lane.
pto::Pad find_pad(Value lane) {
  llvm::APFloat real(0.0);
  llvm::APInt bits;
  if (mlir::matchPattern(lane, mlir::m_ConstantFloat(&real))) {
    if (real.isPosZero()) return pto::Pad::Zero;
    if (real.isInfinity()) return real.isNegative() ? pto::Pad::Min : pto::Pad::Max;
  } else if (mlir::matchPattern(lane, mlir::m_ConstantInt(&bits))) {
    if (bits.isZero()) return pto::Pad::Zero;
    if (bits.isMinSignedValue()) return pto::Pad::Min;
    if (bits.isMaxSignedValue()) return pto::Pad::Max;
  }
  return pto::Pad::Null;
}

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

/// A transfer moves dense rows, with a gap between them that cannot be negative.
void check_transfer(Lowering& to, Operation* op, const Tensor& tensor, Shape shape) {
  // The strides of an empty tensor mean nothing.
  if (llvm::any_of(tensor.sizes, [](Value size) { return known(size) == 0; })) return;
  const auto lanes_inside = [&](size_t axis) {
    return std::min(shape[axis], known(tensor.sizes[axis]).value_or(shape[axis]));
  };
  const size_t last = shape.size() - 1;
  const int64_t lane_stride = known(tensor.strides[last]).value_or(1);
  if (lanes_inside(last) > 1 && lane_stride != 1) {
    Lowering::refuse(
        op, cat(to.chip().name, " moves only dense rows, but this ", to_string(tensor.element),
                " tensor has an innermost stride of ", lane_stride, "; make it contiguous first"));
  }
  if (last > 0 && lanes_inside(last - 1) > 1) {
    const int64_t width = known(tensor.sizes[last]) ? lanes_inside(last) : 1;
    if (const int64_t stride = known(tensor.strides[last - 1]).value_or(width); stride < width) {
      Lowering::refuse(op, cat(to.chip().name, " moves only rows that follow each other, but this ",
                               to_string(tensor.element), " tensor has a row stride of ", stride,
                               "; make it contiguous first"));
    }
  }
  if (const int64_t rows = matrix_of(shape).rows; rows > chip::max_transfer_rows) {
    Lowering::refuse(op, cat(to.chip().name, " moves at most ", chip::max_transfer_rows,
                             " rows at once, got ", rows, "; use a tile of fewer rows"));
  }
}

/// Returns the tile's matrix, of the stored type.
Value read_matrix(Lowering& to, const Tensor& tensor, Position starts, Shape shape, Value pad,
                  llvm::StringRef name) {
  const Window window(to, tensor, starts, shape);
  const Value pad_lane = scalar_to_stored(to, tensor, pad);
  const Value matrix = to.allocate(pad_lane.getType(), matrix_of(shape), name);
  const auto load_all = [&] { to.emit(Opcode::TLoad, {window.view_of_all(), matrix}); };
  const auto pad_all = [&] { to.fill(matrix, pad_lane); };
  const auto load_inside = [&] {
    const Value inside = to.allocate_corner(matrix, window.rows(), window.cols(), "inside");
    to.emit(Opcode::TLoad, {window.view_of_inside(), inside});
    return inside;
  };

  pto::TileSpec padded = pto::spec_of(matrix);
  padded.pad = find_pad(pad_lane);
  const auto load_and_pad = [&] {
    to.emit(Opcode::TFillPad, {load_inside(), Lowering::named(to.alias(matrix, padded), "padded")});
  };
  const auto pad_and_place = [&] {
    pad_all();
    to.branch(window.has_any(), [&] {
      const Value inside = load_inside();
      to.for_each_position(window.counts(), [&](Position position) {
        const Value lane = to.get_lane(inside, window.counts(), position);
        to.set_lane(matrix, to.indices(shape), window.place_in_tile(position), lane);
      });
    });
  };

  if (window.is_all_or_nothing()) {
    to.branch(window.has_any(), load_all, pad_all);
  } else if (window.is_corner() && padded.pad != pto::Pad::Null &&
             to.has(Opcode::TFillPad, padded.element)) {
    to.branch(window.has_any(), load_and_pad, pad_all);
  } else {
    to.branch(window.has_all(), load_all, pad_and_place);
  }
  return matrix;
}

void write_matrix(Lowering& to, const Tensor& tensor, Position starts, Shape shape, Value matrix,
                  llvm::ArrayRef<mlir::NamedAttribute> settings = {}) {
  const Window window(to, tensor, starts, shape);
  const auto store = [&](Value tile) {
    to.emit(Opcode::TStore, {tile, window.view_of_inside()}, settings);
  };
  if (window.is_corner()) {
    to.branch(window.has_any(), [&] { store(to.corner(matrix, window.rows(), window.cols())); });
    return;
  }
  const auto store_all = [&] { to.emit(Opcode::TStore, {matrix, window.view_of_all()}, settings); };
  to.branch(window.has_all(), store_all, [&] {
    to.branch(window.has_any(), [&] {
      const Value inside = to.allocate_corner(matrix, window.rows(), window.cols(), "inside");
      to.for_each_position(window.counts(), [&](Position position) {
        const Value lane = to.get_lane(matrix, to.indices(shape), window.place_in_tile(position));
        to.set_lane(inside, window.counts(), position, lane);
      });
      store(inside);
    });
  });
}

template <class Op>
void lower_read(Lowering& to, Op op) {
  const Tensor& tensor = to.tensor(op.getTensor());
  const Shape shape = op.getType().getShape();
  check_transfer(to, op, tensor, shape);
  Value lanes = to.reshape(
      read_matrix(to, tensor, to[op.getIndices()], shape, to[op.getPad()], tensor.name + "_tile"),
      layout_of(shape));
  if (tensor.element == ElementType::Mask) {
    lanes = convert(to, op, lanes, ElementType::I8, ElementType::F16, tile::Rounding::NearestEven);
  }
  to.bind(op, lanes);
}

template <class Op>
void lower_write(Lowering& to, Op op, llvm::ArrayRef<mlir::NamedAttribute> settings) {
  const Tensor& tensor = to.tensor(op.getTensor());
  const Shape shape = tile::shape_of(op.getValue());
  check_transfer(to, op, tensor, shape);
  const Value lanes = convert(to, op, to[op.getValue()], tensor.element, stored_element(tensor),
                              tile::Rounding::NearestEven);
  write_matrix(to, tensor, to[op.getIndices()], shape, to.reshape(lanes, matrix_of(shape)),
               settings);
}

Value read_element(Lowering& to, const Tensor& tensor, Position position, Value pad) {
  const llvm::SmallVector<int64_t> ones(position.size(), 1);
  if (tensor.is_written) {
    const Value matrix = read_matrix(to, tensor, position, ones, pad, "element");
    return stored_to_scalar(to, tensor, to.first_lane(matrix));
  }
  const auto load = [&] {
    Value offset = to.index(0);
    for (const auto [at, stride] : llvm::zip_equal(position, tensor.strides)) {
      offset = to.add(offset, to.mul(at, stride));
    }
    Value stored = to.create<pto::LoadScalarOp>(pto::element_of(tensor.pointer.getType()),
                                                tensor.pointer, offset);
    if (is_unsigned(tensor.element)) {
      // ptoas's way between unsigned and signless scalars.
      stored = to.create<mlir::UnrealizedConversionCastOp>(to.lane_type(tensor.element), stored)
                   .getResult(0);
    }
    return stored_to_scalar(to, tensor, stored);
  };
  return to.value_if(Window(to, tensor, position, ones).has_any(), load, pad);
}

void write_element(Lowering& to, const Tensor& tensor, Position position, Value scalar) {
  const Value lane = scalar_to_stored(to, tensor, scalar);
  const Value matrix = to.allocate(lane.getType(), {1, 1}, "element");
  to.set_lane(matrix, to.index(1), to.index(0), lane);
  write_matrix(to, tensor, position, llvm::SmallVector<int64_t>(position.size(), 1), matrix);
}

/// The position in the tensor that one lane of the index tiles names.
Values read_indices(Lowering& to, mlir::ValueRange tiles, Position lane) {
  Values position;
  for (const Value indices : tiles) {
    const Value index = to.get_lane(to[indices], to.indices(tile::shape_of(indices)), lane);
    position.push_back(
        to.resize(index, to.ops().getIndexType(), is_unsigned(tile::element_type_of(indices))));
  }
  return position;
}

}  // namespace

void lower(Lowering& to, tile::LoadOp op) { lower_read(to, op); }
void lower(Lowering& to, tile::PrefetchOp op) { lower_read(to, op); }
void lower(Lowering& to, tile::StoreOp op) { lower_write(to, op, {}); }

void lower(Lowering& to, tile::AtomicOp op) {
  const ElementType type = tile::element_type_of(op.getValue());
  const bool adds = op.getKind() == tile::Combiner::Add;
  if (!adds || !chip::atomic_add_types().contains(type)) {
    Lowering::refuse(op, cat("PTO has none for ", to_string(type), " on ", to.chip().name,
                             "; it has only add, for ", chip::atomic_add_types().text()));
  }
  lower_write(to, op, to.setting<pto::AtomicAttr>("atomicType", pto::Atomic::Add));
}

void lower(Lowering& to, tile::LoadScalarOp op) {
  to.bind(op, read_element(to, to.tensor(op.getTensor()), to[op.getIndices()], to[op.getPad()]));
}

void lower(Lowering& to, tile::StoreScalarOp op) {
  write_element(to, to.tensor(op.getTensor()), to[op.getIndices()], to[op.getValue()]);
}

void lower(Lowering& to, tile::GatherOp op) {
  const Tensor& tensor = to.tensor(op.getTensor());
  to.set_each_lane(to.define(op), op.getType().getShape(), [&](Position lane) {
    const Values position = read_indices(to, op.getIndices(), lane);
    return to.scalar_to_lane(read_element(to, tensor, position, to[op.getPad()]), tensor.element);
  });
}

void lower(Lowering& to, tile::ScatterOp op) {
  const Tensor& tensor = to.tensor(op.getTensor());
  const Values extents = to.indices(tile::shape_of(op.getValue()));
  to.for_each_position(extents, [&](Position lane) {
    const Values position = read_indices(to, op.getIndices(), lane);
    const Value value = to.get_lane(to[op.getValue()], extents, lane);
    write_element(to, tensor, position, to.lane_to_scalar(value, tensor.element));
  });
}

}  // namespace tw::ascend

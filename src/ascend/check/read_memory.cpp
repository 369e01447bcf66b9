// Pointers, views, tiles and their aliases.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/check/placement.h"
#include "ascend/check/reader.h"
#include "ir/pto/memory_ops.h"
#include "ir/pto/open_ended.h"

namespace tw::ascend::checking {
namespace {

using Op = Expr::Op;

int64_t element_bytes(mlir::Value value) {
  return pto::element_of(value.getType()).getIntOrFloatBitWidth() / 8;
}

void require(Reader& reader, ExprId condition) {
  if (reader.known(condition) != 1) reader.emit(Step::Kind::Require, condition);
}

ExprId is_between(Reader& reader, ExprId value, int64_t last) {
  return reader.both(reader.at_most(0, value), reader.at_most(value, reader.constant(last)));
}

ExprId valid_extent(Reader& reader, mlir::Value given, int64_t fixed, int64_t whole) {
  if (!given) return reader.constant(fixed == pto::dynamic ? whole : fixed);
  require(reader, is_between(reader, reader.scalar(given), whole));
  return reader.scalar(given);
}

/// A buffer that has no address gets one far from all others.
ExprId place(Reader& reader, int64_t owner, std::optional<ExprId> given) {
  if (!given) return reader.constant((owner + 1) << 40);
  const ExprId address = reader.pinned(*given);
  reader.emit(Step::Kind::Allocate, address).owner = owner;
  return address;
}

int64_t slot_pitch(const pto::TileSpec& spec) {
  return static_cast<int64_t>(llvm::alignTo(spec.bytes(), alignment_in(spec.memory)));
}

template <class Alloc>
void allocate(Reader& reader, Alloc op, const pto::TileSpec& spec, int64_t count) {
  const int64_t bytes = (slot_pitch(spec) * (count - 1)) + spec.bytes();
  const int64_t owner = reader.add_buffer(op, spec.memory, bytes);
  // An open-ended tile is apart from all others, and checks for itself that it fits.
  const bool has_address = op.getAddress() && !pto::is_open_ended(op);
  const ExprId address = place(
      reader, owner, has_address ? std::optional(reader.scalar(op.getAddress())) : std::nullopt);
  Tuple tile = whole_tile(reader, spec, address, owner, op.getValidRows(), op.getValidCols());
  tile[HomeBytes] = reader.constant(bytes);
  reader.define(op, tile);
}

void read(Reader& reader, pto::AllocTileOp op) { allocate(reader, op, pto::spec_of(op), 1); }

void read(Reader& reader, pto::AllocMultiTileOp op) {
  allocate(reader, op, op.getType().getSlot().getSpec(), op.getType().getCount());
}

void read(Reader& reader, pto::MultiTileGetOp op) {
  Tuple tile = reader[op.getSource()];
  const ExprId slot = reader.scalar(op.getSlot());
  require(reader, is_between(reader, slot, op.getSource().getType().getCount() - 1));
  tile[Address] =
      reader.pinned(reader.add(tile[Address], reader.scale(slot, slot_pitch(pto::spec_of(op)))));
  reader.define(op, tile);
}

void read(Reader& reader, pto::DeclareTileOp op) {
  const pto::TileSpec spec = pto::spec_of(op);
  const int64_t owner = reader.add_buffer(op, spec.memory, spec.bytes());
  reader.define(op, whole_tile(reader, spec, place(reader, owner, std::nullopt), owner));
}

void read(Reader& reader, pto::TAssignOp op) {
  const Tuple tile = reader.changeable(op.getSource());
  const pto::TileSpec spec = pto::spec_of(op);
  const ExprId address = place(reader, reader.add_buffer(op.getSource(), spec.memory, spec.bytes()),
                               reader.scalar(op.getAddress()));
  reader.assign({tile[Address], tile[Home]}, {address, address});
  reader.share(op.getSource(), op);
}

void read_alias(Reader& reader, mlir::Value source, mlir::Value result) {
  const pto::TileSpec from = pto::spec_of(source);
  const pto::TileSpec to = pto::spec_of(result);
  Tuple tile = reader[source];
  const bool is_same = from.shape == to.shape;
  if (!is_same && to.shape == pto::Extents{from.shape.cols, from.shape.rows}) {
    std::swap(tile[Rows], tile[Cols]);
  } else if (!is_same) {
    tile[Rows] = reader.constant(to.shape.rows);
    tile[Cols] = reader.constant(to.shape.cols);
  }
  if (to.valid.rows != pto::dynamic) tile[Rows] = reader.constant(to.valid.rows);
  if (to.valid.cols != pto::dynamic) tile[Cols] = reader.constant(to.valid.cols);
  if (!is_same || from.order != to.order || from.element_bytes() != to.element_bytes()) {
    tile[StorageRows] = reader.constant(to.shape.rows);
    tile[StorageCols] = reader.constant(to.shape.cols);
  }
  if (to.bytes() > from.bytes()) {
    tile[HomeBytes] = reader.add(tile[HomeBytes], reader.constant(to.bytes() - from.bytes()));
  }
  reader.define(result, tile);
}

void read(Reader& reader, pto::TReshapeOp op) { read_alias(reader, op.getSource(), op); }
void read(Reader& reader, pto::BitcastOp op) { read_alias(reader, op.getSource(), op); }

void read(Reader& reader, pto::SubviewOp op) {
  const pto::TileSpec from = pto::spec_of(op.getSource());
  const pto::TileSpec to = pto::spec_of(op);
  Tuple tile = reader[op.getSource()];
  const ExprId row = reader.scalar(op.getRow());
  const ExprId col = reader.scalar(op.getCol());
  ExprId last_col = reader.constant(from.shape.cols - to.shape.cols);
  if (pto::is_open_ended(op.getSource())) {
    const ExprId count =
        op.getValidCols()
            ? reader.scalar(op.getValidCols())
            : reader.constant(to.valid.cols == pto::dynamic ? to.shape.cols : to.valid.cols);
    last_col = reader.compute(Op::Sub, tile[Cols], count);
  }
  require(reader, reader.both(is_between(reader, row, from.shape.rows - to.shape.rows),
                              reader.both(reader.at_most(0, col), reader.at_most(col, last_col))));
  // It starts at a box, so the boxes before it are whole.
  const pto::Extents box = from.box();
  const ExprId lanes =
      from.order == pto::BlockOrder::RowMajor
          ? reader.add(reader.compute(Op::Mul, row, tile[StorageCols]), reader.scale(col, box.rows))
          : reader.add(reader.compute(Op::Mul, col, tile[StorageRows]),
                       reader.scale(row, box.cols));
  tile[Address] =
      reader.pinned(reader.add(tile[Address], reader.scale(lanes, from.element_bytes())));
  tile[Rows] = valid_extent(reader, to.valid.rows == pto::dynamic ? op.getValidRows() : nullptr,
                            to.valid.rows, to.shape.rows);
  tile[Cols] = valid_extent(reader, to.valid.cols == pto::dynamic ? op.getValidCols() : nullptr,
                            to.valid.cols, to.shape.cols);
  reader.define(op, tile);
}

void read(Reader& reader, pto::SetValidShapeOp op) {
  const Tuple tile = reader.changeable(op.getSource());
  const pto::Extents shape = pto::spec_of(op.getSource()).shape;
  reader.assign({tile[Rows], tile[Cols]}, {valid_extent(reader, op.getValidRows(), 0, shape.rows),
                                           valid_extent(reader, op.getValidCols(), 0, shape.cols)});
}

void read(Reader& reader, pto::GetValidShapeOp op) {
  const Tuple tile = reader[op.getSource()];
  reader.define(op.getValidRows(), {tile[Rows]});
  reader.define(op.getValidCols(), {tile[Cols]});
}

void read(Reader& reader, pto::TileValidRowsOp op) {
  reader.define(op, {reader[op.getSource()][Rows]});
}

void read(Reader& reader, pto::TileValidColsOp op) {
  reader.define(op, {reader[op.getSource()][Cols]});
}

void read(Reader& reader, pto::ReserveBufferOp op) {
  const auto memory = static_cast<pto::Memory>(op.getLocation());
  const int64_t owner = reader.reserved[op] = reader.add_buffer(op, memory, op.getSize());
  // The other core writes it at any time.
  reader.program.buffers[owner].escapes = true;
  std::optional<ExprId> base;
  if (op.getBaseAttr()) base = reader.constant(op.getBaseAttr().getInt());
  reader.define(op, {place(reader, owner, base)});
}

void read(Reader& reader, pto::ImportReservedBufferOp op) {
  reader.define(op, {reader.make({.op = Op::Unknown})});
}

void read(Reader& reader, pto::AddPtrOp op) {
  Tuple pointer = reader[op.getPointer()];
  pointer[Base] =
      reader.add(pointer[Base], reader.scale(reader.scalar(op.getOffset()), element_bytes(op)));
  reader.define(op, pointer);
}

void read(Reader& reader, pto::CastPtrOp op) {
  if (!llvm::isa<pto::PtrType>(op.getType())) {
    reader.define(op, {reader.make({.op = Op::Unknown})});
  } else if (llvm::isa<pto::PtrType>(op.getSource().getType())) {
    reader.define(op, reader[op.getSource()]);
  } else {
    reader.define(op, {reader.constant(any_tensor), reader.scalar(op.getSource())});
  }
}

void read(Reader& reader, pto::MakeTensorViewOp op) {
  Tuple view = reader[op.getPointer()];
  for (const auto [size, stride] : llvm::zip_equal(op.getShape(), op.getStrides())) {
    view.append({0, reader.scalar(size), reader.scalar(stride), reader.scalar(size)});
  }
  reader.define(op, view);
}

void read(Reader& reader, pto::PartitionViewOp op) {
  Tuple view = reader[op.getSource()];
  if (view.size() != FirstAxis + (op.getSizes().size() * AxisParts)) {
    reader.refuse("a window of another rank than its view");
  }
  for (const auto [axis, offset, size] : llvm::enumerate(op.getOffsets(), op.getSizes())) {
    view[FirstAxis + (axis * AxisParts) + Offset] = reader.scalar(offset);
    view[FirstAxis + (axis * AxisParts) + Size] = reader.scalar(size);
  }
  reader.define(op, view);
}

void read_axis(Reader& reader, mlir::Operation* op, AxisPart part) {
  const Tuple view = reader[op->getOperand(0)];
  ExprId value = reader.make({.op = Op::Unknown});
  for (int64_t axis = 0; FirstAxis + (axis * AxisParts) < std::ssize(view); ++axis) {
    const ExprId is_meant =
        reader.compute(Op::Equal, reader.scalar(op->getOperand(1)), reader.constant(axis));
    value = reader.select(is_meant, view[FirstAxis + (axis * AxisParts) + part], value);
  }
  reader.define(op->getResult(0), {value});
}

void read(Reader& reader, pto::GetTensorViewDimOp op) { read_axis(reader, op, Size); }
void read(Reader& reader, pto::GetTensorViewStrideOp op) { read_axis(reader, op, Stride); }

}  // namespace

Tuple whole_tile(Reader& reader, const pto::TileSpec& spec, ExprId address, int64_t owner,
                 mlir::Value rows, mlir::Value cols) {
  return {address,
          valid_extent(reader, rows, spec.valid.rows, spec.shape.rows),
          valid_extent(reader, cols, spec.valid.cols, spec.shape.cols),
          reader.constant(spec.shape.rows),
          reader.constant(spec.shape.cols),
          address,
          reader.constant(spec.bytes()),
          reader.constant(owner)};
}

bool read_memory(Reader& reader, mlir::Operation* op) {
  const auto visit = [&](auto typed) {
    read(reader, typed);
    return true;
  };
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<pto::ReserveBufferOp, pto::ImportReservedBufferOp>(visit)
      .Default([&](mlir::Operation*) { return pto::visit_memory_op(op, visit); });
}

}  // namespace tw::ascend::checking

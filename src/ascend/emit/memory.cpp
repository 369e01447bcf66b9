// Pointers, views, tiles and their aliases. An alias is another tile variable at the same address.

#include "ascend/emit/emitter.h"
#include "chip/memories.h"
#include "ir/pto/memory_ops.h"
#include "ir/pto/open_ended.h"

namespace tw::ascend::emit {
namespace {

std::vector<Expr> all_of(const Emitter& to, mlir::ValueRange values) {
  std::vector<Expr> result;
  for (const mlir::Value value : values) result.push_back(to[value]);
  return result;
}

bool is_fixed(const Expr& value) { return value.constant().has_value(); }

/// As ptoas does. Where sizes are left to run time, the strides of 1 or the tile decide.
void infer_layout(View& view) {
  const Expr& rows = view.sizes[3];
  const Expr& cols = view.sizes[4];
  const Expr& down = view.strides[3];
  const Expr& across = view.strides[4];
  const bool is_known = is_fixed(rows) && is_fixed(cols) && is_fixed(down) && is_fixed(across);
  const auto is_dense = [&](const Expr& outer, const Expr& pitch, const Expr& inner,
                            const Expr& step) {
    return (inner.is(1) || step.is(1)) && (outer.is(1) || !is_known || pitch.text == inner.text);
  };
  const bool is_nd = is_dense(rows, down, cols, across);
  const bool is_dn = is_dense(cols, across, rows, down);
  if (is_dn && !is_nd) view.layout = pto::Layout::Dn;
  view.may_be_dn = !is_known || (is_dn && cols.is(1));
  if (llvm::all_of(view.sizes, is_fixed) && llvm::all_of(view.strides, is_fixed) &&
      view.sizes[2].is(16) && rows.is(256 / width_of(view.element)) && across.is(1) &&
      down.text == cols.text) {
    view.layout = pto::Layout::Nz;
  }
}

void emit(Emitter& to, pto::MakeTensorViewOp op) {
  View view = make_view(to, op, to[op.getPointer()], all_of(to, op.getShape()),
                        all_of(to, op.getStrides()));
  if (const std::optional<pto::Layout> stated = op.getLayout()) {
    view.layout = *stated;
  } else if (to.file.options.infers_layouts) {
    infer_layout(view);
  }
  to.bind(op, view);
}

void emit(Emitter& to, pto::PartitionViewOp op) {
  View window = to.view(op.getSource());
  window.variable.clear();
  window.outer_span = window.span();
  size_t axis = View::rank - op.getSizes().size();
  for (const auto [offset, size] : llvm::zip_equal(op.getOffsets(), op.getSizes())) {
    window.offset = exact(window.offset, '+', exact(to[offset], '*', window.strides[axis]));
    window.sizes[axis++] = to[size];
  }
  to.bind(op, window);
}

void emit_axis(Emitter& to, mlir::Operation* op, std::array<Expr, View::rank> View::* part) {
  const mlir::Type type = op->getOperand(0).getType();
  const auto whole = llvm::dyn_cast<pto::ViewType>(type);
  const size_t rank =
      (whole ? whole.getShape() : llvm::cast<pto::WindowType>(type).getShape()).size();
  const View view = to.view(op->getOperand(0));
  const llvm::ArrayRef<Expr> axes = llvm::ArrayRef<Expr>(view.*part).take_back(rank);
  const Expr axis = to[op->getOperand(1)];
  Expr result = axes.back();
  for (size_t each = rank - 1; each-- > 0;) {
    const auto number = static_cast<int64_t>(each);
    if (axis.is(number)) result = axes[each];
    if (!is_fixed(axis)) result = choice(infix(axis, "==", literal(number)), axes[each], result);
  }
  to.define(op->getResult(0), result);
}

void emit(Emitter& to, pto::GetTensorViewDimOp op) { emit_axis(to, op, &View::sizes); }
void emit(Emitter& to, pto::GetTensorViewStrideOp op) { emit_axis(to, op, &View::strides); }

void emit(Emitter& to, pto::AddPtrOp op) {
  const Expr offset = to[op.getOffset()];
  const Expr pointer = to[op.getPointer()];
  to.define(op, offset.is(0) ? pointer : infix(pointer, "+", offset), "pointer");
}

void emit(Emitter& to, pto::CastPtrOp op) {
  const Expr source = to[op.getSource()];
  if (op.getType().isInteger()) {
    Expr address = call("reinterpret_cast<int64_t>", source);
    address.is_wide = true;
    to.define(op, wrapped(op.getSource().getType().isInteger() ? source : address, op.getType()));
  } else {
    to.define(op,
              call("reinterpret_cast<" + type_text(op.getType(), op.getLoc()) + ">",
                   op.getSource().getType().isInteger() ? widened(source) : source),
              "pointer");
  }
}

/// Its aliases are placed from the same expression, unless the tile's place can change.
void place(Emitter& to, mlir::Value value, const pto::TileSpec& spec, const Expr& rows,
           const Expr& cols, const Origin& origin) {
  Tile tile = to.file.language.place_tile(to, value, spec, rows, cols, origin);
  const std::optional<Expr> base = origin.parent != nullptr ? origin.parent->address : literal(0);
  if (base && llvm::none_of(value.getUsers(), llvm::IsaPred<pto::TAssignOp>)) {
    tile.address = exact(*base, '+', origin.offset);
  }
  to.bind(value, tile);
}

Expr valid_extent(const Tile& tile, bool is_rows) {
  const int64_t fixed = is_rows ? tile.spec.valid.rows : tile.spec.valid.cols;
  if (fixed != pto::dynamic) return literal(fixed);
  if (tile.valid) return (*tile.valid)[is_rows ? 0 : 1];
  Expr extent = call(tile.name + (is_rows ? ".GetValidRow" : ".GetValidCol"), {});
  extent.range = {0, UINT32_MAX};
  return extent;
}

Expr given_or(const Emitter& to, mlir::Value given, int64_t whole) {
  return given ? to[given] : literal(whole);
}

template <class Op>
void allocate(Emitter& to, Op op, const pto::TileSpec& spec) {
  if (!op.getAddress()) refuse(op.getLoc(), "a tile with no address");
  place(to, op, spec, given_or(to, op.getValidRows(), spec.shape.rows),
        given_or(to, op.getValidCols(), spec.shape.cols), {.offset = to[op.getAddress()]});
}

void emit(Emitter& to, pto::AllocTileOp op) { allocate(to, op, pto::spec_of(op)); }
void emit(Emitter& to, pto::AllocMultiTileOp op) {
  allocate(to, op, op.getType().getSlot().getSpec());
}

void emit(Emitter& to, pto::MultiTileGetOp op) {
  const Tile first = to.tile(op.getSource());
  const auto pitch = static_cast<int64_t>(llvm::alignTo(
      first.spec.bytes(), chip::alignment_of(static_cast<chip::Place>(first.spec.memory))));
  place(to, op, pto::spec_of(op), valid_rows(first), valid_cols(first),
        {&first, exact(to[op.getSlot()], '*', literal(pitch))});
}

void emit(Emitter& to, pto::DeclareTileOp op) {
  if (!op.use_empty() && llvm::none_of(op->getUsers(), llvm::IsaPred<pto::TAssignOp>)) {
    refuse(op.getLoc(), "a declared tile that no tassign gives an address");
  }
  const pto::TileSpec spec = pto::spec_of(op);
  to.bind(op, to.file.language.place_tile(to, op, spec, literal(spec.shape.rows),
                                          literal(spec.shape.cols), std::nullopt));
}

void emit(Emitter& to, pto::TAssignOp op) {
  const Tile tile = to.tile(op.getSource());
  to.file.language.move_tile(to, tile, to[op.getAddress()]);
  to.bind(op, tile);
}

void emit_alias(Emitter& to, mlir::Value given, mlir::Value result) {
  const Tile source = to.tile(given);
  const pto::TileSpec from = pto::spec_of(given);
  pto::TileSpec spec = pto::spec_of(result);
  Expr rows = literal(spec.shape.rows);
  Expr cols = literal(spec.shape.cols);
  const bool is_alike = spec.shape == from.shape;
  if (is_alike || spec.shape == pto::Extents{from.shape.cols, from.shape.rows}) {
    rows = valid_extent(source, is_alike);
    cols = valid_extent(source, !is_alike);
  }
  if (is_alike && spec.order == from.order && spec.element_bytes() == from.element_bytes()) {
    spec.shape = source.spec.shape;
  }
  place(to, result, spec, rows, cols, {&source});
}

void emit(Emitter& to, pto::TReshapeOp op) { emit_alias(to, op.getSource(), op); }
void emit(Emitter& to, pto::BitcastOp op) { emit_alias(to, op.getSource(), op); }

void emit(Emitter& to, pto::SubviewOp op) {
  const Tile source = to.tile(op.getSource());
  const pto::Extents storage = source.spec.shape;
  const pto::Extents box = source.spec.box();
  pto::TileSpec spec = pto::spec_of(op);
  const pto::Extents sizes = spec.shape;
  const bool has_rows_first = spec.order == pto::BlockOrder::RowMajor;
  if (has_rows_first) {
    spec.shape = {static_cast<int64_t>(llvm::alignTo(sizes.rows, box.rows)), storage.cols};
  } else {
    spec.shape = {storage.rows, static_cast<int64_t>(llvm::alignTo(sizes.cols, box.cols))};
  }
  const auto bytes = [&](mlir::Value index, int64_t stride) {
    return exact(to[index], '*', literal(stride * spec.element_bytes()));
  };
  const Expr offset = exact(bytes(op.getRow(), has_rows_first ? storage.cols : box.cols), '+',
                            bytes(op.getCol(), has_rows_first ? box.rows : storage.rows));
  Expr cols = given_or(to, op.getValidCols(), sizes.cols);
  if (pto::is_open_ended(op.getSource()) && !cols.constant()) {
    // Its storage says nothing about its length. Our own lowering takes no empty parts.
    cols.range = {to.file.options.is_tile_kernel ? 1 : 0, sizes.cols};
  }
  place(to, op, spec, given_or(to, op.getValidRows(), sizes.rows), cols, {&source, offset});
}

void emit(Emitter& to, pto::SetValidShapeOp op) {
  to.file.language.set_valid_shape(to, to.tile(op.getSource()), to[op.getValidRows()],
                                   to[op.getValidCols()]);
}

void read_extent(Emitter& to, mlir::Value result, mlir::Value tile, bool is_rows) {
  const Expr extent = valid_extent(to.tile(tile), is_rows);
  if (is_fixed(extent)) {
    to.bind(result, extent);
  } else {
    to.read(result, extent, is_rows ? "rows" : "cols");
  }
}

void emit(Emitter& to, pto::GetValidShapeOp op) {
  read_extent(to, op.getValidRows(), op.getSource(), /*is_rows=*/true);
  read_extent(to, op.getValidCols(), op.getSource(), /*is_rows=*/false);
}

void emit(Emitter& to, pto::TileValidRowsOp op) {
  read_extent(to, op, op.getSource(), /*is_rows=*/true);
}

void emit(Emitter& to, pto::TileValidColsOp op) {
  read_extent(to, op, op.getSource(), /*is_rows=*/false);
}

}  // namespace

Expr View::span() const {
  if (outer_span) return *outer_span;
  Expr last = literal(0);
  for (const auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    last = exact(last, '+', exact(exact(size, '-', literal(1)), '*', stride));
  }
  const bool is_one_row = last.text == exact(sizes.back(), '-', literal(1)).text;
  return is_one_row ? sizes.back() : exact(last, '+', literal(1));
}

Expr valid_rows(const Tile& tile) { return valid_extent(tile, /*is_rows=*/true); }
Expr valid_cols(const Tile& tile) { return valid_extent(tile, /*is_rows=*/false); }

View make_view(Emitter& to, mlir::Value value, const Expr& pointer, llvm::ArrayRef<Expr> sizes,
               llvm::ArrayRef<Expr> strides) {
  if (sizes.empty() || sizes.size() > View::rank) {
    refuse(value.getLoc(), "a view of no or more than 5 axes");
  }
  const std::string stem = pointer.binding == Binding::Word ? pointer.text : "view";
  View view{pto::element_of(value.getType()), pointer};
  const size_t lacking = View::rank - sizes.size();
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    view.sizes[lacking + axis] = sizes[axis];
    view.strides[lacking + axis] = to.shorten(strides[axis], stem + "_stride");
  }
  const Expr span = to.shorten(exact(sizes[0], '*', view.strides[lacking]), stem + "_span");
  std::fill_n(view.sizes.begin(), lacking, literal(1));
  std::fill_n(view.strides.begin(), lacking, span);
  return view;
}

Expr pointer_of(const Emitter& to, mlir::Value value) {
  return llvm::isa<pto::PtrType>(value.getType()) ? to[value] : to.view(value).start();
}

bool emit_memory(Emitter& to, mlir::Operation* op) {
  return pto::visit_memory_op(op, [&](auto typed) { emit(to, typed); });
}

}  // namespace tw::ascend::emit

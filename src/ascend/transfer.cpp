#include "ascend/transfer.h"

#include <mlir/IR/Matchers.h>

#include "ascend/box.h"
#include "ascend/window.h"

namespace tw::ascend {
namespace {

using Position = llvm::ArrayRef<Value>;
using Settings = llvm::ArrayRef<mlir::NamedAttribute>;

/// In a transfer, each lane of a column takes a block. Longer columns go in pieces.
constexpr int64_t max_column_lanes = 256;
constexpr int64_t max_dense_piece = 512;
constexpr int64_t max_strided_piece = 64;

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

llvm::SmallVector<size_t> long_axes(Shape shape) {
  return llvm::filter_to_vector(llvm::seq(shape.size()), [&](size_t i) { return shape[i] > 1; });
}

/// Whether the tile's matrix can move by transfers of whole rows, wherever it lies.
bool moves_as_matrix(const Spot& spot) {
  const Extents matrix = matrix_of(spot.shape);
  const auto goes_back = [](Value stride) { return known(stride).value_or(0) < 0; };
  return known(spot.tensor.strides.back()) == 1 && llvm::none_of(spot.tensor.strides, goes_back) &&
         (matrix.cols > 1 || matrix.rows <= max_column_lanes) &&
         (matrix.rows <= chip::max_transfer_rows || long_axes(spot.shape.drop_back()).size() == 1);
}

/// Whether one transfer moves the inside, where there is any. The gap between its rows cannot be
/// negative; for a run-time stride, the caller sees to that.
Value is_direct(Lowering& to, const Spot& spot, const Window& window) {
  const size_t rank = spot.shape.size();
  if (rank == 1 || known(window.counts()[rank - 2]) == 1 || !known(spot.tensor.strides[rank - 2])) {
    return window.is_corner();
  }
  return to.both(window.is_corner(), to.at_most(window.cols(), spot.tensor.strides[rank - 2]));
}

/// Visits the parts of a matrix that are short enough for a transfer.
void for_each_band(Lowering& to, const Spot& spot, Value matrix,
                   llvm::function_ref<void(const Spot&, Value)> visit) {
  const Extents all = matrix_of(spot.shape);
  if (all.rows <= chip::max_transfer_rows) return visit(spot, matrix);
  const size_t axis = long_axes(spot.shape).front();
  for (int64_t first = 0; first < all.rows; first += chip::max_transfer_rows) {
    Values starts(spot.starts);
    auto shape = llvm::to_vector(spot.shape);
    // A start that wraps is still outside.
    starts[axis] = to.add(starts[axis], to.index(first));
    shape[axis] = std::min(all.rows - first, chip::max_transfer_rows);
    visit({spot.tensor, starts, shape},
          to.subview(matrix, to.index(first), to.index(0), {shape[axis], all.cols}));
  }
}

bool has_slabs(const Spot& spot) {
  return moves_as_matrix(spot) && long_axes(spot.shape.drop_back()).size() > 1;
}

/// Visits the parts of a matrix at each index of its first long axis. Where a tensor ends on a
/// later axis, the inside of each is a corner again.
void for_each_slab(Lowering& to, const Spot& spot, Value matrix,
                   llvm::function_ref<void(const Spot&, Value)> visit) {
  const size_t axis = long_axes(spot.shape).front();
  auto shape = llvm::to_vector(spot.shape);
  shape[axis] = 1;
  const Extents slab = matrix_of(shape);
  to.for_each_position(to.index(spot.shape[axis]), [&](Position at) {
    Values starts(spot.starts);
    starts[axis] = to.add(starts[axis], at[0]);
    const Value first_row = to.mul(at[0], to.index(slab.rows));
    visit({spot.tensor, starts, shape}, to.subview(matrix, first_row, to.index(0), slab));
  });
}

/// Some neighbouring lanes of the inside, along one axis.
struct Piece {
  Value view;
  Value stage;  ///< A buffer for just these.
  /// Visits the place of each lane in the stage, and in the tile.
  llvm::function_ref<void(llvm::function_ref<void(Position, Position)>)> for_each_lane;
};

/// A window of `sizes` that starts `place` elements into the tensor.
Value window_of_piece(Lowering& to, const Tensor& tensor, Value place, const Values& sizes,
                      Value pitch) {
  const Value zero = to.index(0);
  const Value one = to.index(1);
  if (to.chip().family() != chip::Family::Ascend310P) {
    const Value start = to.create<pto::AddPtrOp>(tensor.pointer.getType(), tensor.pointer, place);
    return make_window(to, make_view(to, start, sizes, {pitch, one}), {zero, zero}, sizes);
  }
  // The 310P stores less than a block only within its view, so that spans the whole tensor: its
  // first axis counts the places at which such a piece can start.
  Value lowest = zero;
  Value highest = zero;
  for (const auto [size, stride] : llvm::zip_equal(tensor.sizes, tensor.strides)) {
    Value& end = known(stride).value_or(0) < 0 ? lowest : highest;
    end = to.add(end, to.mul(to.sub(size, one), stride));
  }
  const Value reach = to.add(to.mul(to.sub(sizes[0], one), pitch), to.sub(sizes[1], one));
  const Value places = to.add(to.sub(to.sub(highest, lowest), reach), one);
  const Value start = to.create<pto::AddPtrOp>(tensor.pointer.getType(), tensor.pointer, lowest);
  return make_window(to, make_view(to, start, {places, sizes[0], sizes[1]}, {one, pitch, one}),
                     {to.sub(place, lowest), zero, zero}, {one, sizes[0], sizes[1]});
}

void for_each_piece(Lowering& to, const Spot& spot, const Window& window, mlir::Type element,
                    llvm::function_ref<void(const Piece&)> visit) {
  const auto axes = long_axes(spot.shape);
  const size_t axis = axes.empty() ? 0 : axes.back();
  const Value stride = spot.tensor.strides[axis];
  // A view's strides are multiples of its innermost one.
  const bool is_single =
      axes.empty() || known(stride).value_or(known(spot.tensor.strides.back()).value_or(1)) < 1;
  const bool is_dense = is_single || known(stride) == 1;
  const int64_t length =
      is_single ? 1 : std::min(spot.shape[axis], is_dense ? max_dense_piece : max_strided_piece);

  const Value one = to.index(1);
  const Value count = window.counts()[axis];
  Values pieces(window.counts());
  pieces[axis] =
      length == spot.shape[axis]
          ? one
          : to.compute<mlir::arith::DivSIOp>(to.add(count, to.index(length - 1)), to.index(length));
  to.for_each_position(pieces, [&](Position piece) {
    Values first(piece);
    first[axis] = to.mul(piece[axis], to.index(length));
    const Value lanes = is_single ? one : to.min(to.sub(count, first[axis]), to.index(length));
    // A strided piece is a column, whose lanes are rows that lie apart.
    const Values sizes = is_dense ? Values{one, lanes} : Values{lanes, one};
    const Extents shape = is_dense ? Extents{1, to.padded(element, length)}
                                   : Extents{length, lanes_per_block(element)};
    const Value view = window_of_piece(to, spot.tensor, window.place_in_tensor(first), sizes,
                                       is_dense ? to.index(length) : stride);
    const auto for_each_lane = [&](llvm::function_ref<void(Position, Position)> move) {
      to.for_each_position(sizes, [&](Position staged) {
        Values position = first;
        position[axis] = to.add(first[axis], staged[is_dense ? 1 : 0]);
        move(staged, window.place_in_tile(position));
      });
    };
    visit({view, to.allocate({element, shape}, {sizes[0], sizes[1]}, "stage"), for_each_lane});
  });
}

void read_pieces(Lowering& to, const Spot& spot, const Window& window, Value buffer) {
  for_each_piece(to, spot, window, pto::spec_of(buffer).element, [&](const Piece& piece) {
    to.emit(Opcode::TLoad, {piece.view, piece.stage});
    piece.for_each_lane([&](Position staged, Position place) {
      to.set_lane(buffer, to.indices(spot.shape), place, to.get_lane(piece.stage, staged, staged));
    });
  });
}

void write_pieces(Lowering& to, const Spot& spot, const Window& window, Value buffer,
                  Settings settings) {
  for_each_piece(to, spot, window, pto::spec_of(buffer).element, [&](const Piece& piece) {
    piece.for_each_lane([&](Position staged, Position place) {
      to.set_lane(piece.stage, staged, staged, to.get_lane(buffer, to.indices(spot.shape), place));
    });
    to.emit(Opcode::TStore, {piece.stage, piece.view}, settings);
  });
}

/// A load spoils the rest of each row's last block, which matters if the rows are short.
void pad_last_blocks(Lowering& to, Value matrix, Corner inside, Value is_short, Value pad) {
  const int64_t block = lanes_per_block(pad.getType());
  if (to.bounds().is_multiple(inside.cols, block)) return;
  to.branch(is_short, [&] {
    const Value spoilt = to.both(to.sub(to.index(0), inside.cols), to.index(block - 1));
    const Values extents = {inside.rows, spoilt};
    to.for_each_position(extents, [&](Position at) {
      to.set_lane(matrix, extents, {at[0], to.add(inside.cols, at[1])}, pad);
    });
  });
}

/// Loads a corner of the matrix, and pads what is needed of the rest.
void read_corner(Lowering& to, const Window& window, Value matrix, Value pad) {
  const Corner needed = to.valid_of(matrix);
  const Corner inside = {window.rows(), window.cols()};
  const Value covers_rows = to.at_most(needed.rows, inside.rows);
  const Value covers_cols = to.at_most(needed.cols, inside.cols);
  const Value is_short =
      Lowering::named(to.negation(to.both(covers_rows, covers_cols)), "is_short");
  const Value loaded = to.corner(matrix, inside);

  pto::TileSpec padded = pto::spec_of(matrix);
  padded.valid = padded.shape;
  padded.pad = find_pad(pad);
  if (padded.pad != pto::Pad::Null && to.has(Opcode::TFillPad, padded.element)) {
    to.emit(Opcode::TLoad, {window.view(), loaded});
    to.branch(is_short, [&] {
      to.emit(Opcode::TFillPad, {loaded, Lowering::named(to.alias(matrix, padded), "padded")});
    });
    return;
  }
  to.branch(is_short, [&] { to.fill(matrix, pad); });
  to.emit(Opcode::TLoad, {window.view(), loaded});
  pad_last_blocks(to, matrix, inside, to.negation(covers_cols), pad);
}

void read_part(Lowering& to, const Spot& spot, Value part, Value pad, bool as_matrix) {
  const Window window(to, spot.tensor, spot.starts, spot.shape);
  const Value direct = as_matrix ? is_direct(to, spot, window) : to.truth(false);
  const auto read_slabs = [&] {
    for_each_slab(to, spot, part,
                  [&](const Spot& slab, Value rows) { read_part(to, slab, rows, pad, true); });
  };
  const auto read_slowly = [&] {
    if (known(direct).value_or(0) != 0) return to.fill(part, pad);
    if (has_slabs(spot)) return read_slabs();
    to.fill(part, pad);
    to.branch(window.has_any(), [&] { read_pieces(to, spot, window, part); });
  };
  to.branch(
      to.both(window.has_any(), direct), [&] { read_corner(to, window, part, pad); }, read_slowly);
}

void write_part(Lowering& to, const Spot& spot, Value part, Settings settings, bool as_matrix) {
  const Window window(to, spot.tensor, spot.starts, spot.shape);
  const auto write_corner = [&] {
    to.emit(Opcode::TStore, {to.corner(part, window.rows(), window.cols()), window.view()},
            settings);
  };
  const auto write_slowly = [&] {
    if (!has_slabs(spot)) return write_pieces(to, spot, window, part, settings);
    for_each_slab(to, spot, part, [&](const Spot& slab, Value rows) {
      write_part(to, slab, rows, settings, true);
    });
  };
  to.branch(window.has_any(), [&] {
    to.branch(as_matrix ? is_direct(to, spot, window) : to.truth(false), write_corner,
              write_slowly);
  });
}

Value read_in_place(Lowering& to, const Spot& spot, Value pad, Corner needed,
                    const std::string& name) {
  const mlir::Type element = pad.getType();
  const Extents layout = layout_of(spot.shape);
  const bool as_matrix = moves_as_matrix(spot);
  const bool is_turned = as_matrix && layout != matrix_of(spot.shape);
  const Value buffer =
      is_turned
          ? to.allocate(element, matrix_of(spot.shape), name)
          : to.allocate({element, {layout.rows, to.padded(element, layout.cols)}}, needed, name);

  const auto read = [&](const Spot& band, Value part) {
    read_part(to, band, part, pad, as_matrix);
  };
  if (as_matrix) {
    for_each_band(to, spot, buffer, read);
  } else {
    read(spot, buffer);
  }
  return is_turned ? to.reshape(buffer, layout) : buffer;
}

/// Whether the tile is meant to start a little before its tensor at times, as a stencil's does.
bool has_halo(Lowering& to, const Spot& spot) {
  return llvm::any_of(long_axes(spot.shape), [&](size_t axis) {
    const Value start = spot.starts[axis];
    const auto is_near = [&](int64_t offset) { return offset < 0 && offset > -spot.shape[axis]; };
    if (to.bounds().min(start) >= 0) return false;
    if (auto sum = start.getDefiningOp<mlir::arith::AddIOp>(); sum && known(sum.getRhs())) {
      return is_near(*known(sum.getRhs()));
    }
    if (auto rest = start.getDefiningOp<mlir::arith::SubIOp>(); rest && known(rest.getRhs()) > 0) {
      return is_near(-*known(rest.getRhs()));
    }
    return is_near(to.bounds().min(start));
  });
}

/// Reads the inside into the top left corner, and then moves it to where it belongs.
Value read_and_shift(Lowering& to, const Spot& spot, Value pad, const std::string& name) {
  const Value zero = to.index(0);
  Tensor clipped = spot.tensor;
  Values firsts(spot.starts);
  Corner skipped{zero, zero};
  for (const size_t axis : long_axes(spot.shape)) {
    const Value start = spot.starts[axis];
    if (to.bounds().min(start) >= 0) continue;
    Value& size = clipped.sizes[axis];
    size = to.min(size, to.max(to.add(to.min(start, size), to.index(spot.shape[axis])), zero));
    firsts[axis] = to.max(start, zero);
    const Value before = to.min(to.max(start, to.index(-spot.shape[axis])), zero);
    (axis + 1 == spot.shape.size() ? skipped.cols : skipped.rows) =
        Lowering::named(to.sub(zero, before), "skip");
  }
  const Extents all = matrix_of(spot.shape);
  const Value buffer = read_in_place(to, {clipped, firsts, spot.shape}, pad,
                                     {to.index(all.rows), to.index(all.cols)}, name);
  to.branch(Lowering::named(to.less(zero, to.add(skipped.rows, skipped.cols)), "starts_before"),
            [&] { shift_in_place(to, buffer, skipped, pad); });
  return buffer;
}

}  // namespace

Value read_tile(Lowering& to, const Spot& spot, Value pad, Corner needed, std::string name) {
  if (name.empty()) name = spot.tensor.name + "_tile";
  const bool shifts = long_axes(spot.shape.drop_back()).size() <= 1 && moves_as_matrix(spot) &&
                      can_shift(to, pad.getType(), matrix_of(spot.shape)) && has_halo(to, spot);
  return shifts ? read_and_shift(to, spot, pad, name) : read_in_place(to, spot, pad, needed, name);
}

void start_row(Lowering& to, const Spot& spot, Value row) {
  if (!moves_as_matrix(spot)) return;
  const Window window(to, spot.tensor, spot.starts, spot.shape);
  to.branch(to.both(window.has_any(), window.is_corner()), [&] {
    to.emit(Opcode::TLoad, {window.view(), to.corner(row, window.rows(), window.cols())});
  });
}

void finish_row(Lowering& to, const Spot& spot, Value pad, Value row) {
  const Window window(to, spot.tensor, spot.starts, spot.shape);
  const auto mend = [&] {
    const Value is_short = to.less(window.cols(), to.index(spot.shape.back()));
    pad_last_blocks(to, row, {window.rows(), window.cols()}, is_short, pad);
  };
  to.branch(window.has_any(), [&] {
    to.branch(moves_as_matrix(spot) ? window.is_corner() : to.truth(false), mend,
              [&] { read_pieces(to, spot, window, row); });
  });
}

void write_tile(Lowering& to, const Spot& spot, Value buffer, Settings settings) {
  const bool as_matrix = moves_as_matrix(spot);
  const auto write = [&](const Spot& band, Value part) {
    write_part(to, band, part, settings, as_matrix);
  };
  if (!as_matrix) return write(spot, buffer);
  const Extents matrix = matrix_of(spot.shape);
  for_each_band(to, spot, matrix.cols == 1 ? to.reshape(buffer, matrix) : buffer, write);
}

}  // namespace tw::ascend

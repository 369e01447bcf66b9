// Copies within UB, and the instructions that write without reading.

#include <limits>

#include "model/tiles/recipes.h"
#include "support/text.h"

namespace tw::model::tiles::recipes {
namespace {

using Engine = Rearrange::Engine;

/// A rectangle's top left corner in a tile.
struct Corner {
  Tile tile;
  Extents at;
};

/// How far a walk from `at` keeps its pitches: to the next box, unless the boxes line up.
Extents reach(const Tile& tile, Extents at) {
  constexpr int64_t far = std::numeric_limits<int64_t>::max();
  if (!tile.box_order) return {far, far};
  const Extents box = tile.box();
  const bool lines_up = tile.order != tile.box_order;
  return {lines_up && tile.order == Order::ColMajor ? far : box.rows - (at.rows % box.rows),
          lines_up && tile.order == Order::RowMajor ? far : box.cols - (at.cols % box.cols)};
}

Lattice lattice_at(const Tile& tile, Extents at) {
  const int64_t origin = tile.address.offset;
  return {tile.at(at.rows, at.cols), tile.at(1, 0).offset - origin, tile.at(0, 1).offset - origin};
}

/// Between tiles of different layouts.
void copy_by_boxes(Expansion& op, const Corner& to, const Corner& from, Extents extents) {
  const auto bytes_of = [](const Tile& tile) {
    if (!tile.box_order) return matrix_of(tile, tile.shape);
    return Matrix{tile.address, ElementType::U8, 1, extent_of(tile)};
  };
  op.check_overlap(bytes_of(to.tile), bytes_of(from.tile), Sharing::Never);
  for (int64_t row = 0, rows = 0; row < extents.rows; row += rows) {
    for (int64_t col = 0, cols = 0; col < extents.cols; col += cols) {
      const Extents to_at{to.at.rows + row, to.at.cols + col};
      const Extents from_at{from.at.rows + row, from.at.cols + col};
      const Extents to_reach = reach(to.tile, to_at);
      const Extents from_reach = reach(from.tile, from_at);
      rows = std::min({extents.rows - row, to_reach.rows, from_reach.rows});
      cols = std::min({extents.cols - col, to_reach.cols, from_reach.cols});
      op.add(Rearrange{op.any_lane_engine(), size_of(to.tile.type), lattice_at(to.tile, to_at),
                       lattice_at(from.tile, from_at), rows, cols});
    }
  }
}

Matrix matrix_at(const Corner& corner, Extents extents) {
  Matrix matrix = matrix_of(corner.tile, extents);
  matrix.address = corner.tile.at(corner.at.rows, corner.at.cols);
  return matrix;
}

void copy_rectangle(Expansion& op, const Corner& to, const Corner& from, Extents extents) {
  if (extents.rows <= 0 || extents.cols <= 0) return;
  if (!op.require_inside(from.tile, from.at, extents) ||
      !op.require_inside(to.tile, to.at, extents)) {
    return;
  }
  if (size_of(to.tile.type) != size_of(from.tile.type))
    op.refuse("between types of two sizes in UB");
  if (to.tile.box_order || from.tile.box_order || to.tile.order != from.tile.order) {
    return copy_by_boxes(op, to, from, extents);
  }
  op.check_overlap(matrix_at(to, extents), matrix_at(from, extents), Sharing::SameLanes);
  op.copy(matrix_at(to, extents), matrix_at(from, extents));
}

Extents position(const Expansion& op) {
  return {op.integer(1, "a row number"), op.integer(2, "a column number")};
}

}  // namespace

void move(Expansion& op, Function /*function*/) {
  const Tile& from = op.tile(0);
  const Tile& to = op.destination();
  copy_rectangle(
      op, {to}, {from},
      {std::min(to.valid.rows, from.valid.rows), std::min(to.valid.cols, from.valid.cols)});
}

void extract(Expansion& op, Function /*function*/) {
  copy_rectangle(op, {op.destination()}, {op.tile(0), position(op)}, op.destination().valid);
}

void insert(Expansion& op, Function /*function*/) {
  copy_rectangle(op, {op.destination(), position(op)}, {op.tile(0)}, op.tile(0).valid);
}

void concatenate(Expansion& op, Function /*function*/) {
  const Tile& to = op.destination();
  const Extents first{to.valid.rows, op.tile(0).valid.cols};
  const Extents second{to.valid.rows, op.tile(1).valid.cols};
  op.check_overlap(matrix_of(to, first), matrix_of(op.tile(1), second), Sharing::Never);
  copy_rectangle(op, {to}, {op.tile(0)}, first);
  copy_rectangle(op, {to, {0, first.cols}}, {op.tile(1)}, second);
}

void concatenate_counted(Expansion& op, Function /*function*/) {
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  if (to.empty()) return;
  CountedConcat concat{to.lane_bytes(), op.tile(2).type, to.lattice(), to.rows, to.cols};
  for (size_t part = 0; part < concat.parts.size(); ++part) {
    const Tile& tile = op.tile(part);
    const Tile& counts = op.tile(2 + part);
    const Matrix lanes = op.rows(tile, {to.rows, std::min(tile.shape.cols, to.cols)});
    op.check_overlap(to, lanes, part == 0 ? Sharing::SameLanes : Sharing::Never);
    op.check_overlap(to, op.lanes(counts, {to.rows, 1}), Sharing::Never);
    concat.parts[part] = {lanes.lattice(), lanes.cols, lattice_of(counts)};
  }
  op.add(concat);
}

void concatenate_and_count(Expansion& op, Function function) {
  concatenate_counted(op, function);
  const Extents valid = op.destination().valid;
  const Tile& totals = op.destination(1);
  const int64_t size = size_of(totals.type);
  if (!op.require_inside(totals, {}, {valid.rows, 1})) return;
  order_pipes(op.core(), op.site(), chip::Pipe::Mte2, chip::Pipe::S);
  for (int64_t row = 0; row < std::min({valid.rows, op.tile(2).shape.rows, op.tile(3).shape.rows});
       ++row) {
    const Scalar a = op.core().load(op.site(), op.tile(2).at(row, 0), size);
    const Scalar b = op.core().load(op.site(), op.tile(3).at(row, 0), size);
    const uint64_t lanes = std::min<uint64_t>((a.bits / size) + (b.bits / size), valid.cols);
    op.core().store(op.site(), totals.at(row, 0), size,
                    {lanes * size, a.undefined ? a.undefined : b.undefined});
  }
}

void fill_pad(Expansion& op, Function /*function*/) {
  const Tile& tile = op.destination();
  const Matrix all = op.lanes(tile, tile.shape);
  const Matrix kept = matrix_of(tile, op.tile(0).valid);
  if (op.tile(0).address.offset != tile.address.offset || op.tile(0).storage != tile.storage) {
    copy_rectangle(op, {tile}, {op.tile(0)}, op.tile(0).valid);
    op.barrier();
  }
  const Immediate pad{pad_pattern(tile) >> (64 - (8 * size_of(tile.type)))};
  const int64_t rows = std::min(kept.rows, all.rows);
  op.fill(all.part(0, kept.cols, {rows, all.cols - kept.cols}), pad);
  op.fill(all.part(rows, 0, {all.rows - rows, all.cols}), pad);
}

void transpose(Expansion& op, Function /*function*/) {
  const Extents valid = op.tile(0).valid;
  if (op.destination().order != Order::RowMajor) {
    return copy_rectangle(op, {op.destination()}, {transposed(op.tile(0))}, flipped(valid));
  }
  const Matrix from = op.rows(op.tile(0), valid);
  const Matrix to = op.rows(op.destination(), flipped(valid));
  op.check_overlap(to, from, Sharing::Never);
  if (to.empty()) return;
  const auto turn = [&](Engine engine, const Matrix& turned) {
    op.add(Rearrange{engine,
                     to.lane_bytes(),
                     turned.lattice(),
                     {from.address, from.lane_bytes(), from.pitch},
                     to.rows,
                     to.cols});
  };
  if (op.is_a5()) return turn(Engine::Transposer, to);
  // The transposer takes so many rows at once, and A2/A3 uses it only if they fit a row of `to`.
  const int64_t group = to.lane_bytes() == 1 ? 32 : 16;
  if (to.pitch % (group * to.lane_bytes()) != 0) return turn(Engine::ScalarLoop, to);
  const Matrix turned = op.scratch(to.type, {to.rows, whole_units(to.cols, group)});
  turn(Engine::Transposer, turned);
  op.barrier();
  op.compute(Function::Move, to, turned.part(0, 0, {to.rows, to.cols}));
}

void fill(Expansion& op, Function function) {
  const Tile& tile = op.destination();
  const bool is_all_boxes = tile.box_order && tile.shape == tile.storage;
  const Matrix to = is_all_boxes
                        ? Matrix{tile.address, tile.type, 1, tile.shape.rows * tile.shape.cols}
                        : op.lanes(tile, tile.valid);
  op.compute(function, to, op.immediate(0, tile.type));
}

void triangle(Expansion& op, Function function) {
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  const bool is_upper = op.modes().is_upper;
  const int64_t diagonal = std::clamp(op.integer(0, "a diagonal"), -to.rows, to.cols);
  op.compute(function, to, constant(is_upper ? 1 : 0, to.type));
  for (int64_t row = 0; row < to.rows; ++row) {
    const int64_t cols = std::min(row + diagonal + (is_upper ? 0 : 1), to.cols);
    op.barrier();
    op.compute(function, to.part(row, 0, {1, cols}), constant(is_upper ? 0 : 1, to.type));
  }
}

void sequence(Expansion& op, Function /*function*/) {
  const Matrix to = op.rows(op.destination(), {1, op.destination().valid.cols});
  if (to.empty()) return;
  op.spoil_scratch(chip::block_bytes);
  op.add(Sequence{to.type, to.address, to.cols, op.immediate(0, to.type),
                  op.modes().descending ? -1 : 1});
}

void set_lane(Expansion& op, Function /*function*/) {
  const Tile& tile = op.destination();
  const int64_t size = size_of(tile.type);
  const int64_t offset = op.integer(0, "an address");
  const int64_t lanes = extent_of(tile) / size;
  if (offset < 0 || offset >= lanes) {
    op.core().report(Finding::Kind::OutOfBounds, op.site(), [&] {
      return Complaint{cat(op.site().name, " writes lane ", offset, " of ", name_of(tile.address),
                           ", which has ", count_text(lanes, "lane")),
                       cat("keep the offset from 0 to ", lanes - 1)};
    });
    return;
  }
  const Immediate value = op.immediate(1, tile.type);
  op.core().store(op.site(), tile.address + (offset * size), size, {value.bits, value.undefined});
}

}  // namespace tw::model::tiles::recipes

#include "ascend/cube/cube_builder.h"

#include <map>

#include "ascend/tile_names.h"
#include "ascend/window.h"

namespace tw::ascend::cube {
namespace {

using pto::BlockOrder;
using pto::BoxOrder;
using pto::Memory;
using pto::spec_of;
using pto::TileSpec;

/// What the bias table of A2 holds. It also leaves L0A and L0B room for two steps of any type.
constexpr int64_t max_block_extent = 256;
constexpr int64_t sum_box_bytes = 1024;

/// A fractal of bytes is transposed only together with its neighbour.
int64_t unit_of(bool is_integer) { return is_integer ? 32 : 16; }
/// The length of the fewest pieces, of whole units and as equal as can be, within a limit.
int64_t piece_of(int64_t length, int64_t limit, int64_t unit) {
  const int64_t count = llvm::divideCeilSigned(length, limit / unit * unit);
  return round_up(llvm::divideCeilSigned(length, count), unit);
}

int64_t block_extent(int64_t length, ElementType type) {
  return piece_of(length, max_block_extent, unit_of(!is_float(type)));
}

/// Columns of fractals, each of which has its lanes in rows: "NZ".
TileSpec in_fractals(Memory memory, mlir::Type element, Extents shape) {
  return {element, shape, shape, memory, BlockOrder::ColMajor, BoxOrder::RowMajor};
}

}  // namespace

Extents padded(Extents extents, ElementType type) {
  const int64_t unit = unit_of(!is_float(type));
  return {round_up(extents.rows, unit), round_up(extents.cols, unit)};
}

bool moves_to_l1(Extents extents, ElementType type) {
  return is_float(type) && size_of(type) == 2 && padded(extents, type) == extents &&
         std::max(extents.rows, extents.cols) <= max_block_extent;
}

std::array<Value, 2> CubeBuilder::inside(const Place& place) {
  const Value zero = to_.index(0);
  std::array counts{to_.index(1), to_.index(1)};
  Value is_inside = to_.truth(true);
  for (const auto [axis, start, extent] : llvm::enumerate(place.starts, place.shape)) {
    const Value size = place.tensor->sizes[axis];
    is_inside = to_.both(is_inside, to_.at_most(zero, start));
    if (axis != place.row_axis && axis + 1 != place.shape.size()) {
      is_inside = to_.both(is_inside, to_.less(start, size));
      continue;
    }
    const Value left = to_.sub(size, to_.max(start, zero));
    counts[axis == place.row_axis ? 0 : 1] = to_.max(to_.min(left, to_.index(extent)), zero);
  }
  return {Lowering::named(to_.select(is_inside, counts[0], zero), "rows"),
          Lowering::named(counts[1], "cols")};
}

void CubeBuilder::check_starts(const Place& place) {
  for (const auto [start, extent] : llvm::zip_equal(place.starts, place.shape)) {
    if (to_.bounds().is_multiple(start, extent)) continue;
    const Value is_negative = to_.less(start, to_.index(0));
    trap_if(to_, to_.both(is_negative, to_.less(to_.index(-extent), start)),
            "matmul: the offset of a tile has overflowed");
  }
}

Value CubeBuilder::has_any(Value rows, Value cols) {
  const Value has_rows = to_.less(to_.index(0), rows);
  return Lowering::named(to_.both(has_rows, to_.less(to_.index(0), cols)), "any_inside");
}

/// How many of the first `count` lanes a block has.
Value CubeBuilder::share(Value count, int64_t first, int64_t extent) {
  return to_.min(to_.max(to_.sub(count, to_.index(first)), to_.index(0)), to_.index(extent));
}

Value CubeBuilder::view_of(const Place& place, Extents corner, Value rows, Value cols) {
  const Tensor& tensor = *place.tensor;
  const size_t last = place.shape.size() - 1;
  Values starts = place.starts;
  Values counts(starts.size(), to_.index(1));
  starts[last] = to_.add(starts[last], to_.index(corner.cols));
  counts[last] = cols;
  Value view = tensor.view;
  if (const std::optional<size_t> axis = place.row_axis) {
    starts[*axis] = to_.add(starts[*axis], to_.index(corner.rows));
    counts[last - 1] = rows;
    // The library takes a matrix from the last two axes.
    if (*axis != last - 1) {
      auto permuted = llvm::cast<pto::MakeTensorViewOp>(to_.ops().clone(*view.getDefiningOp()));
      const auto exchange = [&](const mlir::MutableOperandRange& operands, const Values& values) {
        operands[*axis].set(values[last - 1]);
        operands[last - 1].set(values[*axis]);
      };
      exchange(permuted.getShapeMutable(), tensor.sizes);
      exchange(permuted.getStridesMutable(), tensor.strides);
      std::swap(starts[*axis], starts[last - 1]);
      view = permuted;
    }
  }
  return Lowering::named(make_window(to_, view, starts, counts), tensor.name + "_window");
}

Value CubeBuilder::corner_of(Value tile, Value rows, Value cols) {
  TileSpec spec = spec_of(tile);
  spec.valid = {static_extent(rows), static_extent(cols)};
  if (spec == spec_of(tile)) return tile;
  const Value zero = to_.index(0);
  return Lowering::named(
      to_.create<pto::SubviewOp>(pto::TileBufType::get(tile.getContext(), spec), tile, zero, zero,
                                 Shape{spec.shape.rows, spec.shape.cols}, rows, cols),
      name_for_view_of(tile));
}

Value CubeBuilder::allocate_panel(Extents extents, ElementType type, llvm::StringRef name) {
  TileSpec spec = in_fractals(Memory::Mat, to_.lane_type(type), padded(extents, type));
  spec.pad = pto::Pad::Zero;
  return to_.allocate(spec, name);
}

void CubeBuilder::load(Value panel, const Place& from, std::array<Value, 2> needed) {
  const auto [rows, cols] = inside(from);
  const Value part = corner_of(panel, rows, cols);
  to_.branch(has_any(rows, cols),
             [&] { to_.emit(Opcode::TLoad, {view_of(from, {}, rows, cols), part}); });
  const Value lacks_rows = to_.less(rows, needed[0]);
  const Value is_short = to_.either(lacks_rows, to_.less(cols, needed[1]));
  to_.branch(Lowering::named(is_short, "is_short"),
             [&] { to_.emit(Opcode::TFillPad, {part, part}); });
}

Value CubeBuilder::transposed(Value panel) {
  TileSpec spec = spec_of(panel);
  spec.shape = spec.valid = {spec.shape.cols, spec.shape.rows};
  spec.order = BlockOrder::RowMajor;
  spec.box_order = BoxOrder::ColMajor;
  return Lowering::named(to_.alias(panel, spec), name_for_view_of(panel));
}

SumBlocks CubeBuilder::allocate_sum(Extents extents, ElementType type, llvm::StringRef name) {
  const Extents step{block_extent(extents.rows, type), block_extent(extents.cols, type)};
  SumBlocks blocks;
  for (int64_t row = 0; row < extents.rows; row += step.rows) {
    for (int64_t col = 0; col < extents.cols; col += step.cols) {
      const Extents part{std::min(step.rows, extents.rows - row),
                         std::min(step.cols, extents.cols - col)};
      TileSpec spec = in_fractals(Memory::Acc, to_.lane_type(type), padded(part, type));
      spec.box_bytes = sum_box_bytes;
      blocks.push_back({{row, col}, part, to_.allocate(spec, name), {}});
    }
  }
  return blocks;
}

Values CubeBuilder::load_bias(const Place& from, ElementType sum_type) {
  const int64_t width = from.shape.back();
  const int64_t step = block_extent(width, sum_type);
  const mlir::Type element = to_.lane_type(from.tensor->element);
  const auto [rows, all_cols] = inside(from);
  Values pieces;
  for (int64_t col = 0; col < width; col += step) {
    const int64_t lanes = std::min(step, width - col);
    // A move to the bias table takes 64 bytes at a time.
    const Extents shape{
        1, round_up(padded({1, lanes}, sum_type).cols, 64 / size_of(from.tensor->element))};
    const Value row =
        to_.allocate({element, shape, shape, Memory::Mat}, from.tensor->name + "_row");
    const Value cols = share(all_cols, col, lanes);
    const Value one = to_.index(1);
    to_.branch(to_.less(to_.mul(rows, cols), to_.index(lanes)),
               [&] { to_.emit(Opcode::TExpands, {to_.number(element, 0), row}); });
    to_.branch(has_any(rows, cols), [&] {
      const Value view = view_of(from, {0, col}, one, cols);
      to_.emit(Opcode::TLoad, {view, corner_of(row, one, cols)});
    });
    pieces.push_back(row);
  }
  return pieces;
}

Value CubeBuilder::allocate_step(Memory memory, mlir::Type element, Extents shape) {
  TileSpec spec = in_fractals(memory, element, shape);
  if (memory == Memory::Right) spec.box_order = BoxOrder::ColMajor;
  if (memory == Memory::Right || to_.chip().family() != chip::Family::A5) {
    spec.order = BlockOrder::RowMajor;
  }
  return to_.allocate(spec, memory == Memory::Left ? "left" : "right");
}

/// `corner` is the block's first row in `lhs` and its first column in `rhs`.
void CubeBuilder::multiply_block(const SumBlock& block, Value lhs, Value rhs, Extents corner,
                                 Value is_empty) {
  const TileSpec sum = spec_of(block.tile);
  const TileSpec factor = spec_of(lhs);
  const chip::Buffers& buffers = to_.chip().architecture->buffers;
  const int64_t room = std::min(buffers.l0a / sum.shape.rows, buffers.l0b / sum.shape.cols);
  const int64_t depth = factor.shape.cols;
  const int64_t step =
      piece_of(depth, room / 2 / factor.element_bytes(), unit_of(sum.element.isInteger()));

  std::map<std::pair<int64_t, int64_t>, std::pair<Value, Value>> slots;
  for (int64_t done = 0; done < depth; done += step) {
    const int64_t lanes = std::min(step, depth - done);
    auto& [left, right] = slots[{done / step % 2, lanes}];
    if (!left) {
      left = allocate_step(Memory::Left, factor.element, {sum.shape.rows, lanes});
      right = allocate_step(Memory::Right, factor.element, {lanes, sum.shape.cols});
    }
    to_.emit(Opcode::TExtract, {lhs, to_.index(corner.rows), to_.index(done), left});
    to_.emit(Opcode::TExtract, {rhs, to_.index(done), to_.index(corner.cols), right});
    const auto start = [&] {
      if (!block.bias) {
        to_.emit(Opcode::TMatmul, {left, right, block.tile});
        return;
      }
      const Extents shape = spec_of(block.bias).shape;
      const Value bias = to_.allocate({sum.element, shape, shape, Memory::Bias}, "bias");
      to_.emit(Opcode::TMov, {block.bias, bias});
      to_.emit(Opcode::TMatmulBias, {left, right, bias, block.tile});
    };
    to_.branch(done == 0 ? is_empty : to_.truth(false), start,
               [&] { to_.emit(Opcode::TMatmulAcc, {block.tile, left, right, block.tile}); });
  }
}

void CubeBuilder::multiply(const SumBlocks& sum, Value lhs, Value rhs, Value is_empty) {
  for (const SumBlock& block : sum) multiply_block(block, lhs, rhs, block.corner, is_empty);
}

/// Nothing but a product writes L0C, so this multiplies zeros.
void CubeBuilder::finish(const SumBlocks& sum, Value is_empty) {
  to_.branch(is_empty, [&] {
    const TileSpec largest = spec_of(sum.front().tile);
    const Value zeros =
        allocate_panel({std::max(largest.shape.rows, largest.shape.cols), 1},
                       largest.element.isInteger() ? ElementType::I8 : ElementType::F16, "zeros");
    const Value nothing = corner_of(zeros, to_.index(0), to_.index(0));
    to_.emit(Opcode::TFillPad, {nothing, nothing});
    const Value rhs = transposed(zeros);
    for (const SumBlock& block : sum) multiply_block(block, zeros, rhs, {}, to_.truth(true));
  });
}

void CubeBuilder::store(const SumBlocks& sum, const Place& to, bool has_relu, bool adds) {
  llvm::SmallVector<mlir::NamedAttribute> settings;
  if (has_relu) settings.push_back(to_.setting<pto::ReluAttr>("reluPreMode", pto::Relu::Normal));
  if (adds) settings.push_back(to_.setting<pto::AtomicAttr>("atomicType", pto::Atomic::Add));
  const auto [all_rows, all_cols] = inside(to);
  for (const SumBlock& block : sum) {
    const Value rows = share(all_rows, block.corner.rows, block.extents.rows);
    const Value cols = share(all_cols, block.corner.cols, block.extents.cols);
    to_.branch(has_any(rows, cols), [&] {
      const Value part = corner_of(block.tile, rows, cols);
      to_.emit(Opcode::TStore, {part, view_of(to, block.corner, rows, cols)}, settings);
    });
  }
}

void CubeBuilder::move(const SumBlocks& sum, Value panel, bool has_relu) {
  llvm::SmallVector<mlir::NamedAttribute> settings;
  if (has_relu) settings.push_back(to_.setting<pto::ReluAttr>("reluPreMode", pto::Relu::Normal));
  to_.emit(Opcode::TMov, {sum.front().tile, panel}, settings);
}

}  // namespace tw::ascend::cube

// Reductions along rows and down columns, in the order of the A2/A3 library.
//
// The hardware reduces one repeat at a time. So a longer row is first folded into one repeat of
// scratch, a strip of 256 bytes at a time: sums as a tree, and extremes one after another.

#include "chip/memories.h"
#include "chip/timing.h"
#include "model/tiles/recipes.h"

namespace tw::model::tiles::recipes {
namespace {

using Result = VectorReduce::Result;
using vector_unit::cost_of_repeats;
namespace costs = chip::vector_costs;

Reduction reduction_of(Function function) {
  switch (function) {
    case Function::Add: return Reduction::Sum;
    case Function::Mul: return Reduction::Product;
    case Function::Max: return Reduction::Max;
    default: return Reduction::Min;
  }
}

/// Strips of a matrix: one for each call, `step` strips apart.
Strided strips(const Matrix& matrix, int64_t first, int64_t step = 0) {
  const int64_t width = lanes_per_repeat(matrix.type);
  return matrix.part(0, first * width, {}).down_rows(step * width);
}

/// Leaves the first strip of the result with one value for each lane of a repeat.
Matrix fold_strips(Expansion& op, Function function, const Matrix& from) {
  const int64_t width = lanes_per_repeat(from.type);
  const int64_t whole = from.cols / width;
  const bool is_tree = function == Function::Add;
  int64_t left = is_tree ? std::max<int64_t>(whole / 2, 1) : 1;
  const Matrix partial = op.scratch_rows(from.type, {from.rows, left * width}, true);
  const auto fold = [&](Strided to, Strided a, Strided b, int64_t calls, int64_t lanes) {
    if (calls <= 0 || lanes <= 0) return;
    op.add(VectorOp{function, from.type, to, a, b,
                    op.chained(Sweep::prefix(lanes, from.rows, calls))});
    op.barrier();
  };
  const Strided first = strips(partial, 0);

  if (whole == 1) {
    op.add(VectorOp{
        Function::Move, from.type, first, strips(from, 0), {}, Sweep::prefix(width, from.rows)});
    op.barrier();
  } else {
    fold(strips(partial, 0, 1), strips(from, 0, 2), strips(from, 1, 2), left, width);
    fold(first, first, strips(from, 2 * left, 1), whole - (2 * left), width);
  }
  fold(first, first, strips(from, whole), 1, from.cols % width);
  for (; left > 1; left /= 2) {
    fold(strips(partial, 0, 1), strips(partial, 0, 2), strips(partial, 1, 2), left / 2, width);
    const Strided last = strips(partial, (left / 2) - 1);
    fold(last, last, strips(partial, left - 1), left % 2, width);
  }
  return partial.part(0, 0, {from.rows, width});
}

/// The results must be a packed column.
bool reduces_by_blocks(const Expansion& op, const Matrix& from) {
  const Tile& source = op.tile(0);
  return !source.has_dynamic_valid && source.valid == source.storage &&
         op.destination().order == Order::ColMajor &&
         chip::reduces_by_blocks(op.is_a5() ? chip::Family::A5 : chip::Family::A2A3, from.type,
                                 from.rows, from.cols);
}

void reduce_by_blocks(Expansion& op, Function function, Address to, const Matrix& from) {
  constexpr int64_t width = lanes_per_repeat(ElementType::F32);
  constexpr int64_t block = lanes_per_block(ElementType::F32);
  const Address partial = op.scratch(from.type, {1, from.rows * from.cols / block}, true).address;
  Address lanes = from.address;
  for (int64_t cols = from.cols; cols > 1; lanes = partial) {
    const int64_t repeats = from.rows * cols / width;
    if (cols == block || cols >= block * block) {
      cols /= block;
      op.add(VectorReduce{reduction_of(function),
                          Result::OfEachBlock,
                          from.type,
                          {cols == 1 ? to : partial, chip::block_bytes},
                          {lanes},
                          Sweep::prefix(width, repeats)});
    } else {
      cols /= 2;
      const auto every_other_block = [](Address first) {
        return Strided{first, 2 * repeat_bytes, 0, 2 * chip::block_bytes};
      };
      op.add(VectorOp{function,
                      from.type,
                      {partial},
                      every_other_block(lanes),
                      every_other_block(lanes + chip::block_bytes),
                      Sweep::prefix(width, repeats / 2)});
    }
    op.barrier();
  }
}

/// The place of each row's result, which may lie over the start of the rows.
Lattice take_results(Expansion& op, const Matrix& from, size_t output = 0) {
  const Tile& tile = op.destination(output);
  Matrix results = op.lanes(tile, {from.rows, 1});
  const Lattice lattice = lattice_of(tile);
  results = {tile.address, tile.type, from.rows, 1, lattice.row_pitch};
  op.check_overlap(results, from, Sharing::SameStart);
  return lattice;
}

/// So many steps of one repeat each, with a barrier before every one.
double chain_cycles(const chip::VectorFit& fit, int64_t steps) {
  const Cost step = cost_of_repeats(fit, 1);
  return static_cast<double>(steps) * (step.busy + step.tail);
}

/// A2/A3 folds each row a block at a time, and finishes on the scalar unit.
Cost cost_of_block_loop(const Expansion& op, const Matrix& from) {
  const int64_t block = lanes_per_block(from.type);
  if (op.is_a5()) {
    return cost_of_repeats(costs::add, from.rows * units_for(from.row_bytes(), repeat_bytes));
  }
  const double row = chain_cycles(costs::add, 1 + units_for(from.cols, block)) +
                     vector_unit::cost_of_scalar_loop(block).busy;
  return {row * static_cast<double>(from.rows)};
}

/// Rows `first`, `first + step` and so on: one for each call.
Strided each_row(const Matrix& matrix, int64_t first, int64_t step, int64_t col = 0) {
  Strided rows = matrix.part(first, col, {}).along_rows();
  rows.call_pitch *= step;
  return rows;
}

/// Adds pairs of rows, then pairs of those. An odd row joins the first.
Matrix fold_rows_as_tree(Expansion& op, Matrix from) {
  const Matrix partial = op.scratch_rows(from.type, {from.rows / 2, from.cols}, true);
  for (; from.rows > 1; from = partial.part(0, 0, {from.rows / 2, from.cols})) {
    op.add(VectorOp{Function::Add, from.type, each_row(partial, 0, 1), each_row(from, 0, 2),
                    each_row(from, 1, 2), Sweep::count(from.cols, from.rows / 2)});
    op.barrier();
    if (from.rows % 2 == 0) continue;
    const Strided first = each_row(partial, 0, 0);
    op.add(VectorOp{Function::Add, from.type, first, first, each_row(from, from.rows - 1, 0),
                    Sweep::count(from.cols)});
    op.barrier();
  }
  return from;
}

/// Adds a search, whose `to` is for the indices. With two outputs, the values go to the first.
void add_search(Expansion& op, RowReduce search, const Lattice& values) {
  const Lattice indices = search.to;
  const int64_t index_bytes = size_of(op.destination(op.has_one_output() ? 0 : 1).type);
  if (index_bytes < 4) search.to = op.temporary(ElementType::U32, {search.rows, 1}).lattice();
  op.add(search);
  if (index_bytes < 4) {
    op.add(
        Rearrange{Rearrange::Engine::Unaligned, index_bytes, indices, search.to, search.rows, 1});
  }
  if (op.has_one_output()) return;
  search.gives_index = false;
  search.to = values;
  search.cost = {};
  op.add(search);
}

}  // namespace

void reduce_pairs(Expansion& op, Function function) {
  const Extents valid = op.destination().valid;
  const Matrix from = op.rows(op.tile(0), {valid.rows, valid.cols / 2 * 2});
  const Matrix to = op.rows(op.destination(), {valid.rows, valid.cols / 2});
  op.check_overlap(to, from, Sharing::SameStart);
  if (to.empty()) return;
  op.add(VectorReduce{reduction_of(function), Result::OfEachPair, from.type,
                      to.along_rows(lanes_per_repeat(to.type) / 2), from.along_rows(),
                      op.chained(Sweep::count(from.cols, from.rows))});
}

void reduce_rows(Expansion& op, Function function) {
  Matrix from = op.rows(op.tile(0), op.tile(0).valid);
  if (from.empty()) return;
  const Lattice to = take_results(op, from);
  const bool has_instruction = from.type == ElementType::F32 || from.type == ElementType::F16;
  if (!has_instruction || function == Function::Mul) {
    op.spoil_scratch(chip::block_bytes);
    return op.add(RowReduce{reduction_of(function), false, from.type, to, from.lattice(), from.rows,
                            from.cols, cost_of_block_loop(op, from)});
  }
  if (reduces_by_blocks(op, from)) return reduce_by_blocks(op, function, to.address, from);
  if (from.row_bytes() > repeat_bytes) from = fold_strips(op, function, from);
  op.add(VectorReduce{reduction_of(function),
                      Result::Value,
                      from.type,
                      {to.address, to.row_pitch},
                      from.down_rows(),
                      Sweep::prefix(from.cols, from.rows)});
}

void find_in_rows(Expansion& op, Function function) {
  const Matrix from = op.rows(op.tile(0), op.tile(0).valid);
  if (from.empty()) return;
  const Lattice values = take_results(op, from);
  const Lattice to = op.has_one_output() ? values : take_results(op, from, 1);
  const int64_t repeats = units_for(from.row_bytes(), repeat_bytes);
  Cost cost = cost_of_repeats(costs::repeat_max, from.rows * repeats);
  if (repeats > 1) {
    op.spoil_scratch(from.rows * chip::block_bytes);
    // A2/A3 takes one row at a time: it parts values from indices in two steps, finds the best of
    // the values, and has the scalar unit read two indices and write their sum.
    const chip::Delays delays = chip::delays_of(op.core().chip());
    const double row = op.is_a5() ? costs::repeat_max.per_repeat + costs::scalar_round_trip
                                  : cost.tail + chain_cycles(costs::add, 2) +
                                        chain_cycles(costs::repeat_max, 1) +
                                        (3 * (delays.issue + delays.element));
    cost.busy += cost.tail + (static_cast<double>(from.rows) * row);
  }
  add_search(
      op, {reduction_of(function), true, from.type, to, from.lattice(), from.rows, from.cols, cost},
      values);
}

void reduce_columns(Expansion& op, Function function) {
  Matrix from = op.rows(op.tile(0), op.tile(0).valid);
  if (from.empty()) return;
  const Matrix to = op.rows(op.destination(), {1, from.cols});
  op.check_overlap(to, from, Sharing::SameStart);
  if (op.modes().is_binary && from.rows > 1) from = fold_rows_as_tree(op, from);
  op.compute(Function::Move, to, from.part(0, 0, {1, from.cols}));

  // Only for sums does the library take a row's whole repeats and its rest together.
  const int64_t rest = function == Function::Add ? 0 : from.cols % lanes_per_repeat(from.type);
  for (const auto [col, lanes] :
       {std::pair(int64_t{0}, from.cols - rest), {from.cols - rest, rest}}) {
    if (lanes == 0 || from.rows == 1) continue;
    const Strided total = each_row(to, 0, 0, col);
    op.barrier();
    op.add(VectorOp{function, from.type, total, total, each_row(from, 1, 1, col),
                    op.chained(Sweep::count(lanes, from.rows - 1))});
  }
}

void find_in_columns(Expansion& op, Function function) {
  const Matrix from = op.rows(op.tile(0), op.tile(0).valid);
  if (from.empty()) return;
  const auto take_row = [&](size_t output) {
    const Matrix to = op.rows(op.destination(output), {1, from.cols});
    op.check_overlap(to, from, Sharing::Never);
    return Lattice{to.address, to.lane_bytes()};
  };
  const Lattice values = take_row(0);
  const Lattice to = op.has_one_output() ? values : take_row(1);
  op.spoil_scratch(chip::block_bytes);
  const int64_t repeats = from.rows * units_for(from.row_bytes(), repeat_bytes);
  const Cost cost = op.is_a5() ? cost_of_repeats(costs::pick_index, repeats)
                               : Cost{chain_cycles(costs::pick_index, repeats)};
  add_search(op,
             {reduction_of(function),
              true,
              from.type,
              to,
              {from.address, from.lane_bytes(), from.pitch},
              from.cols,
              from.rows,
              cost},
             values);
}

}  // namespace tw::model::tiles::recipes

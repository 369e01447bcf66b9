// Gathers, scatters and sorts.

#include <bit>

#include "model/tiles/recipes.h"
#include "model/units/vector_math.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace recipes {
namespace {

/// All of a tile's bytes, as what indices count in.
Matrix take_table(Expansion& op, const Tile& tile) {
  op.lanes(tile, tile.shape);
  return {tile.address, tile.type, 1, extent_of(tile) / size_of(tile.type)};
}

/// The lanes that a mask pattern names: one in every `step`, from `first`.
struct Pattern {
  int64_t first;
  int64_t step;

  explicit Pattern(uint8_t bits)
      : first(std::countr_zero(bits)), step(4 / std::max(std::popcount(bits), 1)) {}

  Lattice in(const Matrix& matrix) const {
    return {matrix.part(0, first, {}).address, matrix.pitch, step * matrix.lane_bytes()};
  }

  Matrix rows_of(const Matrix& matrix) const {
    Matrix rows = matrix.part(first, 0, {units_for(matrix.rows - first, step), matrix.cols});
    rows.pitch *= step;
    return rows;
  }
};

void gather_by_pattern(Expansion& op) {
  const Pattern pattern(op.modes().lane_pattern);
  const Matrix from = op.rows(op.tile(0), op.tile(0).valid);
  if (from.lane_bytes() != size_of(op.destination().type)) op.refuse("between types of two sizes");
  if (op.modes().picks_rows) {
    const Matrix picked = pattern.rows_of(from);
    const Matrix to = op.rows(op.destination(), {picked.rows, picked.cols});
    op.check_overlap(to, from, Sharing::Never);
    return op.copy(to, picked);
  }
  const int64_t cols = units_for(from.cols - pattern.first, pattern.step);
  const Tile& tile = op.destination();
  // The hardware packs all that it keeps, so a long row takes the lanes of several.
  const bool is_packed = from.rows > 1 && (tile.shape.rows == 1 || tile.valid.cols > cols);
  const int64_t lanes = from.rows * cols;
  const int64_t width = tile.shape.rows == 1 ? lanes : std::min(lanes, tile.storage.cols);
  Matrix to = op.rows(tile, is_packed && lanes > 0 ? Extents{units_for(lanes, width), width}
                                                   : Extents{from.rows, cols});
  if (is_packed) to = {to.address, to.type, from.rows, cols, cols * to.lane_bytes()};
  op.check_overlap(to, from, Sharing::SameStart);
  if (to.empty()) return;
  op.add(Rearrange{Rearrange::Engine::Compactor, to.lane_bytes(), to.lattice(), pattern.in(from),
                   to.rows, to.cols});
}

Extents records_in(int64_t rows, int64_t records, ElementType type) {
  return {rows, records * sort_record_bytes / size_of(type)};
}

void merge_runs(Expansion& op) {
  const int64_t run = op.integer(1, "a length");
  const Tile& source = op.tile(0);
  if (run <= 0 || run % 64 != 0 || run > source.valid.cols / 4) {
    op.core().report(Finding::Kind::OutOfBounds, op.site(), [&] {
      return Complaint{cat(op.site().name, " cannot merge four runs of ", run, " lanes in the ",
                           source.valid.cols, " valid lanes of ", name_of(source.address)),
                       "give a multiple of 64 that is at most a quarter of the valid lanes"};
    });
    return;
  }
  const int64_t repeats = source.valid.cols / (4 * run);
  const Matrix from = op.rows(source, {1, repeats * 4 * run});
  const Matrix to = op.rows(op.destination(), {1, from.cols});
  op.check_overlap(to, from, Sharing::Never);
  MergeSort merge{.type = from.type, .to = to.address, .repeats = repeats};
  for (int64_t list = 0; list < 4; ++list) {
    merge.lists[list] = from.part(0, list * run, {}).address;
    merge.lengths[list] = run * from.lane_bytes() / sort_record_bytes;
  }
  op.add(merge);
}

/// Merges into scratch, and copies as much as the destination takes.
void merge_tiles(Expansion& op) {
  const ElementType type = op.destination().type;
  MergeSort merge{.type = type};
  if (op.input_count() > merge.lists.size()) op.refuse("of more than four lists");
  int64_t records = 0;
  for (size_t list = 0; list < op.input_count(); ++list) {
    const Matrix from = op.rows(op.tile(list), {1, op.tile(list).valid.cols});
    merge.lists[list] = from.address;
    records += merge.lengths[list] = from.row_bytes() / sort_record_bytes;
  }
  const Extents all = records_in(1, records, type);
  const Extents kept{1, std::min(all.cols, op.destination().valid.cols)};
  const Matrix to = op.rows(op.destination(), kept);
  if (to.empty()) return;
  const Matrix merged = op.scratch(type, all);
  merge.to = merged.address;
  op.add(merge);
  op.barrier();
  op.copy(to, merged.part(0, 0, kept));
}

}  // namespace

void gather(Expansion& op, Function /*function*/) {
  if (op.input_count() == 1) return gather_by_pattern(op);
  if (!op.has_one_output()) op.refuse("by comparison");
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  const Matrix table = take_table(op, op.tile(0));
  const Matrix indices = op.rows(op.tile(1), op.destination().valid);
  op.check_overlap(to, table, Sharing::Never);
  op.check_overlap(to, indices, Sharing::SameStart);
  if (to.empty()) return;
  // The indices are scaled to bytes first: in the destination, if its lanes are wide enough.
  if (to.lane_bytes() < indices.lane_bytes()) op.spoil_scratch(to.rows * indices.row_bytes());
  op.add(IndexedMove{false, indices.type, to.lane_bytes(), to.lane_bytes(), to.lattice(),
                     indices.lattice(), table.address, table.row_bytes(), to.rows, to.cols});
}

/// For each row, the places of the lanes that compare with its key, and how many those are. The
/// scalar unit reads each key, and how many bits the comparison has left in the scratch tile.
void find_lanes(Expansion& op, Function /*function*/) {
  Core& core = op.core();
  const Tile& keys = op.tile(1);
  const Tile& counts = op.destination(1);
  const Matrix from = op.rows(op.tile(0), op.tile(0).valid);
  const Matrix to = op.rows(op.destination(), {from.rows, op.destination().shape.cols});
  const Matrix bits =
      op.rows(op.tile(3), {from.rows, units_for(from.cols, 8 * size_of(op.tile(3).type))});
  if (from.empty() || !op.require_inside(keys, {}, {from.rows, 1}) ||
      !op.require_inside(counts, {}, {from.rows, 1})) {
    return;
  }
  const int64_t width = lanes_per_repeat(from.type);
  order_pipes(core, op.site(), chip::Pipe::V, chip::Pipe::S);
  for (int64_t row = 0; row < from.rows; ++row) {
    const Scalar key = core.load(op.site(), keys.at(row, 0), size_of(keys.type));
    const ElementType as_signed = size_of(keys.type) == 2 ? ElementType::I16 : ElementType::I32;
    const Immediate value{constant(vector_unit::integer_of(key.bits, as_signed), from.type).bits,
                          key.undefined};
    op.add(VectorCompare{op.modes().comparison,
                         from.type,
                         {bits.lattice().at(row, 0), width / 8},
                         Strided{from.lattice().at(row, 0)},
                         value,
                         Sweep::count(from.cols)});
  }
  op.issue();
  order_pipes(core, op.site(), chip::Pipe::V, chip::Pipe::S);

  const Matrix places = op.temporary(to.type, {1, from.cols});
  for (int64_t row = 0; row < from.rows; ++row) {
    const Address row_bits = bits.lattice().at(row, 0);
    const std::byte* bytes = core.peek(row_bits, units_for(from.cols, 8));
    int64_t found = 0;
    for (int64_t i = 0; bytes != nullptr && i < units_for(from.cols, 8); ++i) {
      found += std::popcount(static_cast<uint8_t>(bytes[i]));
    }
    core.store(op.site(), counts.at(row, 0), size_of(counts.type), {static_cast<uint64_t>(found)});
    op.require_inside(op.destination(), {row, 0}, {1, found});
    op.add(
        Sequence{to.type, places.address, from.cols,
                 constant(op.integer(2, "an index") + (row * op.tile(0).storage.cols), to.type)});
    op.barrier();
    op.add(VectorCompact{to.type,
                         to.lattice().at(row, 0),
                         std::min(found, to.cols),
                         {places.address},
                         Strided{row_bits, lanes_per_repeat(to.type) / 8},
                         Sweep::count(from.cols)});
  }
}

void gather_blocks(Expansion& op, Function /*function*/) {
  const Tile& tile = op.destination();
  const int64_t blocks = units_for(tile.valid.cols, lanes_per_block(tile.type));
  const Matrix to = op.rows(tile, {tile.valid.rows, blocks * lanes_per_block(tile.type)});
  const Matrix table = take_table(op, op.tile(0));
  const Matrix offsets = op.rows(op.tile(1), {to.rows, blocks});
  op.check_overlap(to, table, Sharing::Never);
  op.check_overlap(to, offsets, Sharing::Never);
  if (to.empty()) return;
  op.add(IndexedMove{false,
                     offsets.type,
                     1,
                     chip::block_bytes,
                     {to.address, to.pitch, chip::block_bytes},
                     offsets.lattice(),
                     table.address,
                     table.row_bytes(),
                     to.rows,
                     blocks});
}

void scatter(Expansion& op, Function /*function*/) {
  const Tile& tile = op.destination();
  const bool has_indices = op.input_count() > 1;
  const Matrix all = op.rows(tile, tile.shape);
  const Matrix from = op.rows(op.tile(0), op.tile(has_indices ? 1 : 0).valid);
  op.check_overlap(all, from, Sharing::Never);
  op.compute(Function::Move, all, Immediate{});
  op.barrier();
  if (from.empty()) return;
  if (has_indices) {
    const Matrix table = take_table(op, tile);
    const Matrix indices = op.rows(op.tile(1), op.tile(1).valid);
    op.check_overlap(all, indices, Sharing::Never);
    op.add(IndexedMove{true, indices.type, from.lane_bytes(), from.lane_bytes(), from.lattice(),
                       indices.lattice(), table.address, table.row_bytes(), from.rows, from.cols});
    return;
  }
  const Pattern pattern(op.modes().lane_pattern);
  const bool picks_rows = op.modes().picks_rows;
  const Extents spread{from.rows * (picks_rows ? pattern.step : 1),
                       from.cols * (picks_rows ? 1 : pattern.step)};
  if (!op.require_inside(tile, {}, spread)) return;
  if (picks_rows) return op.copy(pattern.rows_of(all.part(0, 0, spread)), from);
  op.add(Rearrange{op.any_lane_engine(), from.lane_bytes(), pattern.in(all), from.lattice(),
                   from.rows, from.cols});
}

void sort(Expansion& op, Function /*function*/) {
  const Extents valid{op.destination().valid.rows, op.tile(0).valid.cols};
  const Matrix values = op.rows(op.tile(0), valid);
  const bool shares_indices = op.tile(1).valid.rows == 1;
  const Matrix indices = op.rows(op.tile(1), {shares_indices ? 1 : valid.rows, valid.cols});
  const Matrix to = op.rows(op.destination(), records_in(valid.rows, valid.cols, values.type));
  op.check_overlap(to, values, Sharing::Never);
  op.check_overlap(to, indices, Sharing::Never);
  if (to.empty()) return;
  // A short last group is padded in scratch.
  if (valid.cols % sort_group != 0) op.spoil_scratch(sort_group * values.lane_bytes());
  for (int64_t row = 0; row < valid.rows; ++row) {
    op.add(Sort32{values.type, to.lattice().at(row, 0), values.lattice().at(row, 0),
                  indices.lattice().at(shares_indices ? 0 : row, 0), valid.cols});
    op.barrier();
  }
}

void merge(Expansion& op, Function /*function*/) {
  (std::holds_alternative<Number>(op.input(1)) ? merge_runs : merge_tiles)(op);
}

}  // namespace recipes

std::array<int64_t, 4> records_until_exhausted(Core& core, const Site& site,
                                               std::span<const Operand> lists) {
  order_pipes(core, site, chip::Pipe::V, chip::Pipe::S);
  std::array<int64_t, 4> taken{};
  while (true) {
    size_t best = 0;
    float best_value = 0;
    for (size_t list = 0; list < lists.size(); ++list) {
      const Tile& tile = std::get<Tile>(lists[list]);
      const int64_t size = size_of(tile.type);
      const std::byte* head = core.peek(tile.address + (taken[list] * sort_record_bytes), size);
      if (head == nullptr || taken[list] == tile.valid.cols * size / sort_record_bytes)
        return taken;
      const float value = vector_unit::float_of(vector_unit::read_lane(head, size), tile.type);
      if (list > 0 && !vector_unit::comes_before(value, best_value)) continue;
      best = list;
      best_value = value;
    }
    ++taken[best];
  }
}

}  // namespace tw::model::tiles

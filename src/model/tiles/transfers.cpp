// Finds what each PTO instruction moves. windows.cpp and routes.cpp expand that.

#include "model/tiles/transfers.h"

#include <algorithm>

#include "model/tiles/routes.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::Opcode;
using chip::Pipe;

/// The operand before the destination, if the call has more than `plain_count`.
std::optional<Quantization> quantization_of(const Call& call, size_t plain_count) {
  if (call.operands.size() <= plain_count) return std::nullopt;
  const Operand& scale = call.operands[plain_count - 1];
  const Tile* table = std::get_if<Tile>(&scale);
  if (call.tile(0).address.space != Space::L0C ||
      (table != nullptr && table->address.space != Space::Scaling)) {
    refuse(call.core, call.site,
           "that scales, but out of an acc tile by a scalar or a scaling tile");
  }
  if (table != nullptr) return Quantization{.table = table->address};
  const Scalar word = std::get<Number>(scale).value;
  call.core.require_defined(call.site, word.undefined, "a scale");
  return Quantization{.word = word.bits};
}

/// Ends the run if the chip has no such route.
Pipe pipe_of(const Call& call) {
  const chip::Place places[] = {place_of(call.operands.front()), place_of(call.operands.back())};
  const chip::Chip& chip = call.core.chip();
  const std::optional<Pipe> pipe = chip::instruction(call.opcode).pipe_for(chip.family(), places);
  if (!pipe) {
    refuse(call.core, call.site,
           cat("from ", to_string(places[0]), " to ", to_string(places[1]), " on ", chip.name));
  }
  return *pipe;
}

Extents corner_of(const Call& call) {
  const auto index = [&](size_t operand) {
    const auto& number = std::get<Number>(call.operands[operand]);
    call.core.require_defined(call.site, number.value.undefined, "an index");
    const int spare = 64 - (8 * size_of(number.type));
    return static_cast<int64_t>(number.value.bits << spare) >> spare;
  };
  return {index(1), index(2)};
}

bool lies_inside(const Call& call, const Tile& tile, Extents corner, Extents extents) {
  if (corner.rows >= 0 && corner.rows <= tile.shape.rows - extents.rows && corner.cols >= 0 &&
      corner.cols <= tile.shape.cols - extents.cols) {
    return true;
  }
  call.core.report(Finding::Kind::OutOfBounds, call.site, [&] {
    return Complaint{cat(call.site.name, " moves ", to_string(extents), " elements at row ",
                         corner.rows, ", column ", corner.cols, " of ", name_of(tile.address),
                         ", which holds ", to_string(tile.shape)),
                     {}};
  });
  return false;
}

void issue_move(const Call& call) {
  const bool has_corner = call.opcode != Opcode::TMov;
  const Pipe pipe = pipe_of(call);
  Move move{.to = call.destination(), .from = call.tile(0), .relu = call.modes.relu};
  move.quantization = quantization_of(call, has_corner ? 4 : 2);
  const bool is_from_l1 = move.from.address.space == Space::L1;
  if (call.opcode == Opcode::TInsert) {
    move.to_corner = corner_of(call);
  } else if (has_corner) {
    move.from_corner = corner_of(call);
    // The table has a scale for each column of the source.
    move.quantization = from_column(move.quantization, move.from_corner.cols);
  }
  const bool extracts = call.opcode == Opcode::TExtract;
  move.extents = extracts || is_from_l1 ? move.to.valid : move.from.valid;
  if (move.to.address.space == Space::Ub) move.receivers = call.modes.receivers;
  if (!extracts) move.extents = share_of(move.extents, move.receivers);
  if (!lies_inside(call, move.from, move.from_corner, whole_of(move.extents, move.receivers)) ||
      !lies_inside(call, move.to, move.to_corner, move.extents)) {
    return;
  }
  // A load from L1 fills the whole of its destination, unless that is compact.
  if (is_from_l1 && move.to.compact != 1) {
    move.extents = {std::min(move.to.shape.rows, move.from.shape.rows - move.from_corner.rows),
                    std::min(move.to.shape.cols, move.from.shape.cols - move.from_corner.cols)};
  }
  move_tile(call.core, call.site, pipe, move);
}

/// Clears all of an NZ tile but its valid region, in place. A load has cleared the rest of the last
/// valid block of each row.
void issue_fill_pad(const Call& call) {
  const Pipe pipe = pipe_of(call);
  const Tile& tile = call.destination();
  const Tile& source = call.tile(0);
  if (!has_columns_of_blocks(tile) || tile.address.offset != source.address.offset ||
      pad_pattern(tile) != 0) {
    refuse(call.core, call.site, "of a mat tile, but with zeros and in place in an NZ tile");
  }
  const Fractals fractals = fractals_of(tile);
  const Lines all = lines_of(tile, tile.shape);
  const Lines valid = lines_of(tile, {std::min(source.valid.rows, tile.valid.rows),
                                      std::min(source.valid.cols, tile.valid.cols)});
  const int64_t width = lines_of(tile, tile.box()).lanes;
  const int64_t line_bytes = width * size_of(tile.type);
  const int64_t columns = units_for(valid.lanes, width);
  const Region below{tile.address + (valid.count * line_bytes),
                     (all.count - valid.count) * line_bytes,
                     {columns, fractals.across_pitch}};
  const Region beside{fractals.at(0, columns),
                      all.count * line_bytes,
                      {(all.lanes / width) - columns, fractals.across_pitch}};
  Operation& operation = call.core.operation(call.site, pipe);
  for (const Region& region : {below, beside}) {
    if (!region.empty()) operation.add(FillBlocks{region});
  }
  if (!operation.parts.empty()) call.core.issue(operation);
}

/// Fills the whole of a mat tile, whatever its valid shape.
void issue_fill(const Call& call) {
  const Pipe pipe = pipe_of(call);
  const Tile& tile = call.destination();
  const int size = size_of(tile.type);
  const auto& [value, type] = std::get<Number>(call.operands.front());
  if (type != tile.type && (is_float(type) || is_float(tile.type) || size_of(type) < size)) {
    refuse(call.core, call.site,
           cat("of an ", to_string(type), " into a mat tile of ", to_string(tile.type)),
           "give the scalar the tile's type");
  }
  Operation& operation = call.core.operation(call.site, pipe);
  operation.add(FillBlocks{region_of(tile), repeat_bits(value.bits, size), value.undefined});
  call.core.issue(operation);
}

}  // namespace

bool issue_transfer(const Call& call) {
  const auto is_in_cube_memory = [](const Operand& operand) {
    const Tile* tile = std::get_if<Tile>(&operand);
    return tile != nullptr && place_of(operand) != chip::Place::Vec;
  };
  switch (call.opcode) {
    case Opcode::TLoad:
    case Opcode::TPrefetch: {
      pipe_of(call);
      const auto load = call.opcode == Opcode::TLoad ? load_window : prefetch_window;
      load(call.core, call.site, call.destination(), std::get<Window>(call.operands.front()));
      return true;
    }
    case Opcode::TStore:
      pipe_of(call);
      store_window(call.core, call.site, std::get<Window>(call.operands.back()), call.tile(0),
                   call.modes, quantization_of(call, 2));
      return true;
    case Opcode::MGather: gather_from_table(call); return true;
    case Opcode::MScatter: scatter_to_table(call); return true;
    case Opcode::TMov:
    case Opcode::TExtract:
    case Opcode::TInsert:
    case Opcode::TFillPad:
    case Opcode::TExpands: break;
    default: return false;
  }
  if (std::ranges::none_of(call.operands, is_in_cube_memory)) return false;
  if (call.opcode == Opcode::TFillPad) {
    issue_fill_pad(call);
  } else if (call.opcode == Opcode::TExpands) {
    issue_fill(call);
  } else {
    issue_move(call);
  }
  return true;
}

}  // namespace tw::model::tiles

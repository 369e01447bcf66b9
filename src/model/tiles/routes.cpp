// The moves between a core's buffers.

#include "model/tiles/routes.h"

#include <algorithm>

#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::block_bytes;

/// Reports a corner that is not on a boundary of the tile's units, and returns the one before it.
Extents aligned(Core& core, const Site& site, const Tile& tile, Extents corner, Extents unit) {
  const Extents result{corner.rows / unit.rows * unit.rows, corner.cols / unit.cols * unit.cols};
  if (result != corner) {
    core.report(Finding::Kind::Alignment, site, [&] {
      return Complaint{
          cat(site.name, " starts at row ", corner.rows, ", column ", corner.cols, " of ",
              name_of(tile.address), ", but moves it in units of ", to_string(unit), " elements"),
          "start at a multiple of that unit"};
    });
  }
  return result;
}

/// The address of a lane of a tile that is plain, one line or NZ, whatever its number of rows.
Address lane_address(const Tile& tile, Extents lane) {
  if (!has_columns_of_blocks(tile)) return tile.at(lane.rows, lane.cols);
  const Lines place = lines_of(tile, lane);
  const int64_t width = lines_of(tile, tile.box()).lanes;
  return fractals_of(tile).at(0, place.lanes / width) +
         (((place.count * width) + (place.lanes % width)) * size_of(tile.type));
}

/// A left operand of one row, for the matrix-vector mode.
void add_row_load(Core& core, Operation& operation, const Move& move) {
  const int64_t size = size_of(move.to.type);
  const Extents corner =
      aligned(core, *operation.site, move.from, move.from_corner, {1, block_bytes / size});
  const int64_t blocks = units_for(move.to.valid.cols * size, block_bytes);
  const int64_t pitch = is_one_line(move.to) ? block_bytes : fractals_of(move.to).across_pitch;
  const int64_t from_pitch =
      has_columns_of_blocks(move.from) ? fractals_of(move.from).across_pitch : block_bytes;
  operation.add(Copy{move.to.address, lane_address(move.from, corner), blocks, block_bytes, pitch,
                     from_pitch});
}

/// On A2 and A3, one instruction transposes only a row or a column of squares of bytes, and copies
/// only a run of fractals to L0B. The library loops along the shorter side.
void add_in_runs(Operation& operation, const LoadFractals& load) {
  const int64_t square = load.transposes ? 2 : 1;
  const bool goes_down = load.down / square < load.across;
  LoadFractals run = load;
  if (!goes_down) run.across = 1;
  for (int64_t i = 0; i < (goes_down ? units_for(load.down, square) : load.across); ++i) {
    const int64_t down = goes_down ? i * square : 0;
    const int64_t across = goes_down ? 0 : i;
    if (goes_down) run.down = std::min(square, load.down - down);
    run.to.start = load.to.at(down, across);
    run.from.start =
        load.transposes ? load.from.at(2 * across, down / 2) : load.from.at(down, across);
    operation.add(run);
  }
}

void add_fractal_load(Core& core, Operation& operation, const Move& move) {
  const Site& site = *operation.site;
  const bool is_row = is_one_line(move.from) || is_one_line(move.to);
  if (is_row && move.to.address.space == Space::L0A && lines_are_rows(move.from)) {
    add_row_load(core, operation, move);
    return;
  }
  if (is_row || !move.from.box_order || !move.to.box_order) {
    refuse(core, site,
           cat("into ", to_string(move.to.address.space), " from a tile without fractals"),
           "load the mat tile as NZ or ZN");
  }
  const Lines box = lines_of(move.from, move.from.box());
  const Lines corner =
      lines_of(move.from, aligned(core, site, move.from, move.from_corner, move.from.box()));
  Fractals from = fractals_of(move.from);
  from.start = from.at(corner.count / box.count, corner.lanes / box.lanes);
  const Lines lines = lines_of(move.to, move.extents);
  const LoadFractals load{.to = fractals_of(move.to),
                          .from = from,
                          .down = units_for(lines.count, box.count),
                          .across = units_for(lines.lanes, box.lanes),
                          .transposes = lines_are_rows(move.to) != lines_are_rows(move.from),
                          .element_bytes = size_of(move.to.type)};
  const bool takes_runs = load.transposes ? load.element_bytes == 1
                                          : move.to.address.space == Space::L0B &&
                                                from.across_pitch != load.down * fractal_bytes;
  if (takes_runs && core.chip().family() == chip::Family::A2A3) return add_in_runs(operation, load);
  operation.add(load);
}

/// Into the bias table or the fixpipe buffer.
void add_table_load(Core& core, Operation& operation, const Move& move) {
  const ElementType from_type = move.from.type;
  if (move.extents.rows != 1 || (move.from.box_order && !is_one_line(move.from))) {
    refuse(core, *operation.site,
           cat("into ", to_string(move.to.address.space), " from anything but a plain row"));
  }
  const Address from = lane_address(move.from, move.from_corner);
  if (size_of(from_type) == size_of(move.to.type)) {
    operation.add(Copy{move.to.address, from, 1, move.extents.cols * size_of(from_type)});
  } else if (is_float(from_type) && move.to.type == ElementType::F32) {
    operation.add(WidenBias{move.to.address, from, move.extents.cols, from_type});
  } else {
    refuse(core, *operation.site,
           cat("from ", to_string(from_type), " to ", to_string(move.to.type)));
  }
}

void add_fixpipe(Core& core, Operation& operation, const Move& move) {
  const Site& site = *operation.site;
  const Tile& to = move.to;
  const int64_t size = size_of(to.type);
  Fixpipe fixpipe =
      drain_sums(core, site, move.from, move.from_corner, move.extents, to.type, move.quantization);
  fixpipe.relu = move.relu;
  fixpipe.to = lane_address(to, move.to_corner);
  if (has_columns_of_blocks(to) && lines_are_rows(to)) {
    fixpipe.panel_cols = to.box().cols;
    fixpipe.cols = whole_units(fixpipe.cols, fixpipe.panel_cols);
    fixpipe.to_row_pitch = fixpipe.panel_cols * size;
    fixpipe.to_panel_pitch = fractals_of(to).across_pitch;
    aligned(core, site, to, move.to_corner, {1, fixpipe.panel_cols});
  } else if (to.box_order) {
    refuse(core, site, "from an acc tile to one that is not ND, DN or NZ");
  } else if (lines_are_rows(to)) {
    fixpipe.to_row_pitch = to.storage.cols * size;
  } else {
    fixpipe.panel_cols = 1;
    fixpipe.to_row_pitch = size;
    fixpipe.to_panel_pitch = to.storage.rows * size;
  }
  operation.add(fixpipe);
}

void add_fixpipes(Core& core, Operation& operation, Move move) {
  if (move.receivers != Receivers::First && core.block_shape().vector_cores < 2) {
    refuse(core, *operation.site, "to a second vector core in a block that has none",
           "split the kernel into a cube part and a vector part, with two vector cores");
  }
  if (move.receivers != Receivers::Second) add_fixpipe(core, operation, move);
  if (move.receivers == Receivers::First) return;
  move.to.address.tensor = 1;
  if (move.receivers == Receivers::UpDown) move.from_corner.rows += move.extents.rows;
  if (move.receivers == Receivers::LeftRight) {
    move.from_corner.cols += move.extents.cols;
    move.quantization = from_column(move.quantization, move.extents.cols);
  }
  add_fixpipe(core, operation, move);
}

/// From UB to L1, in whole blocks.
void add_block_copies(Core& core, Operation& operation, const Move& move) {
  const Site& site = *operation.site;
  const Tile& to = move.to;
  const Tile& from = move.from;
  const auto is_plain_or_nz = [](const Tile& tile) {
    return !tile.box_order || has_columns_of_blocks(tile);
  };
  if (lines_are_rows(to) != lines_are_rows(from) || !is_plain_or_nz(to) || !is_plain_or_nz(from) ||
      to.box_bytes != from.box_bytes || size_of(to.type) != size_of(from.type)) {
    refuse(core, site, "from UB to L1 between these layouts", "make both tiles NZ, or both ND");
  }
  const int64_t size = size_of(to.type);
  const int64_t width = to.box_order ? lines_of(to, to.box()).lanes : block_bytes / size;
  const Extents unit = lines_are_rows(to) ? Extents{1, width} : Extents{width, 1};
  const Address to_start = lane_address(to, aligned(core, site, to, move.to_corner, unit));
  const Address from_start = lane_address(from, aligned(core, site, from, move.from_corner, unit));
  const Lines lines = lines_of(to, move.extents);
  const int64_t columns = units_for(lines.lanes, width);
  const int64_t piece = width * size;
  const auto line_pitch = [&](const Tile& tile) {
    return tile.box_order ? piece : lines_of(tile, tile.storage).lanes * size;
  };
  const auto column_pitch = [&](const Tile& tile) {
    return tile.box_order ? fractals_of(tile).across_pitch : piece;
  };
  if (to.box_order && from.box_order) {
    operation.add(Copy{to_start, from_start, columns, lines.count * piece, column_pitch(to),
                       column_pitch(from)});
  } else if (!to.box_order && !from.box_order) {
    operation.add(
        Copy{to_start, from_start, lines.count, columns * piece, line_pitch(to), line_pitch(from)});
  } else {
    for (int64_t i = 0; i < columns; ++i) {
      operation.add(Copy{to_start + (i * column_pitch(to)), from_start + (i * column_pitch(from)),
                         lines.count, piece, line_pitch(to), line_pitch(from)});
    }
  }
}

}  // namespace

Fractals fractals_of(const Tile& tile) {
  const Space space = tile.address.space;
  const bool is_in_l0 = space == Space::L0A || space == Space::L0B || space == Space::L0C;
  const Lines box = lines_of(tile, tile.box());
  Lines all = lines_of(tile, is_in_l0 && tile.compact == 1 ? tile.valid : tile.storage);
  if (is_in_l0) all = {whole_units(all.count, box.count), whole_units(all.lanes, box.lanes)};
  const int64_t line_bytes = box.lanes * size_of(tile.type);
  if (has_columns_of_blocks(tile)) {
    return {tile.address, box.count * line_bytes, all.count * line_bytes};
  }
  return {tile.address, box.count * all.lanes * size_of(tile.type), box.count * line_bytes};
}

Region region_of(const Tile& tile) {
  const int64_t size = size_of(tile.type);
  const Lines all = lines_of(tile, tile.shape);
  if (tile.shape == tile.storage) return {tile.address, all.count * all.lanes * size};
  if (!tile.box_order) {
    return {tile.address, all.lanes * size, {all.count, lines_of(tile, tile.storage).lanes * size}};
  }
  const Lines box = lines_of(tile, tile.box());
  return fractals_of(tile).region(all.count / box.count, all.lanes / box.lanes);
}

uint64_t pad_pattern(const Tile& tile) {
  const Pad pad = tile.pad;
  const ElementType type = tile.type;
  if (pad == Pad::Custom) return repeat_bits(tile.pad_bits, size_of(type));
  if (pad != Pad::Max && pad != Pad::Min) return 0;
  const int size = size_of(type);
  const uint64_t sign = uint64_t{1} << ((8 * size) - 1);
  const uint64_t infinity = type == ElementType::F32   ? 0x7f800000
                            : type == ElementType::F16 ? 0x7c00
                                                       : 0x7f80;
  const uint64_t highest = is_float(type) ? infinity : is_signed(type) ? sign - 1 : ~uint64_t{0};
  const uint64_t lowest = is_float(type) ? sign | infinity : ~highest;
  return repeat_bits(pad == Pad::Max ? highest : lowest, size);
}

std::string name_of(const Address& address) {
  if (address.name != nullptr) return address.name;
  return address.space == Space::Global ? "the tensor"
                                        : cat("the tile in ", to_string(address.space));
}

std::string to_string(Extents extents) { return cat(extents.rows, "x", extents.cols); }

void refuse(Core& core, const Site& site, const std::string& what, const std::string& fix) {
  core.fail(Finding::Kind::Unsupported, site,
            {cat("the model has no ", site.name, " ", what), fix});
}

Fixpipe drain_sums(Core& core, const Site& site, const Tile& from, Extents corner, Extents extents,
                   ElementType to_type, const std::optional<Quantization>& quantization) {
  const bool narrows = from.type == ElementType::F32 && is_float(to_type);
  const bool can_scale = size_of(to_type) == 1 || to_type == ElementType::F16 ||
                         (to_type == ElementType::I16 && from.type == ElementType::I32);
  if (size_of(from.type) != sum_bytes ||
      !(quantization ? can_scale : to_type == from.type || narrows)) {
    refuse(core, site,
           cat("that turns ", to_string(from.type), " into ", to_string(to_type),
               quantization ? " with" : " without", " a scale"),
           "move the sums as they are, and convert them on the vector core");
  }
  if (!has_columns_of_blocks(from) || from.box() != Extents{fractal_lines, fractal_lines}) {
    refuse(core, site, "from an acc tile that is not NZ with fractal=1024");
  }
  return {.from = lane_address(from, aligned(core, site, from, corner, {1, fractal_lines})),
          .rows = extents.rows,
          .cols = extents.cols,
          .from_pitch = fractals_of(from).across_pitch,
          .panel_cols = extents.cols,
          .from_type = from.type,
          .to_type = to_type,
          .quantization = quantization};
}

void move_tile(Core& core, const Site& site, chip::Pipe pipe, const Move& move) {
  if (move.extents.rows <= 0 || move.extents.cols <= 0) return;
  Operation& operation = core.operation(site, pipe);
  const Space to = move.to.address.space;
  if (move.from.address.space == Space::L0C) {
    add_fixpipes(core, operation, move);
  } else if (move.from.address.space == Space::Ub) {
    add_block_copies(core, operation, move);
  } else if (to == Space::L0A || to == Space::L0B) {
    add_fractal_load(core, operation, move);
  } else {
    add_table_load(core, operation, move);
  }
  core.issue(operation);
}

}  // namespace tw::model::tiles

// Tiles, and the instructions on them.

#include <algorithm>

#include "interpreter/machine.h"
#include "interpreter/placement.h"
#include "interpreter/steps.h"
#include "model/tiles/library.h"
#include "model/tiles/routes.h"
#include "support/text.h"

namespace tw::interpreter::steps {
namespace {

using model::Complaint;
using model::tiles::Extents;
using model::tiles::Layout;
using model::tiles::Tile;
using Kind = Finding::Kind;

Extents extents_at(Machine& machine, const Step& step, size_t first, std::string_view use) {
  return {machine.integer(step, first, use), machine.integer(step, first + 1, use)};
}

void move_to(Machine& machine, const Step& step, Tile& tile, int64_t address) {
  // Code that both kinds of core run may name the tiles of either.
  const bool is_own = model::has_buffer(machine.core.kind(), tile.address.space);
  tile.address.offset = is_own ? address : std::clamp<int64_t>(address, 0, max_reach);
  if (!is_own) return;
  model::tiles::check_placement(machine.core, *step.site, tile);
  machine.core.reserve(tile.address, bytes_of(tile));
}

/// Nothing if the element lies outside its tile, which is then reported.
std::optional<model::Address> element_at(Machine& machine, const Step& step, Register base,
                                         int64_t offset) {
  if (base.file == Register::File::View) {
    View pointer = machine.view(base);
    advance(pointer, offset);
    require_usable(machine, step, pointer);
    return pointer.address;
  }
  const Tile& tile = machine.tile(base);
  const int64_t size = size_of(tile.type);
  int64_t lanes = tile.shape.rows * tile.shape.cols;
  if (tile.storage != tile.shape) {
    const model::Address last = tile.at(tile.shape.rows - 1, tile.shape.cols - 1);
    lanes = ((last.offset - tile.address.offset) / size) + 1;
  }
  if (offset >= 0 && offset < lanes) return tile.address + (offset * size);
  machine.core.report(Kind::OutOfBounds, *step.site, [&] {
    return Complaint{cat(step.site->name, " names lane ", offset, " of ", tile.address.name,
                         ", which has lanes 0 to ", lanes - 1)};
  });
  return std::nullopt;
}

/// For a step of `allocate_open_ended`, whose tile would end past the limit.
Complaint explain_overflow(Machine& machine, const Step& step, int64_t address, int64_t length,
                           int64_t limit) {
  const Tile& tile = machine.tile(step.result);
  const int64_t bytes = std::min(length, int64_t{1} << 56) * size_of(tile.type);
  std::string earlier;
  for (const Register at : std::span(step.operands).subspan(2)) {
    earlier += cat(machine.tile(at).address.name, " takes ", bytes_of(machine.tile(at)), ", ");
  }
  const bool has_all = limit == machine.core.capacity(tile.address.space);
  return {cat("the buffers do not fit in UB: at least ", address + bytes, " bytes needed, ", limit,
              " available on ", machine.core.chip().name,
              has_all ? "" : " below the scratch area that an operation uses", " (", earlier,
              tile.address.name, " takes ", bytes, ")"),
          "use fewer or shorter buffers, and work in pieces"};
}

}  // namespace

int64_t bytes_of(const Tile& tile) {
  return tile.shape.rows * tile.shape.cols * size_of(tile.type);
}

int64_t pitch_of(const Tile& tile) { return aligned(bytes_of(tile), tile.address.space); }

void give_valid_shape(Machine& machine, const Step& step, Tile& tile, size_t first) {
  const Extents valid = extents_at(machine, step, first, "a size");
  tile.valid = {std::clamp<int64_t>(valid.rows, 0, tile.shape.rows),
                std::clamp<int64_t>(valid.cols, 0, tile.shape.cols)};
  if (tile.valid == valid) return;
  machine.core.report(Kind::OutOfBounds, *step.site, [&] {
    return Complaint{cat("the valid shape ", to_string(valid), " does not lie inside the ",
                         to_string(tile.shape), " tile ", tile.address.name),
                     "keep each valid extent between 0 and the tile's"};
  });
}

void allocate_tile(Machine& machine, const Step& step) {
  give_valid_shape(machine, step, machine.tile(step.result), 1);
  assign_tile(machine, step);
}

void assign_tile(Machine& machine, const Step& step) {
  move_to(machine, step, machine.tile(step.result), machine.integer(step, 0, "an address"));
}

void pick_tile(Machine& machine, const Step& step) {
  Tile& tile = machine.tile(step.result);
  tile = machine.tile(step.operands[0]);
  const int64_t slot = machine.integer(step, 1, "an address");
  if (slot < 0 || slot >= step.immediate) {
    machine.core.fail(
        Kind::OutOfBounds, *step.site,
        {cat(tile.address.name, " has slots 0 to ", step.immediate - 1, ", got ", slot)});
  }
  move_to(machine, step, tile, tile.address.offset + (slot * pitch_of(tile)));
}

void alias_tile(Machine& machine, const Step& step) {
  const Tile& source = machine.tile(step.operands[0]);
  Tile& tile = machine.tile(step.result);
  tile.address.offset = source.address.offset;
  Extents taken = tile.shape;
  if (tile.shape == source.shape) {
    taken = source.valid;
    if (tile.order == source.order && size_of(tile.type) == size_of(source.type)) {
      tile.storage = source.storage;
    }
  } else if (tile.shape == Extents{source.shape.cols, source.shape.rows}) {
    taken = {source.valid.cols, source.valid.rows};
  }
  const Extents given = extents_at(machine, step, 1, "a size");
  tile.valid = {given.rows == inherited ? taken.rows : given.rows,
                given.cols == inherited ? taken.cols : given.cols};
}

void subview(Machine& machine, const Step& step) {
  const Tile& source = machine.tile(step.operands[0]);
  Tile& tile = machine.tile(step.result);
  const auto [row, col] = extents_at(machine, step, 1, "an address");
  const auto place = [&] {
    return cat("the ", to_string(tile.shape), " subview at [", row, ", ", col, "]");
  };
  if (row < 0 || col < 0 || row > source.shape.rows - tile.shape.rows ||
      col > source.shape.cols - tile.shape.cols) {
    machine.core.fail(Kind::OutOfBounds, *step.site,
                      {cat(place(), " does not lie inside the ", to_string(source.shape), " tile ",
                           source.address.name)});
  }
  if (const Extents box = source.box(); row % box.rows != 0 || col % box.cols != 0) {
    machine.core.fail(Kind::Alignment, *step.site,
                      {cat(place(), " starts inside a box of ", source.address.name),
                       cat("start it at a multiple of ", to_string(box))});
  }
  tile.address.offset = source.at(row, col).offset;
  tile.storage = source.storage;
  give_valid_shape(machine, step, tile, 3);
}

void allocate_open_ended(Machine& machine, const Step& step) {
  Tile& tile = machine.tile(step.result);
  const int64_t address = machine.integer(step, 0, "an address");
  const int64_t length = machine.integer(step, 1, "a size");
  const int64_t limit = std::min(machine.core.capacity(tile.address.space), step.immediate);
  if (length < 0) {
    machine.core.fail(
        Kind::Capacity, *step.site,
        {cat(tile.address.name, " has a length of ", length), "give it a length of at least 0"});
  }
  if (address >= 0 && address <= limit && length > (limit - address) / size_of(tile.type)) {
    machine.core.fail(Kind::Capacity, *step.site,
                      explain_overflow(machine, step, address, length, limit));
  }
  tile.shape = tile.valid = {1, length};
  move_to(machine, step, tile, address);
}

void cut_open_ended(Machine& machine, const Step& step) {
  const Tile& source = machine.tile(step.operands[0]);
  Tile& tile = machine.tile(step.result);
  const auto [row, col] = extents_at(machine, step, 1, "an address");
  const int64_t count = machine.integer(step, 4, "a size");
  if (row != 0 || col < 0 || count < 0 || col > source.shape.cols - count) {
    machine.core.fail(
        Kind::OutOfBounds, *step.site,
        {cat("this takes ", count_text(count, "element"), " of ", source.address.name, " from ",
             col, " on, but it has ", source.shape.cols),
         "keep the offset plus the count within the buffer's length; a mask is counted in bytes, "
         "and a reduction's work buffer needs half the count, rounded up to 256 bytes"});
  }
  tile.address.offset = source.at(0, col).offset;
  give_valid_shape(machine, step, tile, 3);
}

void set_valid(Machine& machine, const Step& step) {
  give_valid_shape(machine, step, machine.tile(step.operands[0]), 1);
}

void valid_extent(Machine& machine, const Step& step) {
  const Extents valid = machine.tile(step.operands[0]).valid;
  machine.set_result(step, step.immediate == 0 ? valid.rows : valid.cols);
}

void load_element(Machine& machine, const Step& step) {
  const auto address =
      element_at(machine, step, step.operands[0], machine.integer(step, 1, "an address"));
  model::Scalar value;
  if (address) value = machine.core.load(*step.site, *address, size_of(step.result.element));
  value.bits &= step.result.type.all_ones();
  machine.scalar(step.result) = value;
}

void store_element(Machine& machine, const Step& step) {
  const Register value = step.operands[1];
  const auto address =
      element_at(machine, step, step.operands[2], machine.integer(step, 0, "an address"));
  if (address) {
    machine.core.store(*step.site, *address, size_of(value.element), machine.scalar(value));
  }
}

void issue(Machine& machine, const Step& step) {
  const auto has_columns_first = [&](Register at) {
    return at.file == Register::File::Tile &&
           machine.tile(at).order == model::tiles::Order::ColMajor && !machine.tile(at).box_order;
  };
  machine.operands.clear();
  for (const Register at : step.operands) {
    if (at.file == Register::File::Tile) {
      machine.operands.emplace_back(machine.tile(at));
    } else if (at.file == Register::File::Scalar) {
      machine.operands.emplace_back(model::tiles::Number{machine.scalar(at), at.element});
    } else {
      const View& view = machine.view(at);
      require_usable(machine, step, view);
      auto& window = std::get<model::tiles::Window>(machine.operands.emplace_back(view));
      if (view.has_either_layout && std::ranges::any_of(step.operands, has_columns_first)) {
        window.layout = Layout::Dn;
      }
    }
  }
  const Instruction& instruction = machine.program.instructions[step.immediate];
  model::tiles::issue(
      {machine.core, *step.site, instruction.opcode, machine.operands, instruction.modes});
}

}  // namespace tw::interpreter::steps

#include "model/tiles/images.h"

#include "model/tiles/routes.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::block_bytes;
using Format = Image::Format;

/// One block of channels of one picture: a row for each pixel.
struct Slice {
  int64_t group;
  int64_t picture;
  int64_t depth;
  int64_t block;
};

/// `whole` has the source's sizes, and the block that the two agree on.
Lattice lattice_of(const Image& image, const Image& whole, Slice slice) {
  const int64_t size = size_of(image.type);
  const int64_t blocks = units_for(whole.channels, whole.block);
  const int64_t picture = (slice.group * image.count) + slice.picture;
  if (image.format == Format::Planes) {
    const int64_t plane =
        (((picture * image.channels) + (slice.block * whole.block)) * whole.depth) + slice.depth;
    return {image.address + (plane * whole.pixels * size), size, whole.depth * whole.pixels * size};
  }
  const int64_t line = whole.block * size;
  if (image.format == Format::Blocks) {
    return {image.address + (((picture * blocks) + slice.block) * whole.pixels * line), line, size};
  }
  const int64_t plane = (((slice.group * whole.depth) + slice.depth) * blocks) + slice.block;
  return {image.address + (((plane * whole.pixels * image.count) + slice.picture) * line),
          image.count * line, size};
}

}  // namespace

void reorder_image(Core& core, const Site& site, const Image& to, const Image& from) {
  Image whole = from;
  whole.block = from.format == Format::Planes ? to.block : from.block;
  if (to.format == Format::Planes) whole.channels = std::min(from.channels, to.channels);
  const int64_t blocks = units_for(whole.channels, whole.block);
  const int64_t channels = to.format == Format::Planes ? to.channels : blocks * whole.block;
  const int64_t written = from.groups * to.count * channels * from.depth * from.pixels;
  if (to.format == from.format || from.format == Format::Filters || to.count < from.count ||
      (from.depth > 1 && to.format != Format::Filters) ||
      (to.format != Format::Planes && to.block != whole.block) || written > to.elements) {
    refuse(core, site, "between images of these layouts and sizes");
  }

  // The library takes each group of blocks to have room for the filters' padding.
  Image spaced = from;
  if (from.format == Format::Blocks && to.format == Format::Filters) spaced.count = to.count;
  if (from.groups > 1 && spaced.count > from.count) {
    const int64_t pictures = ((from.groups - 1) * spaced.count) + from.count;
    if (pictures * from.channels * from.pixels > from.elements) {
      core.fail(Finding::Kind::OutOfBounds, site,
                {cat(site.name, " takes the groups of ", name_of(from.address), " to be ",
                     spaced.count, " pictures apart, which is past its end"),
                 "pad each group to the count of the destination"});
    }
  }

  const int64_t size = size_of(to.type);
  Operation& operation = core.operation(site, chip::Pipe::V);
  if (to.count > from.count || channels > whole.channels) {
    operation.add(VectorOp{.type = to.type, .to = {to.address}, .sweep = Sweep::count(written)});
  }
  const bool is_padded = !operation.parts.empty();
  for (int64_t i = 0; i < from.groups * from.count * from.depth * blocks; ++i) {
    const int64_t picture = i / blocks / from.depth;
    const Slice slice{picture / from.count, picture % from.count, i / blocks % from.depth,
                      i % blocks};
    const Lattice target = lattice_of(to, whole, slice);
    const Lattice source = lattice_of(spaced, whole, slice);
    const bool is_aligned = (target.address.offset | source.address.offset) % block_bytes == 0;
    const Rearrange move{is_aligned ? Rearrange::Engine::Transposer : Rearrange::Engine::ScalarLoop,
                         size,
                         target,
                         source,
                         whole.pixels,
                         std::min(whole.block, whole.channels - (slice.block * whole.block))};
    operation.parts.push_back({move, is_padded && i == 0});
  }
  core.issue(operation);
}

void unfold_image(Core& core, const Site& site, const Tile& to, LoadWindows windows,
                  int64_t channels, Extents corner) {
  const auto is_sound = [](const LoadWindows::Axis& axis) {
    return std::min({axis.size, axis.filter, axis.stride, axis.dilation}) > 0 &&
           (axis.filter - 1) * axis.dilation < axis.size + axis.pad_before + axis.pad_after;
  };
  if (!is_sound(windows.height) || !is_sound(windows.width) || channels <= 0) {
    core.fail(Finding::Kind::OutOfBounds, site,
              {cat(site.name, " has no place for a ", windows.height.filter, "x",
                   windows.width.filter, " filter in a ", windows.height.size, "x",
                   windows.width.size, " image of ", count_text(channels, "channel")),
               "set the ConvTile's sizes, and then call SETFMATRIX"});
  }
  const int64_t block = block_bytes / size_of(to.type);
  if (to.address.space != Space::L0A || to.box_order != Order::RowMajor ||
      corner.cols % block != 0) {
    refuse(core, site, "but into a left tile, from a whole block of columns");
  }
  if (to.valid.rows <= 0 || to.valid.cols <= 0) return;
  const int64_t lines = windows.height.places() * windows.width.places();
  const int64_t blocks = units_for(channels, block) * windows.height.filter * windows.width.filter;
  windows.to = fractals_of(to);
  windows.across = units_for(to.valid.cols, block);
  windows.lines = {std::min(corner.rows, lines), std::min(corner.rows + to.valid.rows, lines)};
  windows.blocks = {std::min(corner.cols / block, blocks),
                    std::min((corner.cols / block) + windows.across, blocks)};
  Operation& operation = core.operation(site, chip::Pipe::Mte1);
  operation.add(windows);
  core.issue(operation);
}

}  // namespace tw::model::tiles
